//! The auction, whose steps are durable deadlines.
//!
//! Each change is saved in one transaction with the players that it touched and with the next
//! deadline. After a crash the item and the gold are where they were before it, or where they were
//! after it, and the step comes again if it did not commit.

use pulsewheel_durable::Delivery;

use crate::store::saving;
use crate::text::Name;
use crate::world::{Auction, CharacterId, Item, MOST_IN_ONE_PLACE, ObjectId, World};

const CALLS: [&str; 2] = ["going once", "going twice"];

pub(crate) fn open(
    world: &mut World,
    seller: CharacterId,
    object: ObjectId,
) -> Result<(), &'static str> {
    if world.auction.is_some() {
        return Err("Another auction is under way.");
    }
    let (item, name) = (
        world.remove_object(object),
        world.players[&seller].name.clone(),
    );
    world.tell_everyone(format_args!("Auction: {name} offers {}.", item.kind.name));
    saving::save_player(world, seller);
    update(
        world,
        Some(Auction {
            item,
            seller: name,
            best: None,
            calls: 0,
        }),
    );
    Ok(())
}

/// The gold is held until the bid is beaten, so the best bidder pays only the difference to raise it.
pub(crate) fn bid(world: &mut World, bidder: CharacterId, gold: u64) -> Result<(), &'static str> {
    let mut auction = world.auction.clone().ok_or("Nothing is for sale.")?;
    let player = world.player(bidder);
    if player.name == auction.seller {
        return Err("You cannot bid for your own item.");
    }
    if player.inventory.len() >= MOST_IN_ONE_PLACE {
        return Err("You could not carry it.");
    }
    // Small raises could keep the one auction going for hours.
    if gold <= auction.price() + auction.price() / 4 {
        return Err("A bid must beat the best by more than a quarter.");
    }
    let name = player.name.clone();
    let own_bid = auction.best.take_if(|(best, _)| *best == name);
    let owed = gold - own_bid.map_or(0, |(_, held)| held);
    let left = player.sheet.gold.checked_sub(owed);
    player.sheet.gold = left.ok_or("You do not have that much.")?;
    world.tell_everyone(format_args!(
        "Auction: {name} bids {gold} gold for {}.",
        auction.item.kind.name
    ));
    if let Some((beaten, refund)) = auction.best.replace((name, gold)) {
        give(world, &beaten, refund, None);
        let news = format!(
            "You were outbid for {}, and have your {refund} gold back.",
            auction.item.kind.name
        );
        world.note_by_name(&beaten, news);
    }
    saving::save_player(world, bidder);
    update(
        world,
        Some(Auction {
            calls: 0,
            ..auction
        }),
    );
    Ok(())
}

/// A delivery is not acknowledged: saving the step replaces its deadline, or cancels it.
pub(crate) fn step(world: &mut World, delivery: &Delivery) {
    let is_current = |auction: &Auction| auction.stamp().as_bytes() == delivery.payload();
    let Some(auction) = world.auction.clone().filter(is_current) else {
        return;
    };
    let (item, name) = (auction.item, auction.item.kind.name);
    if let Some(call) = CALLS.get(auction.calls as usize) {
        world.tell_everyone(format_args!("Auction: {name}, {call}."));
        return update(
            world,
            Some(Auction {
                calls: auction.calls + 1,
                ..auction
            }),
        );
    }
    if let Some((buyer, gold)) = auction.best {
        world.tell_everyone(format_args!(
            "Auction: {name}, sold to {buyer} for {gold} gold."
        ));
        give(world, &buyer, 0, Some(item));
        give(world, &auction.seller, gold, None);
        world.note_by_name(&buyer, format!("You bought {name} for {gold} gold."));
        let news = format!("You sold {name} to {buyer} for {gold} gold.");
        world.note_by_name(&auction.seller, news);
    } else {
        world.tell_everyone(format_args!("Auction: {name} goes unsold."));
        give(world, &auction.seller, 0, Some(item));
        let news = format!("Nobody bid for {name}, and you have it back.");
        world.note_by_name(&auction.seller, news);
    }
    update(world, None);
}

fn update(world: &mut World, auction: Option<Auction>) {
    world.auction = auction;
    saving::save_auction(world);
}

/// It reaches a player who has left, too.
fn give(world: &mut World, name: &Name, gold: u64, item: Option<Item>) {
    if let Some(who) = world.find_player(name) {
        world.player(who).sheet.gold += gold;
        if let Some(item) = item {
            world.bring_in(item, who.into());
        }
        saving::save_player(world, who);
    } else if let Some(record) = world.absent.get_mut(name) {
        record.sheet.gold += gold;
        record.items.extend(item);
        saving::save_absent(world, name);
    }
}
