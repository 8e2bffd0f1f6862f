//! Casting. A cast is one of its caster's actions and is aimed at its victim, so it dies with
//! either. It is urgent, so a backlog of other events does not hold it up.

use pulsewheel::{Error, Ticks, Timer};

use super::{actions, affects, combat, daze, regeneration, rooms, wounds};
use crate::world::{Affect, CharacterId, Event, Spell, World, key};

const CASTING_TIME: Ticks = Ticks(8);
const MANA: u32 = 5;

pub(crate) fn begin(
    world: &mut World,
    caster: CharacterId,
    target: CharacterId,
    spell: Spell,
) -> Result<(), &'static str> {
    if daze::is_dazed(world, caster) {
        return Err("You are too dazed.");
    }
    let mana = world.characters[caster]
        .vitals
        .mana
        .checked_sub(MANA)
        .ok_or("You have too little mana.")?;
    let timer = Timer::after(CASTING_TIME)
        .owner(actions::owner(world, caster))
        .target(world.owner(target));
    match world
        .scheduler
        .schedule(timer.key(key::CAST).urgent(), Event::Cast(spell))
    {
        Ok(_) => {}
        Err(refused) if matches!(refused.reason, Error::Duplicate(_)) => {
            return Err("You are already casting.");
        }
        Err(_) => return Err("The magic fails you."),
    }
    world.characters[caster].vitals.mana = mana;
    regeneration::start(world, caster);
    world.tell(caster, "You begin to chant.");
    world.announce(caster, "begins to chant.");
    Ok(())
}

pub(crate) fn land(world: &mut World, caster: CharacterId, target: CharacterId, spell: Spell) {
    let room = world.characters[caster].room;
    if world.characters[target].room != room {
        return world.tell(caster, "Your spell fizzles: its target has left.");
    }
    if spell.needs_victim()
        && let Err(why) = combat::attack(world, caster, target)
    {
        return world.tell(caster, why);
    }
    world.tell(caster, "Your spell takes effect.");
    match spell {
        Spell::Bolt => wounds::hurt(world, target, 12, Some(caster)),
        Spell::Poison => {
            world.poisoners.insert(target, caster);
            affects::apply(world, target, Affect::Poison);
        }
        Spell::Haste => affects::apply(world, caster, Affect::Haste),
        Spell::Bless => bless(world, caster),
        Spell::Plague => rooms::infect(world, room, 2),
        Spell::Summon => {
            let spirit = world.summon(room, 2);
            world.announce(spirit, "takes shape.");
        }
    }
}

fn bless(world: &mut World, who: CharacterId) {
    world.player(who).sheet.blessed_for = 3;
    if let Some(held) = world.players[&who].held {
        world.objects[held].item.glows_for = 2;
        world.ageing.insert(held);
        world.tell(who, "What you hold begins to glow.");
    }
}
