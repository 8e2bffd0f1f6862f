//! What a player sees of a room.

use crate::text::capitalized;
use crate::world::{CharacterId, World};

const MOST_LISTED: usize = 40;

pub(crate) fn show_room(world: &mut World, who: CharacterId) {
    let id = world.characters[who].room;
    let room = &world.atlas[id];
    let exits = Vec::from_iter(world.atlas.exits(id).map(|(way, _)| way.name()));
    let mut lines = vec![
        format!(
            "{}, in {}",
            room.kind.name,
            world.atlas.area_of(id).plan.name
        ),
        room.kind.description.to_owned(),
        format!("Exits: {}.", exits.join(", ")),
    ];
    lines.extend(
        world
            .plagued
            .get(&id)
            .map(|_| "A sickly haze hangs here.".to_owned()),
    );

    let objects = room
        .objects
        .iter()
        .map(|&object| world.objects[object].item.kind.name);
    let others = room
        .mobs
        .iter()
        .chain(&room.players)
        .filter(|&&other| other != who);
    let mut names = objects.chain(others.map(|&other| &*world.characters[other].name));
    lines.extend(
        names
            .by_ref()
            .take(MOST_LISTED)
            .map(|name| format!("{} is here.", capitalized(name))),
    );
    lines.extend(
        names
            .next()
            .map(|_| "There is more than you can take in.".to_owned()),
    );
    world.tell(who, lines.join("\n"));
}
