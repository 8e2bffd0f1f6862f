//! `pulsewheel deadlines`: an operator's way into a store of durable deadlines.
//!
//! `change` writes one deadline, `list` reads them all, `take` delivers those that are due, and
//! `show` turns them into text.

mod change;
mod list;
mod show;
mod stop;
mod take;

use anyhow::{Context, Result};
use pulsewheel_durable::{Queue, Store};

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
    /// Store a deadline, in place of any with the same key
    Add(change::Add),
    /// Show the deadlines, in the order of their keys
    List(list::Args),
    /// Remove a deadline
    Cancel {
        /// The deadline's key
        key: String,
    },
    /// Make a dead deadline due again
    Retry {
        /// The deadline's key
        key: String,
    },
    /// Print each due deadline as a line of JSON, then acknowledge it
    Take(take::Args),
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let queue = Queue::named(&args.queue)?;
    let address = args.store.as_deref().context(
        "no store was named; give --store sqlite:PATH or a postgres:// URL, or set PULSEWHEEL_STORE",
    )?;
    let store = &mut Store::open(address).context("cannot open the store")?;
    match &args.command {
        Command::Add(add) => change::add(store, &queue, add),
        Command::List(list) => list::run(store, &queue, list),
        Command::Cancel { key } => change::cancel(store, &queue, key),
        Command::Retry { key } => change::retry(store, &queue, key),
        Command::Take(take) => take::run(store, queue, take),
    }
}
