//! `cancel`, `retry`, `pause`, `resume` and `trigger`. Each confirms its change only once that is durable.

use anyhow::{Result, bail};
use pulsewheel_durable::{Queue, Store};

use super::show;
use crate::output;

pub(super) fn retry(store: &mut Store, queue: &Queue, key: &str) -> Result<()> {
    let was_dead = queue.retry(store, key)?;
    if !was_dead && let Some(entry) = queue.get(store, key)? {
        bail!(
            "{} is {}; only a dead deadline can be retried",
            show::typed(key),
            show::state(entry.state)
        );
    }
    confirm("retried", key, was_dead)
}

pub(super) fn retry_all(store: &mut Store, queue: &Queue) -> Result<()> {
    output::print(&format!("retried {}\n", queue.retry_all(store)?))
}

pub(super) fn confirm(done: &str, key: &str, was_found: bool) -> Result<()> {
    let key = show::typed(key);
    if !was_found {
        bail!("there is no deadline {key} in this queue");
    }
    output::print(&format!("{done} {key}\n"))
}
