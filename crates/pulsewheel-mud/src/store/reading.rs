//! Reading the whole game at start-up.

use anyhow::{Context, Result};
use pulsewheel_durable::rusqlite::{Connection, Row};

use crate::text::Name;
use crate::world::content::ItemKind;
use crate::world::records::{PlayerRecord, Saved};
use crate::world::{Auction, Item, RoomAddress};

pub(super) fn read(sql: &Connection) -> Result<Saved> {
    let (mut saved, mut for_sale) = (Saved::default(), None);
    each_row(sql, "players", |row| {
        let record = player(row)?;
        saved.players.insert(record.name.clone(), record);
        Ok(())
    })?;
    each_row(sql, "items", |row| {
        let item = item(row)?;
        saved.last_serial = saved.last_serial.max(item.serial);
        match row.get_ref("place")?.as_str()? {
            "player" => {
                let holder = saved.players.get_mut(&name(row, "holder")?);
                holder.context("its holder is missing")?.items.push(item);
            }
            "room" => saved
                .rooms
                .entry(address(row, "holder")?)
                .or_default()
                .items
                .push(item),
            _ => for_sale = Some(item),
        }
        Ok(())
    })?;
    each_row(sql, "spirits", |row| {
        let room = saved.rooms.entry(address(row, "area")?).or_default();
        room.spirits.push(row.get("hours")?);
        Ok(())
    })?;
    each_row(sql, "auction", |row| {
        let (bidder, bid): (Option<String>, i64) = (row.get("bidder")?, row.get("bid")?);
        saved.auction = Some(Auction {
            item: for_sale.context("its item is missing")?,
            seller: name(row, "seller")?,
            best: bidder
                .map(Name::try_from)
                .transpose()?
                .zip(bid.try_into().ok()),
            calls: row.get("calls")?,
        });
        Ok(())
    })?;
    each_row(sql, "clock", |row| {
        saved.clock = Some(json(row, "saved")?);
        Ok(())
    })?;
    each_row(sql, "scripts", |row| {
        saved.scripts.push((row.get("name")?, row.get("saved")?));
        Ok(())
    })?;
    Ok(saved)
}

fn each_row(
    sql: &Connection,
    table: &str,
    mut take: impl FnMut(&Row<'_>) -> Result<()>,
) -> Result<()> {
    let mut statement = sql.prepare(&format!("SELECT rowid, * FROM {table} ORDER BY rowid"))?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let number: i64 = row.get(0)?;
        take(row).with_context(|| format!("in row {number} of `{table}`"))?;
    }
    Ok(())
}

fn player(row: &Row<'_>) -> Result<PlayerRecord> {
    Ok(PlayerRecord {
        name: name(row, "name")?,
        room: address(row, "area")?,
        vitals: json(row, "vitals")?,
        sheet: json(row, "sheet")?,
        items: Vec::new(),
        timers: row.get("timers")?,
    })
}

fn item(row: &Row<'_>) -> Result<Item> {
    let kind = row.get_ref("kind")?.as_str()?;
    Ok(Item {
        serial: row.get("serial")?,
        kind: ItemKind::named(kind)
            .with_context(|| format!("there is no such item as {kind:?}"))?,
        life: row.get("life")?,
        glows_for: row.get("glow")?,
    })
}

fn address(row: &Row<'_>, area_column: &str) -> Result<RoomAddress> {
    Ok(RoomAddress {
        area: row.get(area_column)?,
        number: row.get("room")?,
    })
}

fn name(row: &Row<'_>, column: &str) -> Result<Name> {
    Ok(row.get_ref(column)?.as_str()?.parse()?)
}

fn json<T: serde::de::DeserializeOwned>(row: &Row<'_>, column: &str) -> Result<T> {
    Ok(serde_json::from_str(row.get_ref(column)?.as_str()?)?)
}
