//! `pulsewheel deadlines`: an operator's way into a store of durable deadlines.
//!
//! `add` and `change` write one deadline, `list` reads them all, `take` delivers those that are due,
//! `tables` finds and upgrades the store's tables, and `show` turns deadlines into text.

mod add;
mod change;
mod list;
mod show;
mod tables;
mod take;
mod warnings;

use anyhow::{Context, Result, bail};
use pulsewheel_durable::Queue;

use change::confirm;

use crate::output;

// Not `Debug`, since the store's address may hold a password.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// sqlite:PATH, or a postgres:// URL
    #[arg(long, global = true, env = "PULSEWHEEL_STORE", hide_env_values = true)]
    store: Option<String>,
    /// The queue within the store
    #[arg(long, global = true, value_name = "NAME", default_value = "default")]
    queue: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Store a deadline or a repeat, in place of a one-shot with the same key
    Add(add::Args),
    /// Show the deadlines, in the order of their keys
    List(list::Args),
    /// Remove a deadline
    Cancel(Key),
    /// Hold a deadline back until it is resumed
    Pause(Key),
    /// Let a paused deadline run again
    Resume(Key),
    /// Run a repeat once now, and leave its schedule as it is
    Trigger(Key),
    /// Make a dead deadline due again
    #[command(group = clap::ArgGroup::new("which").required(true))]
    Retry {
        /// The deadline's key
        #[arg(group = "which")]
        key: Option<String>,
        /// Every dead deadline in the queue
        #[arg(long, group = "which")]
        all: bool,
    },
    /// Print each due deadline as a line of JSON, then acknowledge it
    #[command(
        after_help = "Warning: what this takes, a game on the same queue never gets. Give it a --queue of its own, and use `list` to look."
    )]
    Take(take::Args),
    /// Make the store's tables, or bring them up to date
    Upgrade,
}

#[derive(clap::Args)]
struct Key {
    /// The deadline's key
    key: String,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    warnings::tell();
    let queue = Queue::named(&args.queue)?;
    let address = args.store.as_deref().context(
        "no store was named; give --store sqlite:PATH or a postgres:// URL, or set PULSEWHEEL_STORE",
    )?;
    let existing = || match tables::open_if_present(address)? {
        Some(store) => Ok(store),
        None => bail!(tables::absence(address)),
    };
    // The address may be mistyped, or nothing may have been added yet.
    let warn_of_absence = || output::tell(&format!("warning: {}", tables::absence(address)));
    match &args.command {
        Command::Add(add) => {
            let repeat = add.repeat()?;
            add::run(&mut tables::open(address)?, &queue, add, repeat.as_ref())
        }
        Command::List(list) => match tables::open_read_only(address)? {
            Some(mut store) => list::run(&mut store, &queue, list),
            None => list::print_empty(list).map(|()| warn_of_absence()),
        },
        Command::Cancel(Key { key }) => {
            confirm("cancelled", key, queue.cancel(&mut existing()?, key)?)
        }
        Command::Pause(Key { key }) => confirm("paused", key, queue.pause(&mut existing()?, key)?),
        Command::Resume(Key { key }) => {
            confirm("resumed", key, queue.resume(&mut existing()?, key)?)
        }
        Command::Trigger(Key { key }) => {
            confirm("triggered", key, queue.trigger(&mut existing()?, key)?)
        }
        Command::Retry { key: Some(key), .. } => change::retry(&mut existing()?, &queue, key),
        Command::Retry { key: None, .. } => change::retry_all(&mut existing()?, &queue),
        Command::Take(take) => {
            let queue = queue.lease(take.lease)?;
            if take.follow {
                take::run(&mut tables::open(address)?, queue, take)
            } else if let Some(mut store) = tables::open_if_present(address)? {
                take::run(&mut store, queue, take)
            } else {
                warn_of_absence();
                Ok(())
            }
        }
        Command::Upgrade => tables::upgrade(address),
    }
}
