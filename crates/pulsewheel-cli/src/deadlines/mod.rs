//! `pulsewheel deadlines`: an operator's way into a store of durable deadlines.
//!
//! `change` writes one deadline, `list` reads them all, `take` delivers those that are due, and
//! `show` turns them into text.

mod change;
mod list;
mod show;
mod stop;
mod take;

use anyhow::{Context, Result, bail};
use pulsewheel_durable::{Queue, Store};

use crate::{output, password};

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
    /// Store a deadline, in place of a one-shot with the same key
    Add(change::Add),
    /// Show the deadlines, in the order of their keys
    List(list::Args),
    /// Remove a deadline
    Cancel {
        /// The deadline's key
        key: String,
    },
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
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let queue = Queue::named(&args.queue)?;
    let address = args.store.as_deref().context(
        "no store was named; give --store sqlite:PATH or a postgres:// URL, or set PULSEWHEEL_STORE",
    )?;
    let may_create = match &args.command {
        Command::Add(_) => true,
        Command::Take(take) => take.follow,
        _ => false,
    };
    let store = if may_create {
        Store::open(address).map(Some)
    } else {
        Store::open_existing(address)
    };
    let Some(store) = &mut store.context("cannot open the store")? else {
        return without_a_file(address, queue, &args.command);
    };
    match &args.command {
        Command::Add(add) => change::add(store, &queue, add),
        Command::List(list) => list::run(store, &queue, list),
        Command::Cancel { key } => change::cancel(store, &queue, key),
        Command::Retry { key: Some(key), .. } => change::retry(store, &queue, key),
        Command::Retry { key: None, .. } => change::retry_all(store, &queue),
        Command::Take(take) => take::run(store, queue, take),
    }
}

/// The path may be mistyped, or nothing may have been added yet.
fn without_a_file(address: &str, queue: Queue, command: &Command) -> Result<()> {
    let address = show::quoted(password::hide(address).as_bytes());
    let absence = format!("the file of the store {address} does not exist");
    match command {
        Command::List(list) => list::print_empty(list)?,
        Command::Take(take) => drop(queue.lease(take.lease)?),
        _ => bail!(absence),
    }
    output::tell(&format!("warning: {absence}"));
    Ok(())
}
