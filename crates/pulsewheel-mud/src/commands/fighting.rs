//! Attacking, casting and fleeing.

use pulsewheel::Ticks;

use super::words::{Outcome, first_word};
use crate::rules::sight::show_room;
use crate::rules::{actions, combat, daze, spells};
use crate::world::{CharacterId, Spell, World};

/// With no word, it is whoever is being fought.
fn victim(world: &World, who: CharacterId, word: &str) -> Result<CharacterId, &'static str> {
    match word {
        "" => combat::opponent(world, who).ok_or("Whom?"),
        word => world.find_near(who, word).ok_or("They are not here."),
    }
}

fn rounds(world: &World, rounds: u64) -> Ticks {
    world.config.ticks(world.config.every.combat) * rounds
}

pub(super) fn kill(world: &mut World, who: CharacterId, word: &str) -> Outcome {
    let victim = victim(world, who, word)?;
    if combat::opponent(world, who) == Some(victim) {
        return Err("You are doing your best.");
    }
    combat::attack(world, who, victim)
}

pub(super) fn bash(world: &mut World, who: CharacterId, word: &str) -> Outcome {
    let victim = victim(world, who, word)?;
    if daze::is_down(world, victim) {
        return Err("They are already down.");
    }
    combat::attack(world, who, victim)?;
    let (now, one_round, two_rounds) = (world.scheduler.now(), rounds(world, 1), rounds(world, 2));
    world.characters[who].wait.set(now, two_rounds);
    world.characters[victim].wait.set_at_least(now, one_round);
    daze::set(world, victim, one_round);
    world.tell(victim, "You are knocked down, and dazed.");
    world.announce(victim, "is knocked down, and dazed.");
    actions::interrupt(world, victim);
    Ok(())
}

pub(super) fn cast(world: &mut World, who: CharacterId, argument: &str) -> Outcome {
    let (word, rest) = first_word(argument);
    let found = Spell::NAMES
        .into_iter()
        .find(|(name, _)| !word.is_empty() && name.starts_with(&word));
    let (_, spell) = found.ok_or("You know bolt, poison, haste, bless, plague and summon.")?;
    let target = if spell.needs_victim() {
        victim(world, who, rest)?
    } else {
        who
    };
    spells::begin(world, who, target, spell)
}

pub(super) fn flee(world: &mut World, who: CharacterId, _: &str) -> Outcome {
    combat::opponent(world, who).ok_or("You are not fighting.")?;
    let exits = Vec::from_iter(world.atlas.exits(world.characters[who].room));
    let (way, to) = world.dice.choice(exits).ok_or("There is no way out.")?;
    let (now, one_round) = (world.scheduler.now(), rounds(world, 1));
    world.characters[who].wait.set(now, one_round);
    actions::interrupt(world, who);
    world.tell(who, format_args!("You flee {}.", way.name()));
    world.walk(who, way, to);
    show_room(world, who);
    Ok(())
}
