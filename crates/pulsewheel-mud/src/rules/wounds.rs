//! Wounds, death, and the reward for a kill.

use super::{actions, regeneration, sight};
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

pub(crate) fn hurt(world: &mut World, victim: CharacterId, damage: u32, by: Option<CharacterId>) {
    let is_immortal = world.is_immortal(victim);
    if !world.is_alive(victim) || is_ghost(world, victim) {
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
    if world.mobs.contains_key(victim) {
        world.dead.push(victim);
        if let Some(killer) = killer.filter(|killer| world.players.contains_key(killer))
            && world.mobs[victim].planned.is_some()
        {
            reward(world, killer, world.characters[victim].vitals.level);
        }
        return;
    }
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
