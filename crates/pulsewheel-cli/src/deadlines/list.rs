//! `list`: prints a queue a page at a time, so that memory does not grow with its length.

use anyhow::Result;
use pulsewheel_durable::{Queue, Store};

use super::show;
use crate::output;

/// With the largest payloads, a page is 16 MiB.
const PAGE: usize = 256;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print a JSON array instead of the table
    #[arg(long)]
    json: bool,
    /// Only those that have failed too often
    #[arg(long)]
    dead: bool,
}

pub(super) fn run(store: &mut Store, queue: &Queue, args: &Args) -> Result<()> {
    let read_page = if args.dead {
        Queue::list_dead
    } else {
        Queue::list
    };
    // No key is empty, so this is empty only until the first row.
    let mut last_key = String::new();
    loop {
        let page = read_page(queue, store, &last_key, PAGE)?;
        let is_last_page = page.len() < PAGE;
        for entry in page {
            let shown = match (args.json, last_key.is_empty()) {
                (true, true) => format!("[\n{}", show::entry_json(&entry)?),
                (true, false) => format!(",\n{}", show::entry_json(&entry)?),
                (false, true) => show::heading() + &show::row(&entry),
                (false, false) => show::row(&entry),
            };
            if !output::print_part(&shown)? {
                return Ok(());
            }
            last_key = entry.key;
        }
        if is_last_page {
            break;
        }
    }
    match (args.json, last_key.is_empty()) {
        (_, true) => print_empty(args),
        (true, false) => output::print("\n]\n"),
        (false, false) => Ok(()),
    }
}

pub(super) fn print_empty(args: &Args) -> Result<()> {
    output::print(match (args.json, args.dead) {
        (true, _) => "[]\n",
        (false, true) => "no dead deadlines\n",
        (false, false) => "no deadlines\n",
    })
}
