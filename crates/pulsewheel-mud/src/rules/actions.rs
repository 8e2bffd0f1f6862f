//! The part of a character that owns what it is doing. Haste scales this part's time and a daze
//! pauses it, so a timer that is given to it obeys both, and its rule need know of neither.
//!
//! Affects, regeneration and scripts belong to the character itself, and keep the world's time.

use pulsewheel::{EventId, Owner, TimeScale};

use crate::world::{CharacterId, World, key};

/// Its name among a character's children. It is in saved games.
const ACTIONS: u64 = 1;

pub(crate) fn owner(world: &mut World, who: CharacterId) -> Owner {
    let character = world.owner(who);
    let actions = world.scheduler.add_child(character, ACTIONS);
    actions.expect("a character is live, and below no other owner")
}

/// The action of `who` that has this key.
pub(crate) fn find(world: &World, who: CharacterId, key: u64) -> Option<EventId> {
    let scheduler = &world.scheduler;
    let actions = scheduler.find_child(world.find_owner(who)?, ACTIONS)?;
    scheduler.find(Some(actions), key)
}

/// Breaks any spell that is being cast.
pub(crate) fn interrupt(world: &mut World, caster: CharacterId) {
    let cast = find(world, caster, key::CAST);
    if cast.is_some_and(|cast| world.scheduler.cancel(cast).is_ok()) {
        world.tell(caster, "Your spell is broken.");
    }
}

pub(super) fn set_speed(world: &mut World, who: CharacterId, speed: TimeScale) {
    let actions = owner(world, who);
    let scaled = world.scheduler.set_time_scale(actions, speed);
    scaled.expect("the owner is live");
}
