//! All that runs on the game thread. It meets the console's thread only in two bounded channels,
//! and never waits on either.

mod publisher;
mod requests;
mod subject;
mod update;

use std::sync::{Arc, OnceLock};

use pulsewheel::pulse::pacing::Control;
use tokio::sync::mpsc;

pub(crate) use publisher::Publisher;
pub(crate) use requests::{Request, Search};
pub(crate) use subject::{InLoop, WithJobs};
pub(crate) use update::{Counts, LoopTables, Pass, Tables, Update};

use crate::ConsoleConfig;

/// Enough for a second at the highest rate. Past it, pulses go unshown.
const MOST_UPDATES: usize = 1_024;
const MOST_REQUESTS: usize = 64;

/// The console thread's ends of the channels.
pub(crate) struct Link {
    pub(crate) updates: mpsc::Receiver<Update>,
    pub(crate) requests: mpsc::Sender<Request>,
    pub(crate) control: Arc<OnceLock<Control>>,
}

pub(crate) fn connect(config: &ConsoleConfig) -> (Publisher, Link) {
    let (outbox, updates) = mpsc::channel(MOST_UPDATES);
    let (requests, inbox) = mpsc::channel(MOST_REQUESTS);
    let control = Arc::new(
        config
            .control
            .clone()
            .map_or_else(OnceLock::new, OnceLock::from),
    );
    let publisher = Publisher::new(config, outbox, inbox, Arc::clone(&control));
    let link = Link {
        updates,
        requests,
        control,
    };
    (publisher, link)
}
