//! Being dazed: no spells and no blows. A daze is one timer that pauses its victim's actions, so
//! however the timer ends, the pause ends with it.

use pulsewheel::{Ticks, Timer};

use super::actions;
use crate::world::{CharacterId, Event, World, key};

/// Whoever gets up has a moment to act, or a gang could hold their input for ever.
const GRACE: Ticks = Ticks(1);

/// Dazes for the rest of this pulse and `pulses` more, in place of any earlier daze.
pub(crate) fn set(world: &mut World, who: CharacterId, pulses: Ticks) {
    let timer = Timer::after(pulses + Ticks(1))
        .owner(world.owner(who))
        .pausing(actions::owner(world, who))
        .key(key::DAZE)
        .urgent();
    // A full scheduler spares the victim.
    _ = world.scheduler.set(timer, Event::DazeEnds);
}

/// Commands are read before the pulse's events, so a daze that is due counts as over.
pub(crate) fn is_dazed(world: &World, who: CharacterId) -> bool {
    let timer = world.find_timer(who, key::DAZE);
    let left = timer.and_then(|it| world.scheduler.remaining(it));
    left.is_some_and(|left| left > Ticks(0))
}

/// Whether `who` is dazed, or has only just got up.
pub(crate) fn is_down(world: &World, who: CharacterId) -> bool {
    let getting_up = world.characters[who].getting_up;
    world.find_timer(who, key::DAZE).is_some() || !getting_up.is_open(world.scheduler.now())
}

pub(crate) fn end(world: &mut World, who: CharacterId) {
    let now = world.scheduler.now();
    world.characters[who].getting_up.set(now, GRACE);
}
