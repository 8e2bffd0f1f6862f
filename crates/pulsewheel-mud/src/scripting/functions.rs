//! What scripts can do to the world. None of it removes anything at once, so a rule that fires a
//! trigger can go on with what it was holding.

use pulsewheel::Ticks;
use pulsewheel_lua::{Error, Scripts};

use crate::rules::{combat, daze, rooms};
use crate::text::{capitalized, plain};
use crate::world::{CharacterId, RoomId, Thing, World};

const LONGEST_MESSAGE: usize = 1_000;
const LONGEST_PLAGUE: u32 = 24;
const LONGEST_WAIT: Ticks = Ticks(240);

pub(crate) fn offer_functions(scripts: &Scripts<World>) -> Result<(), Error> {
    scripts.register("name", |world, handle: u64| {
        Ok(Thing::from_key(handle)
            .and_then(|thing| world.name_of(thing))
            .map(str::to_owned))
    })?;
    scripts.register("hour", |world, (): ()| Ok(world.calendar.time().hour))?;
    scripts.register("players", |world, handle: u64| {
        let players = world.atlas[room(world, handle)?].players.iter();
        Ok(Vec::from_iter(players.map(|&who| Thing::from(who).key())))
    })?;
    scripts.register("exits", |world, handle: u64| {
        let exits = world.atlas.exits(room(world, handle)?);
        Ok(Vec::from_iter(exits.map(|(_, to)| Thing::Room(to).key())))
    })?;
    scripts.register("echo", |world, (handle, text): (u64, String)| {
        world.tell_room(room(world, handle)?, None, message(&text)?);
        Ok(())
    })?;
    scripts.register("tell", |world, (handle, text): (u64, String)| {
        if let Some(Thing::Character(who)) = Thing::from_key(handle) {
            world.tell(who, message(&text)?);
        }
        Ok(())
    })?;
    scripts.register("hurt", |world, (handle, damage): (u64, u32)| {
        if let Some(Thing::Character(who)) = Thing::from_key(handle) {
            combat::hurt_by_script(world, who, damage);
        }
        Ok(())
    })?;
    offer_hindrance(scripts, "set_wait", |world, who, pulses| {
        let now = world.scheduler.now();
        world.characters[who].wait.set(now, pulses);
    })?;
    offer_hindrance(scripts, "set_daze", daze::set)?;
    scripts.register("infect", |world, (handle, hours): (u64, u32)| {
        rooms::infect(world, room(world, handle)?, hours.min(LONGEST_PLAGUE));
        Ok(())
    })
}

fn offer_hindrance(
    scripts: &Scripts<World>,
    name: &'static str,
    hinder: fn(&mut World, CharacterId, Ticks),
) -> Result<(), Error> {
    scripts.register(name, move |world, (handle, pulses): (u64, u64)| {
        // A script that went wrong could otherwise keep an immortal from reloading it.
        if let Some(Thing::Character(who)) = Thing::from_key(handle)
            && !world.is_immortal(who)
            && world.characters.contains_key(who)
        {
            hinder(world, who, Ticks(pulses).min(LONGEST_WAIT));
        }
        Ok(())
    })
}

fn message(text: &str) -> Result<String, String> {
    if text.len() > LONGEST_MESSAGE {
        return Err(format!("a message is at most {LONGEST_MESSAGE} bytes"));
    }
    Ok(capitalized(&plain(text)))
}

/// Where a thing is. An area is at its first room.
fn room(world: &World, handle: u64) -> Result<RoomId, String> {
    let room = Thing::from_key(handle).and_then(|thing| match thing {
        Thing::Character(who) => Some(world.characters.get(who)?.room),
        Thing::Object(id) => Some(world.room_of(world.objects.get(id)?.place)),
        Thing::Room(id) => world.atlas.room(id).map(|_| id),
        Thing::Area(id) => Some(world.atlas.area(id)?.first_room),
    });
    room.ok_or_else(|| "that thing is gone".into())
}
