//! Opening a store, with or without making its tables, and `upgrade`.

use std::path::Path;

use anyhow::{Context, Result};
use pulsewheel_durable::{Error, Store};

use super::show;
use crate::output;

const CANNOT_OPEN: &str = "cannot open the store";

pub(super) fn open(address: &str) -> Result<Store> {
    Store::open(address).context(CANNOT_OPEN)
}

pub(super) fn open_read_only(address: &str) -> Result<Option<Store>> {
    Store::open_read_only(address).context(CANNOT_OPEN)
}

/// Opens it for writing, but leaves alone a database that has none of our tables.
pub(super) fn open_if_present(address: &str) -> Result<Option<Store>> {
    let is_present = open_read_only(address)?.is_some();
    is_present.then(|| open(address)).transpose()
}

/// Says why a store was not found.
pub(super) fn absence(address: &str) -> String {
    let store = show::typed(address);
    match sqlite_file(address) {
        Some(file) if file.exists() => format!("the store {store} has no tables of deadlines"),
        Some(_) => format!("the file of the store {store} does not exist"),
        // First, as all that follows `password=` in a message is hidden.
        None => format!("there are no tables of deadlines on the search_path of the store {store}"),
    }
}

fn sqlite_file(address: &str) -> Option<&Path> {
    let (scheme, rest) = address.trim().split_once(':')?;
    let path = rest.strip_prefix("//").unwrap_or(rest);
    let path = path.strip_suffix("?mode=rwc").unwrap_or(path);
    scheme
        .eq_ignore_ascii_case("sqlite")
        .then(|| Path::new(path))
}

pub(super) fn upgrade(address: &str) -> Result<()> {
    let before = open_read_only(address)?.map(version).transpose()?;
    let after = version(open(address)?)?;
    output::print(&match before {
        None => format!("made the tables, at version {after}\n"),
        Some(before) if before == after => format!("the tables are current, at version {after}\n"),
        Some(before) => format!("upgraded the tables from version {before} to {after}\n"),
    })
}

fn version(mut store: Store) -> Result<i64, Error> {
    const QUERY: &str = "SELECT CAST(version AS bigint) FROM pulsewheel_schema";
    if let Ok(sqlite) = store.sqlite() {
        return Ok(sqlite.query_row(QUERY, (), |row| row.get(0))?);
    }
    // In a transaction, so that a pooler keeps the statement on one server connection.
    let mut transaction = store.postgres()?.transaction()?;
    Ok(transaction.query_one(QUERY, &[])?.try_get(0)?)
}
