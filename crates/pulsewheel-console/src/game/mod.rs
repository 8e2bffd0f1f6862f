//! All that runs on the game thread. It meets the console's thread only in two bounded channels,
//! and never waits on either.

mod crowd;
mod outbox;
mod publisher;
mod requests;
mod subject;
mod update;

use std::sync::{Arc, OnceLock};

use pulsewheel::Rate;
use pulsewheel::pulse::pacing::Control;
use tokio::sync::mpsc;

pub(crate) use crowd::Crowd;
pub(crate) use outbox::Updates;
pub(crate) use publisher::Publisher;
pub(crate) use requests::{Request, Search};
pub use subject::HostLoop;
pub(crate) use subject::{InLoop, WithJobs};
pub(crate) use update::{Counts, LoopTables, Pass, Tables, Update};

use crate::ConsoleConfig;
use outbox::Outbox;

const MOST_REQUESTS: usize = 64;

/// The part of the config that concerns each loop.
pub(crate) struct Settings {
    pub(crate) analytics: bool,
    pub(crate) rate: Rate,
    pub(crate) control: Option<Control>,
    pub(crate) keeps_spikes: bool,
}

impl Settings {
    pub(crate) fn of(config: &ConsoleConfig) -> Settings {
        Settings {
            analytics: config.analytics,
            rate: config.rate,
            control: config.control.clone(),
            keeps_spikes: config.captures.is_some(),
        }
    }
}

/// The console thread's ends of the channels.
pub(crate) struct Link {
    pub(crate) updates: Updates,
    pub(crate) requests: mpsc::Sender<Request>,
    pub(crate) control: Arc<OnceLock<Control>>,
}

pub(crate) fn connect(settings: &Settings, crowd: Option<Arc<Crowd>>) -> (Publisher, Link) {
    let (outbox, updates) = Outbox::new(crowd);
    let (requests, inbox) = mpsc::channel(MOST_REQUESTS);
    let control = settings.control.clone();
    let control = Arc::new(control.map_or_else(OnceLock::new, OnceLock::from));
    let publisher = Publisher::new(settings, outbox, inbox, Arc::clone(&control));
    let link = Link {
        updates,
        requests,
        control,
    };
    (publisher, link)
}
