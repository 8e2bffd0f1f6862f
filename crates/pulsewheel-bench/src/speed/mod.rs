//! Plain timers against the peers. One operation is a fire or a cancel, and the schedule that
//! replaces it. Limits are off except in `mobs-default` and `mobs-analytics`.
//!
//! `hold` drifts: a timer that draws a long delay stays out of play, so far deadlines pile up. It
//! is therefore measured twice. `hold` starts with fresh delays and covers the first three or so
//! firings a timer, while most of the population is still near and tens of thousands fire each
//! tick. `hold-steady` starts where the drift ends, with 98% of the timers far away and some 400
//! firing each tick.

pub(crate) mod delays;
pub(crate) mod population;

use std::time::Duration;

use clap::{Args, ValueEnum};
use pulsewheel::Config;
use pulsewheel::diagnostics::AnalyticsConfig;

use crate::harness::Bound::AtLeast;
use crate::harness::{Contender, Race, Report, Scale, cost_ratio};
use crate::queues::{BTree, Cancel, HashWheel, Heap, Queue, TokioQueue, scheduler};
use delays::{Delays, Herd, Mixed, Mobs, SettledMixed};
use population::{Churn, Firing};

#[derive(Args, Default)]
pub(crate) struct Options {
    /// The workloads to run; all but the last if none is named
    workloads: Vec<Workload>,
    /// Leave out the peers, for profiling
    #[arg(long)]
    only_ours: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Workload {
    /// 75,000 timers with delays of 86 to 94 ticks
    Mobs,
    /// The same with limits on, as by default, so that the clock is read
    MobsDefault,
    /// The same with analytics on, against ourselves with them off
    MobsAnalytics,
    /// 1,000,000 timers with mostly short delays, soon after arming
    Hold,
    /// The same in the long run, when nearly all are far away
    HoldSteady,
    /// 1,000,000 timers with delays up to 2,000; 0.5% are cancelled each tick
    Churn,
    /// 1,000,000 timers due on one tick
    Herd,
    /// `hold-steady` with 10,000,000 timers; it takes minutes and 4 GB, so it runs only if named
    TenMillion,
}

pub(crate) fn run(options: &Options, scale: Scale) -> Report {
    let workloads = match options.workloads.as_slice() {
        [] => &Workload::value_variants()[..Workload::TenMillion as usize],
        named => named,
    };
    let [mobs, million, ten_million] = [MOBS, MILLION, TEN_MILLION].map(|size| Size {
        with_peers: !options.only_ours,
        ..size.scaled(scale)
    });
    let unbounded = Config::unbounded;
    let run = |workload: &Workload| {
        let (name, race, required, aim) = match workload {
            Workload::Mobs => ("mobs", mobs.firing::<Mobs>(unbounded()), 3.0, Some(5.0)),
            Workload::MobsDefault => (
                "mobs_default",
                mobs.firing::<Mobs>(roomy_default()),
                2.0,
                None,
            ),
            Workload::MobsAnalytics => return mobs.analytics(),
            Workload::Hold => ("hold", million.firing::<Mixed>(unbounded()), 2.4, Some(4.0)),
            Workload::HoldSteady => (
                "hold_steady",
                million.firing::<SettledMixed>(unbounded()),
                2.4,
                Some(4.0),
            ),
            Workload::Churn => ("churn", million.churn(), 1.5, Some(2.0)),
            Workload::Herd => ("herd", million.firing::<Herd>(unbounded()), 3.0, Some(6.0)),
            Workload::TenMillion => {
                let race = ten_million.firing::<SettledMixed>(unbounded());
                ("ten_million", race, 2.4, None)
            }
        };
        race.run(name, |lead| {
            let lead = lead.required(AtLeast(required));
            match aim {
                Some(aim) => lead.aim(AtLeast(aim)),
                None => lead,
            }
        })
    };
    workloads.iter().map(run).collect()
}

/// `Config::default()` with both limits on but at their highest, so that a busy machine cannot cut
/// a pass short: a deferred event would be different work. Checking them costs the same.
fn roomy_default() -> Config {
    Config::default()
        .time_budget(Duration::from_secs(1))
        .event_budget(1_000_000)
}

/// The size of a race, and who takes part.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) timers: u64,
    /// Operations in a round.
    round: u64,
    with_peers: bool,
}

pub(crate) const MOBS: Size = Size::new(75_000, 300_000);
pub(crate) const MILLION: Size = Size::new(1_000_000, 550_000);
const TEN_MILLION: Size = Size::new(10_000_000, 550_000);

impl Size {
    const fn new(timers: u64, round: u64) -> Size {
        Size {
            timers,
            round,
            with_peers: true,
        }
    }

    pub(crate) fn scaled(self, scale: Scale) -> Size {
        Size::new(scale.of(self.timers), scale.of(self.round))
    }

    fn firing<D: Delays>(self, config: Config) -> Race {
        let mut contenders = vec![self.firing_on::<_, D>(scheduler(config))];
        if self.with_peers {
            contenders.extend([
                self.firing_on::<_, D>(Heap::with_capacity(self.timers)),
                self.firing_on::<_, D>(BTree::default()),
                self.firing_on::<_, D>(TokioQueue::with_capacity(self.timers)),
                self.firing_on::<_, D>(HashWheel::default()).for_reference(),
            ]);
        }
        Race(contenders)
    }

    /// Limits are on, so both sides read the clock and the ratio is the cost of analytics alone.
    fn analytics(self) -> Report {
        let (off, mut on) = (scheduler(roomy_default()), scheduler(roomy_default()));
        on.start_analytics(AnalyticsConfig::default())
            .expect("the default settings are in range");
        let cases = [("off", off), ("on", on)].map(|(name, queue)| {
            let mut population = Firing::<_, Mobs>::new(queue, self.timers);
            Contender::new(name, move || population.run(self.round))
        });
        cost_ratio("mobs_analytics", cases, |ratio| ratio)
    }

    /// The floor cannot cancel, so it sits this one out.
    fn churn(self) -> Race {
        let mut contenders = vec![self.churn_on(scheduler(Config::unbounded()))];
        if self.with_peers {
            contenders.extend([
                self.churn_on(Heap::with_capacity(self.timers)),
                self.churn_on(BTree::default()),
                self.churn_on(TokioQueue::with_capacity(self.timers)),
            ]);
        }
        Race(contenders)
    }

    pub(crate) fn firing_on<Q: Queue, D: Delays>(self, queue: Q) -> Contender {
        let mut population = Firing::<Q, D>::new(queue, self.timers);
        Contender::new(Q::NAME, move || population.run(self.round))
    }

    pub(crate) fn churn_on<Q: Cancel>(self, queue: Q) -> Contender {
        let mut population = Churn::new(queue, self.timers);
        Contender::new(Q::NAME, move || population.run(self.round))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A race panics if its contenders' tallies differ.
    #[test]
    fn every_contender_does_the_same_work() {
        let options = Options {
            workloads: Workload::value_variants().into(),
            ..Options::default()
        };
        let json = run(&options, Scale(0.002)).to_json();
        let leads = json["required"].as_object().unwrap();
        // Analytics race no peer, so they have a ratio instead of a lead.
        assert_eq!(leads.len(), Workload::value_variants().len() - 1);
        assert!(json.get("mobs_analytics_ratio").is_some());
    }
}
