//! Carrying and using things.

use super::words::Outcome;
use crate::store::saving;
use crate::world::content::Purpose;
use crate::world::{CharacterId, MOST_IN_ONE_PLACE, ObjectId, Place, World};

pub(super) fn carried(
    world: &World,
    who: CharacterId,
    word: &str,
) -> Result<ObjectId, &'static str> {
    world
        .find_object(who.into(), word)
        .ok_or("You do not have that.")
}

fn report(world: &mut World, who: CharacterId, verb: &str, object: ObjectId) {
    let name = world.objects[object].item.kind.name;
    world.tell(who, format_args!("You {verb} {name}."));
    world.announce(who, format_args!("{verb}s {name}."));
}

pub(super) fn inventory(world: &mut World, who: CharacterId, _: &str) -> Outcome {
    let names = Vec::from_iter(
        world
            .contents(who.into())
            .iter()
            .map(|&id| world.objects[id].item.kind.name),
    );
    let list = if names.is_empty() {
        "nothing".into()
    } else {
        names.join(", ")
    };
    world.tell(who, format_args!("You carry {list}."));
    if let Some(held) = world.players[&who].held {
        let name = world.objects[held].item.kind.name;
        world.tell(who, format_args!("You are holding {name}."));
    }
    Ok(())
}

pub(super) fn get(world: &mut World, who: CharacterId, word: &str) -> Outcome {
    let here = Place::Room(world.characters[who].room);
    let object = world.find_object(here, word).ok_or("That is not here.")?;
    if world.contents(who.into()).len() >= MOST_IN_ONE_PLACE {
        return Err("You can carry no more.");
    }
    world.move_object(object, who.into());
    // Or a crash after the room's save, and before the player's, would lose it.
    saving::save_player(world, who);
    report(world, who, "get", object);
    Ok(())
}

pub(super) fn drop(world: &mut World, who: CharacterId, word: &str) -> Outcome {
    let (object, here) = (
        carried(world, who, word)?,
        Place::Room(world.characters[who].room),
    );
    if world.contents(here).len() >= MOST_IN_ONE_PLACE {
        return Err("There is no space left here.");
    }
    world.move_object(object, here);
    // Likewise, as the player's next save gives the item up.
    saving::save_room(world, world.characters[who].room);
    report(world, who, "drop", object);
    Ok(())
}

pub(super) fn hold(world: &mut World, who: CharacterId, word: &str) -> Outcome {
    let object = carried(world, who, word)?;
    world.player(who).held = Some(object);
    report(world, who, "hold", object);
    Ok(())
}

pub(super) fn eat(world: &mut World, who: CharacterId, word: &str) -> Outcome {
    consume(world, who, word, Purpose::Food, "eat")?;
    world.player(who).sheet.hunger = 0;
    Ok(())
}

pub(super) fn drink(world: &mut World, who: CharacterId, word: &str) -> Outcome {
    consume(world, who, word, Purpose::Drink, "drink")?;
    world.player(who).sheet.thirst = 0;
    Ok(())
}

fn consume(
    world: &mut World,
    who: CharacterId,
    word: &str,
    purpose: Purpose,
    verb: &str,
) -> Outcome {
    let object = carried(world, who, word)?;
    if world.objects[object].item.kind.purpose != purpose {
        return Err("That would do you no good.");
    }
    report(world, who, verb, object);
    world.remove_object(object);
    Ok(())
}
