//! What happens to objects: floating, sinking and decay.

use super::players::runs_out;
use super::triggers::fire_alone;
use crate::text::capitalized;
use crate::world::content::Terrain;
use crate::world::{MOST_IN_ONE_PLACE, Object, ObjectId, Place, RoomId, Thing, World};

pub(crate) fn act(world: &mut World) {
    while let Some(id) = world.rosters.objects.next(world.scheduler.now()) {
        if world.objects[id].item.kind.script.is_some() {
            fire_alone(world, Thing::Object(id), "onSpec");
        }
        if let Object {
            place: Place::Room(room),
            planned: None,
            ..
        } = world.objects[id]
            && world.atlas[room].kind.terrain == Terrain::Water
        {
            float_or_sink(world, id, room);
        }
    }
}

fn float_or_sink(world: &mut World, id: ObjectId, room: RoomId) {
    let kind = world.objects[id].item.kind;
    let name = capitalized(kind.name);
    if !kind.floats {
        world.remove_object(id);
        return world.tell_room(room, None, format_args!("{name} sinks out of sight."));
    }
    if let Some((way, to)) = world.dice.choice(Vec::from_iter(world.atlas.exits(room)))
        && world.atlas[to].objects.len() < MOST_IN_ONE_PLACE
    {
        world.move_object(id, Place::Room(to));
        world.tell_room(
            room,
            None,
            format_args!("{name} floats away {}.", way.name()),
        );
    }
}

/// An hour passes for items' affects, and for those that decay.
pub(crate) fn age(world: &mut World) {
    for id in Vec::from_iter(world.ageing.iter().copied()) {
        world.note_change(id);
        let Object { item, place, .. } = &mut world.objects[id];
        let (name, place) = (capitalized(item.kind.name), *place);
        let dims = runs_out(&mut item.glows_for);
        let news = if item.decays() && item.life.as_mut().is_some_and(runs_out) {
            world.remove_object(id);
            "crumbles away"
        } else if dims {
            if !item.ages() {
                world.ageing.remove(&id);
            }
            "stops glowing"
        } else {
            continue;
        };
        match place {
            Place::Room(room) => world.tell_room(room, None, format_args!("{name} {news}.")),
            Place::Player(who) => world.tell(who, format_args!("{name} {news}.")),
        }
    }
}
