//! Looking around, and walking.

use super::words::Outcome;
use crate::rules::sight::show_room;
use crate::rules::{affects, combat, regeneration};
use crate::world::{Affect, CharacterId, Direction, World};

pub(super) fn look(world: &mut World, who: CharacterId, _: &str) -> Outcome {
    show_room(world, who);
    Ok(())
}

pub(super) fn go(world: &mut World, who: CharacterId, way: Direction) -> Outcome {
    if combat::opponent(world, who).is_some() {
        return Err("You cannot go while you fight. Try to flee.");
    }
    let character = &mut world.characters[who];
    let to = world
        .atlas
        .exit(character.room, way)
        .ok_or("You cannot go that way.")?;
    character.vitals.moves = character
        .vitals
        .moves
        .checked_sub(1)
        .ok_or("You cannot go on without a rest.")?;
    regeneration::start(world, who);
    world.walk(who, way, to);
    look(world, who, "")
}

pub(super) fn score(world: &mut World, who: CharacterId, _: &str) -> Outcome {
    let (vitals, player) = (world.characters[who].vitals, &world.players[&who]);
    let (name, sheet) = (&player.name, &player.sheet);
    let mut lines = vec![format!(
        "You are {name}, of level {}, with {} gold.",
        vitals.level, sheet.gold
    )];
    for (left, state) in [
        (sheet.blessed_for, "blessed"),
        (sheet.ghost_for, "a ghost"),
        (sheet.outlaw_for, "an outlaw"),
    ] {
        lines.extend((left > 0).then(|| format!("You are {state}.")));
    }
    for affect in Affect::ALL {
        let next = if affect == Affect::Haste {
            "ends"
        } else {
            "bites"
        };
        let describe = |pulses| format!("Your {} {next} in {pulses} pulses.", affect.name());
        lines.extend(affects::remaining(world, who, affect).map(describe));
    }
    world.tell(who, lines.join("\n"));
    Ok(())
}

pub(super) fn time(world: &mut World, who: CharacterId, _: &str) -> Outcome {
    let light = if world.calendar.is_daylight() {
        "light"
    } else {
        "dark"
    };
    let weather = if world.is_raining { "raining" } else { "dry" };
    world.tell(
        who,
        format!(
            "It is {}. It is {light} and {weather}.",
            world.calendar.time()
        ),
    );
    Ok(())
}
