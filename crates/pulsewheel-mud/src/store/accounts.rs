//! Names and passwords. Hashing takes tens of milliseconds on purpose, so it has a thread of its own.

use std::collections::BTreeMap;
use std::sync::mpsc;

use anyhow::{Context, Result, ensure};
use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use pulsewheel_durable::rusqlite::OptionalExtension;
use tokio::sync::oneshot;

use super::database::{Database, Handle};
use crate::text::Name;

/// Every player's record is kept in memory.
const MOST_ACCOUNTS: u32 = 100_000;

/// It holds at most one job for each connection.
type Queue = mpsc::Sender<Box<dyn FnOnce(&Handle) + Send>>;

pub(crate) struct Accounts {
    queue: Queue,
    /// For each immortal, a code that only the operator sees. Otherwise the first stranger to type
    /// the name would have it, whenever it has no account.
    claims: BTreeMap<Name, String>,
}

pub(crate) enum Standing<'a> {
    Known,
    Free,
    /// Free to whoever has this code.
    Reserved(&'a str),
}

impl Accounts {
    pub(crate) fn open(database: &Database, immortals: &[Name]) -> Result<Accounts> {
        let (database, mut claims) = (database.0.clone(), BTreeMap::new());
        for name in immortals {
            let code = getrandom::u64()
                .ok()
                .context("the system gave no random number")?;
            claims.insert(name.clone(), format!("{code:016x}"));
        }
        let (queue, jobs): (Queue, _) = mpsc::channel();
        std::thread::Builder::new()
            .name("passwords".into())
            .spawn(move || jobs.into_iter().for_each(|job| job(&database)))?;
        Ok(Accounts { queue, claims })
    }

    /// The immortals who have no account, with their codes.
    pub(crate) fn unclaimed(&self, database: &Database) -> Result<Vec<(Name, String)>> {
        let mut unclaimed = Vec::new();
        for (name, code) in &self.claims {
            if password_hash(&database.0, name)?.is_none() {
                unclaimed.push((name.clone(), code.clone()));
            }
        }
        Ok(unclaimed)
    }

    pub(crate) async fn standing(&self, name: &Name) -> Result<Standing<'_>> {
        let wanted = name.clone();
        Ok(
            match (
                self.run(move |database| password_hash(database, &wanted))
                    .await?,
                self.claims.get(name),
            ) {
                (Some(_), _) => Standing::Known,
                (None, Some(code)) => Standing::Reserved(code),
                (None, None) => Standing::Free,
            },
        )
    }

    pub(crate) async fn verify(&self, name: Name, password: String) -> Result<bool> {
        self.run(move |database| is_right(database, &name, &password))
            .await
    }

    /// False if `old` is no longer the password, because another connection has just changed it.
    pub(crate) async fn change(&self, name: Name, old: String, new: String) -> Result<bool> {
        self.run(move |database| {
            let update = "UPDATE accounts SET password_hash = ?2 WHERE name = ?1";
            Ok(is_right(database, &name, &old)?
                && database.execute(update, (name.to_string(), hash(&new)?))? == 1)
        })
        .await
    }

    /// False if someone else has just taken the name.
    pub(crate) async fn create(&self, name: Name, password: String) -> Result<bool> {
        self.run(move |database| {
            let count = "SELECT count(*) FROM accounts";
            let count: u32 =
                database.read(|sql| Ok(sql.query_row(count, [], |row| row.get(0))?))?;
            ensure!(
                count < MOST_ACCOUNTS,
                "there are {MOST_ACCOUNTS} accounts already"
            );
            Ok(database.execute(
                "INSERT OR IGNORE INTO accounts VALUES (?1, ?2)",
                (name.to_string(), hash(&password)?),
            )? == 1)
        })
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Handle) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        _ = self.queue.send(Box::new(move |database| {
            if !reply.is_closed() {
                _ = reply.send(work(database));
            }
        }));
        answer.await?
    }
}

fn hash(password: &str) -> Result<String> {
    Ok(Argon2::default()
        .hash_password(password.as_bytes())?
        .to_string())
}

fn is_right(database: &Handle, name: &Name, password: &str) -> Result<bool> {
    let hash = password_hash(database, name)?.context("the account is gone")?;
    Ok(Argon2::default()
        .verify_password(password.as_bytes(), hash.as_str())
        .is_ok())
}

fn password_hash(database: &Handle, name: &Name) -> Result<Option<String>> {
    let select = "SELECT password_hash FROM accounts WHERE name = ?1";
    database.read(|sql| {
        Ok(sql
            .query_row(select, [name.as_str()], |row| row.get(0))
            .optional()?)
    })
}
