//! What rooms do, and their one affect: the plague, whose rules are all in its script.

use std::collections::BTreeSet;

use super::players::runs_out;
use super::triggers::{fire_alone, fire_script};
use super::wounds;
use crate::world::content::{THEMES, Terrain};
use crate::world::{RoomId, Thing, World};

/// It keeps a spreading plague's sweeps short.
const MOST_PLAGUED: usize = 1_000;

/// These run in every room that has a script, whether or not anyone is there.
const ROOM_TRIGGERS: [&str; 2] = ["onSpec", "onDiveUpdate"];

pub(crate) fn act(world: &mut World) {
    let kinds = THEMES.iter().flat_map(|theme| theme.rooms);
    let is_wanted = |script| {
        ROOM_TRIGGERS
            .iter()
            .any(|it| world.scripts.defines(script, it))
    };
    // A roster that is not asked keeps its place, and goes on once a reload brings a trigger.
    if !kinds.filter_map(|kind| kind.script).any(is_wanted) {
        return;
    }
    while let Some(room) = world.rosters.scripted_rooms.next(world.scheduler.now()) {
        for trigger in ROOM_TRIGGERS {
            fire_alone(world, Thing::Room(room), trigger);
        }
    }
}

/// It starts from the players, who are few, and not from the rooms.
pub(crate) fn dive(world: &mut World) {
    let occupied = world.players.keys().map(|&who| world.characters[who].room);
    for room in BTreeSet::from_iter(occupied) {
        fire_alone(world, Thing::Room(room), "onOccupied");
    }
    for who in world.player_ids() {
        if world.atlas[world.characters[who].room].kind.terrain == Terrain::Underwater {
            world.tell(who, "Your lungs ache for air.");
            wounds::hurt(world, who, 6, None);
        }
    }
    fire_on_plagued(world, "onSpec");
}

pub(crate) fn update_affects(world: &mut World) {
    fire_on_plagued(world, "onUpdate");
}

fn fire_on_plagued(world: &mut World, trigger: &str) {
    for (room, hours) in world.plagued.clone() {
        fire_script(
            world,
            "plague",
            Thing::Room(room),
            trigger,
            Some(hours.into()),
        );
    }
}

pub(crate) fn infect(world: &mut World, room: RoomId, hours: u32) {
    if hours > 0
        && world.plagued.len() < MOST_PLAGUED
        && !world.plagued.contains_key(&room)
        && !world.atlas.is_safe(room)
    {
        world.plagued.insert(room, hours);
        world.tell_room(room, None, "A sickly haze settles here.");
    }
}

pub(crate) fn count_down_affects(world: &mut World) {
    let cured = Vec::from_iter(world.plagued.extract_if(.., |_, hours| runs_out(hours)));
    for (room, _) in cured {
        world.tell_room(room, None, "The haze lifts.");
    }
}
