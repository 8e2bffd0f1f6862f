//! Work that must not happen inside a pulse: reloads, and then snapshots.

use std::fmt;

use crossbeam_channel::{Receiver, Sender, TrySendError};

use super::{Context, Error};
use crate::Host;

/// Far more than any operator or file watcher asks for in one pulse.
const MOST_REMOTE_REQUESTS: usize = 256;

pub(super) type Once<H> = Box<dyn FnOnce(&mut H, &mut Context<H>) + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    Reload,
    Snapshot,
}

impl Purpose {
    pub(super) fn name(self) -> &'static str {
        match self {
            Purpose::Reload => "reload",
            Purpose::Snapshot => "snapshot",
        }
    }
}

pub(super) struct Between<H: Host> {
    requests: Vec<(Purpose, Once<H>)>,
    inbox: Receiver<(Purpose, Once<H>)>,
    pub(super) remote: Remote<H>,
}

impl<H: Host> Between<H> {
    pub(super) fn new() -> Self {
        let (sender, inbox) = crossbeam_channel::bounded(MOST_REMOTE_REQUESTS);
        Between {
            requests: Vec::new(),
            inbox,
            remote: Remote(sender),
        }
    }

    pub(super) fn push(&mut self, purpose: Purpose, call: Once<H>) {
        self.requests.push((purpose, call));
    }

    /// What has been asked for so far, in the order to do it. What that asks for in turn waits.
    pub(super) fn take(&mut self) -> Vec<(Purpose, Once<H>)> {
        self.requests
            .extend(self.inbox.try_iter().take(self.inbox.len()));
        self.requests.sort_by_key(|&(purpose, _)| purpose);
        std::mem::take(&mut self.requests)
    }
}

/// Asks for reloads and snapshots from another thread. At most 256 can be waiting.
pub struct Remote<H: Host>(Sender<(Purpose, Once<H>)>);

impl<H: Host> Remote<H> {
    /// As [`Context::request_reload`].
    pub fn request_reload(
        &self,
        reload: impl FnOnce(&mut H, &mut Context<H>) + Send + 'static,
    ) -> Result<(), Error> {
        self.send(Purpose::Reload, Box::new(reload))
    }

    /// As [`Context::request_snapshot`].
    pub fn request_snapshot(
        &self,
        save: impl FnOnce(&mut H, &mut Context<H>) + Send + 'static,
    ) -> Result<(), Error> {
        self.send(Purpose::Snapshot, Box::new(save))
    }

    fn send(&self, purpose: Purpose, call: Once<H>) -> Result<(), Error> {
        self.0
            .try_send((purpose, call))
            .map_err(|error| match error {
                TrySendError::Full(_) => Error::Busy,
                TrySendError::Disconnected(_) => Error::Gone,
            })
    }
}

impl<H: Host> Clone for Remote<H> {
    fn clone(&self) -> Self {
        Remote(self.0.clone())
    }
}

impl<H: Host> fmt::Debug for Remote<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remote").finish_non_exhaustive()
    }
}
