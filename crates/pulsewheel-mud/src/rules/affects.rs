//! Short affects. An affect *is* its timer, so there is no flag to fall out of step with it, and
//! saving a player's timers saves the affects with the time that they have left.

use pulsewheel::{Every, Ticks, Timer};
use serde::{Deserialize, Serialize};

use super::combat;
use crate::event::{Event, key};
use crate::world::{CharacterId, Thing, World};

const HASTE_LASTS: Ticks = Ticks(240);
const POISON_BEAT: Ticks = Ticks(12);
const POISON_BITES: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Affect {
    Haste,
    Poison,
}

impl Affect {
    pub(crate) const ALL: [Affect; 2] = [Affect::Haste, Affect::Poison];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Affect::Haste => "haste",
            Affect::Poison => "poison",
        }
    }

    fn key(self) -> u64 {
        match self {
            Affect::Haste => key::HASTE,
            Affect::Poison => key::POISON,
        }
    }
}

/// A second dose renews the first.
pub(crate) fn apply(world: &mut World, who: CharacterId, affect: Affect) {
    let owner = world.owner(who);
    let (scheduler, event) = (&mut world.scheduler, Event::Affect(affect));
    let timer = |delay| Timer::after(delay).owner(owner).key(affect.key()).urgent();
    let bites = Every::rate(POISON_BEAT).times(POISON_BITES);
    let took_hold = match (affect, scheduler.find(Some(owner), affect.key())) {
        (Affect::Haste, None) => scheduler.schedule(timer(HASTE_LASTS), event).is_ok(),
        (Affect::Haste, Some(id)) => scheduler.reschedule_after(id, HASTE_LASTS).is_ok(),
        (Affect::Poison, None) => scheduler.repeat(timer(POISON_BEAT), bites, event).is_ok(),
        // This keeps the beat, so frequent doses cannot put off the next bite.
        (Affect::Poison, Some(id)) => scheduler.set_every(id, bites).is_ok(),
    };
    if took_hold {
        world.tell(
            who,
            format_args!("You feel the {} take hold.", affect.name()),
        );
    }
}

/// The time until it next acts, if `who` has it.
pub(crate) fn remaining(world: &World, who: CharacterId, affect: Affect) -> Option<Ticks> {
    let owner = world.scheduler.find_owner(Thing::from(who).key())?;
    world
        .scheduler
        .remaining(world.scheduler.find(Some(owner), affect.key())?)
}

pub(crate) fn act(world: &mut World, bearer: CharacterId, affect: Affect, is_last: bool) {
    if affect == Affect::Poison {
        world.tell(bearer, "The poison burns.");
        combat::hurt(world, bearer, 2, None);
    }
    if is_last {
        world.tell(bearer, format_args!("The {} wears off.", affect.name()));
    }
}
