//! Wounds, death, and the reward for a kill.

use super::{actions, regeneration, sight};
use crate::text::capitalized;
use crate::world::{CharacterId, World};

/// In player sweeps.
const GHOST_FOR: u32 = 8;
const KILLS_FOR_A_LEVEL: u32 = 5;
const HIGHEST_LEVEL: u32 = 50;

pub(crate) fn is_ghost(world: &World, who: CharacterId) -> bool {
    world
        .players
        .get(&who)
        .is_some_and(|player| player.sheet.ghost_for > 0)
}

pub(super) fn can_fight(world: &World, who: CharacterId) -> bool {
    world.is_alive(who) && !is_ghost(world, who)
}

/// If it kills, `by` is the killer.
pub(crate) fn hurt(world: &mut World, victim: CharacterId, damage: u32, by: Option<CharacterId>) {
    let is_immortal = world.is_immortal(victim);
    if !can_fight(world, victim) {
        return;
    }
    let health = &mut world.characters[victim].vitals.health;
    *health = health.saturating_sub(damage).max(is_immortal.into());
    regeneration::start(world, victim);
    if !world.is_alive(victim) {
        die(world, victim, by);
    }
}

fn die(world: &mut World, victim: CharacterId, killer: Option<CharacterId>) {
    world.announce(victim, "is dead!");
    actions::interrupt(world, victim);
    // A ghost may rise in this very room, so leaving it would not end these.
    for pairs in [&mut world.fights, &mut world.hunts] {
        pairs.retain(|&one, &mut other| one != victim && other != victim);
    }
    let killer = killer.filter(|&killer| killer != victim && can_fight(world, killer));
    if let Some(killer) = killer {
        let name = world.characters[victim].name.clone();
        world.note(killer, format_args!("You killed {name}."));
    }
    if world.players.contains_key(&victim) {
        return rise_as_ghost(world, victim, killer);
    }
    world.dead.push(victim);
    if let Some(killer) = killer.filter(|killer| world.players.contains_key(killer))
        && world.mobs[victim].planned.is_some()
    {
        reward(world, killer, world.characters[victim].vitals.level);
    }
}

fn rise_as_ghost(world: &mut World, victim: CharacterId, killer: Option<CharacterId>) {
    let news = match killer {
        Some(killer) => format!(
            "{} killed you.",
            capitalized(&world.characters[killer].name)
        ),
        None => "You died.".into(),
    };
    world.note(victim, news);
    world.tell(victim, "You die, and rise as a ghost.");
    world.characters[victim].vitals.health = 1;
    world.player(victim).sheet.ghost_for = GHOST_FOR;
    world.move_to(
        victim,
        world
            .atlas
            .area_of(world.characters[victim].room)
            .first_room,
    );
    sight::show_room(world, victim);
}

fn reward(world: &mut World, killer: CharacterId, level: u32) {
    let (sheet, gold) = (&mut world.player(killer).sheet, 5 * level);
    sheet.gold += u64::from(gold);
    sheet.kills += 1;
    let has_earned_a_level = sheet.kills.is_multiple_of(KILLS_FOR_A_LEVEL);
    world.tell(killer, format_args!("You find {gold} gold."));
    if has_earned_a_level && world.characters[killer].vitals.level < HIGHEST_LEVEL {
        world.characters[killer].vitals.level += 1;
        regeneration::start(world, killer);
        world.tell(killer, "You gain a level.");
    }
}
