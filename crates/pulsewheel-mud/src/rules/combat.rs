//! Fights, and their rounds of blows.

use super::triggers::fire;
use super::wounds::{can_fight, hurt, is_ghost};
use super::{affects, daze};
use crate::text::capitalized;
use crate::world::content::Purpose;
use crate::world::{Affect, CharacterId, Place, Thing, World};

/// In player sweeps.
const OUTLAW_FOR: u32 = 30;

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

/// Whom `who` is fighting, if both can still fight and are together.
pub(crate) fn opponent(world: &World, who: CharacterId) -> Option<CharacterId> {
    let room = |who| can_fight(world, who).then(|| world.characters[who].room);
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
        for (who, foe) in [(fighter, victim), (victim, fighter)] {
            let name = world.characters[foe].name.clone();
            world.note(who, format_args!("You fought {name}."));
        }
        if !daze::is_dazed(world, fighter) {
            strike(world, fighter, victim);
        }
        fire(world, fighter.into(), "onFight", victim.into());
        if let Some(worn) = world.players.get(&fighter).and_then(|player| player.held)
            && can_fight(world, fighter)
        {
            fire(world, Thing::Object(worn), "onFight", victim.into());
        }
    }
}

fn strike(world: &mut World, fighter: CharacterId, victim: CharacterId) {
    let bonuses = [
        world.held(fighter, Purpose::Weapon).is_some(),
        affects::is_in_force(world, fighter, Affect::Haste),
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

/// The wound is dealt by the player whose script is running, or who carries the thing whose script
/// it is. Failing that, it counts for the victim's opponent.
pub(crate) fn hurt_by_script(world: &mut World, victim: CharacterId, damage: u32) {
    let bearer = world.scripts.caller().and_then(|it| world.thing_of(it));
    let player = bearer.and_then(|thing| match thing {
        Thing::Character(who) => world.players.contains_key(&who).then_some(who),
        Thing::Object(id) => match world.objects.get(id)?.place {
            Place::Player(who) => Some(who),
            Place::Room(_) => None,
        },
        Thing::Room(_) | Thing::Area(_) => None,
    });
    let by = player.or_else(|| opponent(world, victim));
    hurt(world, victim, damage, by);
}
