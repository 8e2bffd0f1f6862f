//! Turning a batch of changes into rows.

use std::sync::Arc;

use pulsewheel_durable::rusqlite::Transaction;
use pulsewheel_durable::{Deadline, Error, IfExists, Queue};

use crate::world::records::{Change, PlayerRecord, RoomRecord};
use crate::world::{Auction, Batch, Item, RoomAddress};

const AUCTION: &str = "auction";

/// As they were made, so that an item ends up with its latest holder.
pub(super) fn in_order(mut batch: Batch) -> Arc<[Arc<Change>]> {
    batch.sort_by_key(|&(number, _)| number);
    batch.into_iter().map(|(_, change)| change).collect()
}

pub(super) fn write(sql: &mut Transaction<'_>, changes: &[Arc<Change>]) -> Result<(), Error> {
    let queue = Queue::default();
    for change in changes {
        match &**change {
            Change::Player(record) => player(sql, record)?,
            Change::Room(address, record) => room(sql, address, record)?,
            Change::Auction(None, _) => {
                auction(sql, None)?;
                queue.cancel(sql, AUCTION)?;
            }
            Change::Auction(Some(open), next_step) => {
                auction(sql, Some(open))?;
                let deadline = Deadline::after(AUCTION, *next_step).payload(open.stamp());
                queue.put(sql, &deadline, IfExists::Replace)?;
            }
            Change::Clock(saved) => {
                sql.execute(
                    "REPLACE INTO clock (rowid, saved) VALUES (1, ?1)",
                    [json(saved)],
                )?;
            }
            Change::Script(name, saved) => {
                sql.execute("REPLACE INTO scripts VALUES (?1, ?2)", (name, saved))?;
            }
        }
    }
    Ok(())
}

fn player(sql: &Transaction<'_>, record: &PlayerRecord) -> Result<(), Error> {
    let (name, room) = (record.name.as_str(), &record.room);
    let values = (
        name,
        &room.area,
        room.number,
        json(&record.vitals),
        json(&record.sheet),
        &record.timers,
    );
    sql.prepare_cached("REPLACE INTO players VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?
        .execute(values)?;
    items(sql, ("player", name, 0), &record.items)
}

fn room(sql: &Transaction<'_>, at: &RoomAddress, record: &RoomRecord) -> Result<(), Error> {
    sql.prepare_cached("DELETE FROM spirits WHERE area = ?1 AND room = ?2")?
        .execute((&at.area, at.number))?;
    for hours in &record.spirits {
        sql.prepare_cached("INSERT INTO spirits VALUES (?1, ?2, ?3)")?
            .execute((&at.area, at.number, hours))?;
    }
    items(sql, ("room", &at.area, at.number), &record.items)
}

fn auction(sql: &Transaction<'_>, auction: Option<&Auction>) -> Result<(), Error> {
    sql.execute("DELETE FROM auction", [])?;
    if let Some(auction) = auction {
        let bidder = auction.best.as_ref().map(|(name, _)| name.as_str());
        let values = (
            auction.seller.as_str(),
            bidder,
            auction.price() as i64,
            auction.calls,
        );
        sql.execute("INSERT INTO auction VALUES (?1, ?2, ?3, ?4)", values)?;
    }
    items(
        sql,
        ("auction", "", 0),
        auction.map(|auction| auction.item).as_slice(),
    )
}

/// An item that was last saved somewhere else is taken from there.
fn items(sql: &Transaction<'_>, whose: (&str, &str, u32), items: &[Item]) -> Result<(), Error> {
    sql.prepare_cached("DELETE FROM items WHERE place = ?1 AND holder = ?2 AND room = ?3")?
        .execute(whose)?;
    let mut insert =
        sql.prepare_cached("REPLACE INTO items VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)")?;
    for item in items {
        insert.execute((
            item.serial,
            item.kind.name,
            item.life,
            item.glows_for,
            whose.0,
            whose.1,
            whose.2,
        ))?;
    }
    Ok(())
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("records are plain numbers")
}
