//! The five workloads, each set up for pulsewheel and for the ring.

use clap::ValueEnum;
use pulsewheel::{Config, Rate, Scheduler};

use super::each_owned::EachOwned;
use super::entities::Entities;
use super::order::Order;
use super::ring::Ring;
use crate::games::realm::Owned;
use crate::games::{self, ENTITIES, MOST_TIMERS_EACH};
use crate::harness::{Contender, Scale};
use crate::queues::scheduler_of;
use crate::speed::delays::Mobs;
use crate::speed::{MILLION, MOBS};

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Workload {
    /// 75,000 one-shots, each armed again for 86 to 94 ticks
    Plain,
    /// The same, each with its own owner
    Owned,
    /// 50,000 owners with three repeats each
    Repeats,
    /// 1,000,000 timers with delays up to 2,000; 0.5% are cancelled each tick
    Churn,
    /// 50,000 owners with five or six timers each; 2% die and respawn each tick
    War,
}

/// The rate changes only the length of the budget. The lowest keeps a busy machine from cutting a
/// pass short, which would be different work.
pub(super) fn recommended() -> Scheduler<Order> {
    scheduler_of(Config::for_rate(
        Rate::new(1).expect("the rate is in range"),
    ))
}

impl Workload {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Owned => "owned",
            Self::Repeats => "repeats",
            Self::Churn => "churn",
            Self::War => "war",
        }
    }

    /// pulsewheel, then the ring.
    pub(crate) fn contenders(self, scale: Scale) -> [Contender; 2] {
        let (mobs, million) = (MOBS.scaled(scale), MILLION.scaled(scale));
        let zone = |workload: games::Workload| {
            let entities = scale.of(ENTITIES) as usize;
            let timers = entities as u64 * MOST_TIMERS_EACH;
            [
                workload.on(Owned::new(recommended(), entities), entities),
                workload.on(Entities::new(entities, timers), entities),
            ]
        };
        match self {
            Self::Plain => [
                mobs.firing_on::<_, Mobs>(recommended()),
                mobs.firing_on::<_, Mobs>(Ring::with_capacity(mobs.timers)),
            ],
            Self::Owned => [
                mobs.firing_on::<_, Mobs>(EachOwned(recommended())),
                mobs.firing_on::<_, Mobs>(Entities::new(mobs.timers as usize, mobs.timers)),
            ],
            Self::Repeats => zone(games::Workload::Repeats),
            Self::Churn => [
                million.churn_on(recommended()),
                million.churn_on(Ring::with_capacity(million.timers)),
            ],
            Self::War => zone(games::Workload::Despawn),
        }
    }
}
