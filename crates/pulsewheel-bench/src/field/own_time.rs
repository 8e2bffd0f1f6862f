//! What it costs to change an entity's time, and a whole dungeon's.
//!
//! No tick runs, so these times are of the calls alone.

use pulsewheel::{Error, Every, Owner, Scheduler, Ticks, TimeScale, Timer};

use super::entities::Entities;
use super::order::Order;
use super::ring::RING;
use super::workload::recommended;
use crate::games::ENTITIES;
use crate::harness::{Contender, Scale, Tally};
use crate::queues::OURS;

const TIMERS_EACH: u64 = 6;
const LONGEST_DELAY: u64 = 2_000;
const DUNGEON: u64 = 1_000;
const DUNGEON_PAUSES: u64 = 100;

type Call = fn(&mut Scheduler<Order>, Owner) -> Result<(), Error>;

/// Each change, and the call that undoes it.
pub(super) const CHANGES: [(&str, [Call; 2]); 3] = [
    (
        "scale",
        [
            |scheduler, owner| scheduler.set_time_scale(owner, TimeScale::percent(130)),
            |scheduler, owner| scheduler.set_time_scale(owner, TimeScale::NORMAL),
        ],
    ),
    ("hold", [Scheduler::hold_owner, Scheduler::release_owner]),
    ("pause", [Scheduler::pause_owner, Scheduler::resume_owner]),
];

fn shuffled<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    fastrand::Rng::with_seed(1).shuffle(&mut items);
    items
}

/// Each entity's number and a delay, six times. They come in no order, as after some play, so an
/// entity's timers are not neighbours in memory.
fn timers(entities: u64) -> impl Iterator<Item = (u64, u64)> {
    let mut random = fastrand::Rng::with_seed(2);
    let owners = shuffled((0..entities * TIMERS_EACH).map(|timer| timer % entities));
    (owners.into_iter()).map(move |entity| (entity, random.u64(1..=LONGEST_DELAY)))
}

fn arm(scheduler: &mut Scheduler<Order>, entity: u64, delay: u64) {
    let timer = Timer::after(Ticks(delay)).owner(scheduler.add_owner(entity));
    let armed = scheduler.repeat(timer, Every::rate(Ticks(delay)), entity.into());
    armed.expect("there is room");
}

/// The ring, which cancels and arms an entity's six timers for each call; then pulsewheel. A round
/// changes every entity, in no order, and then undoes each change.
pub(super) fn entity_contenders(calls: [Call; 2], scale: Scale) -> [Contender; 2] {
    let entities = scale.of(ENTITIES);
    let mut ring = Entities::new(entities as usize, entities * TIMERS_EACH);
    let mut scheduler = recommended();
    for (entity, delay) in timers(entities) {
        ring.arm_repeat(entity, delay);
        arm(&mut scheduler, entity, delay);
    }
    let order = shuffled(0..entities);
    let owners = Vec::from_iter(order.iter().map(|&entity| scheduler.add_owner(entity)));
    let by_hand = move || {
        for _ in calls {
            ring.rearm_all(&order);
        }
        Tally::of(2 * entities)
    };
    let ours = move || {
        for call in calls {
            for &owner in &owners {
                call(&mut scheduler, owner).expect("the owner lives");
            }
        }
        Tally::of(2 * entities)
    };
    [Contender::new(RING, by_hand), Contender::new(OURS, ours)]
}

/// Pausing and resuming 1,000 entities with six timers each, which are spread evenly among 10,000
/// others with one each; then among 1,000,000.
pub(super) fn dungeon_contenders(scale: Scale) -> [Contender; 2] {
    [("small", 10_000), ("large", 1_000_000)].map(|(name, others)| {
        let (mut scheduler, members) = (recommended(), scale.of(DUNGEON));
        let (dungeon, stride) = (scheduler.add_owner(u64::MAX), 1 + others / DUNGEON);
        let mut random = fastrand::Rng::with_seed(3);
        for entity in 0..members * stride {
            let is_member = entity % stride == 0;
            for _ in 0..if is_member { TIMERS_EACH } else { 1 } {
                arm(&mut scheduler, entity, random.u64(1..=LONGEST_DELAY));
            }
            if is_member {
                let member = scheduler.add_owner(entity);
                (scheduler.set_parent(member, Some(dungeon))).expect("the tree is shallow");
            }
        }
        Contender::new(name, move || {
            for _ in 0..DUNGEON_PAUSES {
                scheduler.pause_owner(dungeon).expect("it lives");
                assert_eq!(scheduler.health().paused as u64, members * TIMERS_EACH);
                scheduler.resume_owner(dungeon).expect("it lives");
            }
            Tally::of(2 * DUNGEON_PAUSES)
        })
    })
}
