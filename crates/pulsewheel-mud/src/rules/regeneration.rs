//! Recovering health, mana and moves. Only those who lack some have a timer for it.

use pulsewheel::{EventId, Every, Timer};

use crate::world::{CharacterId, Event, Vitals, World, key};

/// Call it whenever something is spent.
pub(crate) fn start(world: &mut World, who: CharacterId) {
    let interval = world.config.ticks(world.config.every.regeneration);
    let timer = Timer::after(interval)
        .owner(world.owner(who))
        .key(key::REGENERATE);
    let timer = if world.players.contains_key(&who) {
        timer.urgent()
    } else {
        timer
    };
    // The key refuses a second chain.
    _ = world
        .scheduler
        .repeat(timer, Every::rate(interval), Event::Regenerate);
}

pub(crate) fn step(world: &mut World, who: CharacterId, timer: EventId) {
    let heals = world.is_alive(who) && !world.fights.contains_key(&who);
    let vitals = &mut world.characters[who].vitals;
    let most = vitals.most();
    vitals.health = most.min(vitals.health + u32::from(heals));
    vitals.mana = most.min(vitals.mana + 1);
    vitals.moves = most.min(vitals.moves + 2);
    if *vitals == Vitals::full(vitals.level) {
        _ = world.scheduler.cancel(timer);
    }
}
