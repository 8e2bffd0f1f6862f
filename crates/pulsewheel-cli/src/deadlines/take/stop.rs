//! A request to stop gives time to settle claims, but not for ever.

use std::time::Duration;
use std::{process, thread};

use anyhow::Result;

use crate::interrupt::Interrupt;
use crate::output;

/// How long a database that does not answer may hold up the exit.
const GRACE: Duration = Duration::from_secs(5);

pub(super) fn on_interrupt() -> Result<Interrupt> {
    let interrupt = Interrupt::catch()?;
    let watched = interrupt.clone();
    thread::spawn(move || {
        watched.wait();
        thread::sleep(GRACE);
        output::tell(
            "error: stopped while the store was not answering; any claims end with their lease",
        );
        process::exit(1);
    });
    Ok(interrupt)
}
