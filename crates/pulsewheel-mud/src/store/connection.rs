//! The one connection that writes to `game.db`. It is the deadlines' store too, so that the game and
//! its deadlines can share a transaction.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use pulsewheel::mailbox::Sender;
use pulsewheel_durable::rusqlite::config::DbConfig;
use pulsewheel_durable::rusqlite::{self, Transaction, TransactionBehavior};
use pulsewheel_durable::{Error, Queue, Store, Worker};

use super::watch::Stamp;
use crate::world::Event;

/// After a crash, a step of the auction that had been claimed waits this long.
const LEASE: Duration = Duration::from_secs(3);
/// How long to wait for another program's lock.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

pub(super) enum Connection {
    /// Until the game has a mailbox.
    Direct(Store),
    Delivering(Worker),
}

/// What can be learnt about other programs' writes without reading any table.
pub(super) struct Activity {
    /// It changes when another connection commits.
    pub(super) version: i64,
    /// The log's file is at least this long, unless it has been cut.
    pub(super) log_length: u64,
}

pub(super) fn open_store(path: &Path) -> Result<Store> {
    let path = path.to_str().context("its name is not UTF-8")?;
    Ok(Store::open(&format!("sqlite:{path}"))?)
}

pub(super) fn stamp_of(sql: &rusqlite::Connection) -> rusqlite::Result<Stamp> {
    sql.pragma_query_value(None, "application_id", |row| row.get(0))
}

impl Connection {
    pub(super) fn new(mut store: Store, mailbox: Option<&Sender<Event>>) -> Result<Connection> {
        // Only a checkpoint writes to `game.db` itself, and none may run before a look at the file.
        let sql = store.sqlite()?;
        sql.pragma_update(None, "wal_autocheckpoint", 0)?;
        sql.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let Some(mailbox) = mailbox.cloned() else {
            return Ok(Connection::Direct(store));
        };
        let queue = Queue::default().lease(LEASE)?;
        queue.retry_all(&mut store)?;
        let worker = Worker::spawn(store, queue, mailbox, Event::Auction)?;
        Ok(Connection::Delivering(worker))
    }

    /// It takes the file from one stamp to the next, and refuses a file that has another.
    pub(super) fn commit<T: Send + 'static>(
        &mut self,
        [last, next]: [Stamp; 2],
        work: impl FnOnce(&mut Transaction<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.run(move |sql| {
            let mut transaction = sql.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if stamp_of(&transaction)? != last {
                return Err(Error::Invalid("game.db is not as it was last saved".into()));
            }
            transaction.pragma_update(None, "application_id", next)?;
            let answer = work(&mut transaction)?;
            transaction.commit()?;
            Ok(answer)
        })
    }

    /// Moves the log into `game.db`. False if another program's reading held some of it back.
    pub(super) fn checkpoint(&mut self, patience: Duration) -> Result<bool, Error> {
        self.run(move |sql| {
            sql.busy_timeout(patience)?;
            let is_blocked = sql.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
            sql.busy_timeout(PATIENCE)?;
            Ok(is_blocked.map(|is_blocked: bool| !is_blocked)?)
        })
    }

    pub(super) fn activity(&mut self) -> Result<Activity, Error> {
        self.run(|sql| {
            let number = |pragma| sql.pragma_query_value(None, pragma, |row| row.get::<_, i64>(0));
            let pages: i64 = sql.query_row("PRAGMA wal_checkpoint(NOOP)", [], |row| row.get(1))?;
            Ok(Activity {
                version: number("data_version")?,
                log_length: (pages * number("page_size")?).try_into().unwrap_or(0),
            })
        })
    }

    pub(super) fn forget_cached_pages(&mut self) -> Result<(), Error> {
        self.run(|sql| Ok(sql.execute_batch("PRAGMA shrink_memory")?))
    }

    fn run<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut rusqlite::Connection) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        match self {
            Connection::Direct(store) => work(store.sqlite()?),
            Connection::Delivering(worker) => worker.run(|_, store| work(store.sqlite()?)).wait(),
        }
    }
}
