//! Talking, trading and leaving. A line has been made plain before it comes here.

use super::items;
use super::words::Outcome;
use crate::rules::{self, combat};
use crate::store::saving;
use crate::world::{CharacterId, World};

pub(super) fn say(world: &mut World, who: CharacterId, words: &str) -> Outcome {
    if words.is_empty() {
        return Err("Say what?");
    }
    world.tell(who, format_args!("You say, \"{words}\""));
    world.announce(who, format_args!("says, \"{words}\""));
    Ok(())
}

pub(super) fn who(world: &mut World, who: CharacterId, _: &str) -> Outcome {
    let names = Vec::from_iter(world.players.values().map(|player| player.name.as_str()));
    world.tell(who, format!("Playing: {}.", names.join(", ")));
    Ok(())
}

pub(super) fn auction(world: &mut World, who: CharacterId, word: &str) -> Outcome {
    if !word.is_empty() {
        return rules::auction::open(world, who, items::carried(world, who, word)?);
    }
    let auction = world.auction.as_ref().ok_or("Nothing is for sale.")?;
    let (seller, name, price) = (&auction.seller, auction.item.kind.name, auction.price());
    world.tell(
        who,
        format!("{seller} offers {name}. The best bid is {price} gold."),
    );
    Ok(())
}

pub(super) fn bid(world: &mut World, who: CharacterId, gold: &str) -> Outcome {
    rules::auction::bid(world, who, gold.parse().map_err(|_| "Bid how much gold?")?)
}

pub(super) fn save(world: &mut World, who: CharacterId, _: &str) -> Outcome {
    saving::save_player(world, who);
    world.saver.confirm_to(who);
    world.tell(who, "Saving.");
    if world.saver.is_failing {
        world.tell(who, saving::FAILING);
    }
    Ok(())
}

pub(super) fn quit(world: &mut World, who: CharacterId, _: &str) -> Outcome {
    if combat::opponent(world, who).is_some() {
        return Err("You cannot quit while you fight.");
    }
    world.tell(who, "Farewell.");
    world.departing.insert(who);
    Ok(())
}
