//! Firing Lua triggers. A trigger gets the handle of the thing that it is on.

use pulsewheel::jobs::{Cursor, Outcome};

use crate::world::{Thing, World};

const HOURLY_IN_A_PULSE: usize = 500;

fn script_of(world: &World, thing: Thing) -> Option<&'static str> {
    match thing {
        Thing::Character(who) if !world.is_alive(who) => None,
        Thing::Character(who) => world
            .mobs
            .get(who)
            .map_or(Some("player"), |mob| mob.species.script),
        Thing::Object(id) => world.objects.get(id)?.item.kind.script,
        Thing::Room(id) => world.atlas[id].kind.script,
        Thing::Area(id) => world.atlas[id].theme.script,
    }
}

pub(crate) fn fire_alone(world: &mut World, thing: Thing, trigger: &str) {
    if let Some(script) = script_of(world, thing) {
        fire_script(world, script, thing, trigger, None);
    }
}

/// With another thing as the trigger's second argument.
pub(crate) fn fire(world: &mut World, thing: Thing, trigger: &str, other: Thing) {
    if let Some(script) = script_of(world, thing) {
        fire_script(world, script, thing, trigger, Some(other.key()));
    }
}

/// The thing owns the call, so a script that sleeps never wakes on something that is gone.
pub(crate) fn fire_script(
    world: &mut World,
    script: &str,
    thing: Thing,
    trigger: &str,
    argument: Option<u64>,
) {
    if world.scripts.defines(script, trigger) {
        let owner = world.owner(thing);
        let (scripts, arguments) = (world.scripts.clone(), (thing.key(), argument));
        // `scripting::announce_errors` gets the errors.
        _ = scripts.fire(world, script, trigger, Some(owner), arguments);
    }
}

pub(crate) fn fire_on_area(world: &mut World) {
    while let Some(thing) = world.rosters.on_area.next(world.scheduler.now()) {
        fire_alone(world, thing, "onArea");
    }
}

pub(crate) fn fire_hourly(world: &mut World, cursor: &mut Cursor<Thing>) -> Outcome {
    for thing in cursor.slice(&world.scripted, HOURLY_IN_A_PULSE) {
        fire_alone(world, thing, "hourly");
    }
    cursor.outcome()
}
