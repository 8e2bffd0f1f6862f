//! Timers as games use them: owned, repeating, keyed, aimed, and cancelled by a death. The peers
//! have none of this, so they get the lists of ids that a game would keep beside them.

mod hand_rolled;
pub(crate) mod realm;
pub(crate) mod zone;

use clap::{Args, ValueEnum};
use pulsewheel::Config;

use crate::harness::Bound::AtLeast;
use crate::harness::{Contender, Race, Report, Scale};
use crate::queues::{BTree, Heap, TokioQueue, scheduler};
use hand_rolled::HandRolled;
use realm::{Owned, Realm};
use zone::Zone;

#[derive(Args, Default)]
pub(crate) struct Options {
    /// The workloads to run; all of them if none is named
    workloads: Vec<Workload>,
    /// Leave out the peers, for profiling
    #[arg(long)]
    only_ours: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Workload {
    /// 50,000 entities with three repeating timers each
    Repeats,
    /// 50,000 entities with five or six timers each; 2% die and respawn each tick
    Despawn,
}

pub(crate) const ENTITIES: u64 = 50_000;
pub(crate) const MOST_TIMERS_EACH: u64 = 6;

pub(crate) fn run(options: &Options, scale: Scale) -> Report {
    let workloads = match options.workloads.as_slice() {
        [] => Workload::value_variants(),
        named => named,
    };
    let entities = scale.of(ENTITIES) as usize;
    let timers = entities as u64 * MOST_TIMERS_EACH;
    let run = |workload: &Workload| {
        let ours = Owned::new(scheduler(Config::unbounded()), entities);
        let mut contenders = vec![workload.on(ours, entities)];
        if !options.only_ours {
            contenders.extend([
                workload.on(
                    HandRolled::new(Heap::with_capacity(timers), entities),
                    entities,
                ),
                workload.on(HandRolled::new(BTree::default(), entities), entities),
                workload.on(
                    HandRolled::new(TokioQueue::with_capacity(timers), entities),
                    entities,
                ),
            ]);
        }
        Race(contenders).run(workload.name(), |lead| lead.aim(AtLeast(1.0)))
    };
    workloads.iter().map(run).collect()
}

impl Workload {
    fn name(self) -> &'static str {
        match self {
            Self::Repeats => "repeats",
            Self::Despawn => "despawn",
        }
    }

    pub(crate) fn on<R: Realm>(self, realm: R, entities: usize) -> Contender {
        match self {
            Self::Repeats => {
                let mut zone = Zone::peaceful(realm, entities);
                Contender::new(R::NAME, move || zone.idle(270))
            }
            Self::Despawn => {
                let mut zone = Zone::at_war(realm, entities);
                Contender::new(R::NAME, move || zone.fight(100))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A race panics if its contenders' tallies differ.
    #[test]
    fn every_contender_does_the_same_work() {
        let json = run(&Options::default(), Scale(0.002)).to_json();
        let leads = json["aims"].as_object().unwrap();
        assert_eq!(leads.len(), Workload::value_variants().len());
    }
}
