//! Fights, wounds and death.

use super::affects::{self, Affect};
use super::{daze, regeneration, spells};
use crate::commands;
use crate::scripting::fire;
use crate::text::capitalized;
use crate::world::content::Purpose;
use crate::world::{CharacterId, Thing, World};

/// In player sweeps.
const GHOST_FOR: u32 = 8;
const OUTLAW_FOR: u32 = 30;
const KILLS_FOR_A_LEVEL: u32 = 5;
const HIGHEST_LEVEL: u32 = 50;

pub(crate) fn is_ghost(world: &World, who: CharacterId) -> bool {
    world
        .players
        .get(&who)
        .is_some_and(|player| player.sheet.ghost_for > 0)
}

/// Starts a fight. The first blows fall in the next round.
pub(crate) fn attack(
    world: &mut World,
    attacker: CharacterId,
    victim: CharacterId,
) -> Result<(), &'static str> {
    if is_ghost(world, attacker) || is_ghost(world, victim) {
        return Err("Ghosts take no part in fights.");
    }
    if world.players.contains_key(&attacker) && world.players.contains_key(&victim) {
        if world.players[&victim].is_immortal {
            return Err("You would not dare.");
        }
        if world.atlas.is_safe(world.characters[victim].room) {
            return Err("Players are safe from each other here.");
        }
        world.player(attacker).sheet.outlaw_for = OUTLAW_FOR;
    }
    if world.fights.insert(attacker, victim) != Some(victim) {
        let name = world.characters[victim].name.clone();
        world.tell(attacker, format_args!("You attack {name}!"));
        world.announce(attacker, format_args!("attacks {name}!"));
    }
    world.fights.entry(victim).or_insert(attacker);
    Ok(())
}

/// Whom `who` is fighting, if both are still alive and together.
pub(crate) fn opponent(world: &World, who: CharacterId) -> Option<CharacterId> {
    let room = |who| world.is_alive(who).then(|| world.characters[who].room);
    let other = *world.fights.get(&who)?;
    (room(who)? == room(other)?).then_some(other)
}

pub(crate) fn round(world: &mut World) {
    for fighter in Vec::from_iter(world.fights.keys().copied()) {
        let Some(victim) = opponent(world, fighter) else {
            world.fights.remove(&fighter);
            continue;
        };
        world.fights.entry(victim).or_insert(fighter);
        if !daze::is_dazed(world, fighter) {
            strike(world, fighter, victim);
        }
        fire(world, fighter.into(), "onFight", victim.into());
        if let Some(worn) = world.players.get(&fighter).and_then(|player| player.held) {
            fire(world, Thing::Object(worn), "onFight", victim.into());
        }
    }
}

fn strike(world: &mut World, fighter: CharacterId, victim: CharacterId) {
    let bonuses = [
        world.held(fighter, Purpose::Weapon).is_some(),
        affects::remaining(world, fighter, Affect::Haste).is_some(),
        world
            .players
            .get(&fighter)
            .is_some_and(|player| player.sheet.blessed_for > 0),
    ];
    let bonus = 2 * bonuses.into_iter().map(u32::from).sum::<u32>();
    let damage = world.dice.u32(1..=3) + world.characters[fighter].vitals.level + bonus;
    let [fighters_name, victims_name] =
        [fighter, victim].map(|who| world.characters[who].name.clone());
    world.tell(
        fighter,
        format_args!("You hit {victims_name} for {damage}."),
    );
    world.tell(
        victim,
        format_args!("{} hits you for {damage}.", capitalized(&fighters_name)),
    );
    hurt(world, victim, damage, Some(fighter));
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
    spells::interrupt(world, victim);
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
    commands::show_room(world, victim);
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
