//! Work that must not happen inside a pulse: reloads, and then snapshots.

use std::sync::{Arc, Mutex, MutexGuard};
use std::{fmt, mem};

use super::{Context, Error};
use crate::Host;
use crate::panics::lock;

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

type Requests<H> = Vec<(Purpose, Once<H>)>;

pub(super) struct Between<H: Host> {
    requests: Requests<H>,
    pub(super) remote: Remote<H>,
}

impl<H: Host> Between<H> {
    pub(super) fn new() -> Self {
        Between {
            requests: Vec::new(),
            remote: Remote(Arc::new(Mutex::new(Some(Vec::new())))),
        }
    }

    pub(super) fn push(&mut self, purpose: Purpose, call: Once<H>) {
        self.requests.push((purpose, call));
    }

    /// What has been asked for so far, in the order to do it. What that asks for in turn waits.
    pub(super) fn take(&mut self) -> Requests<H> {
        if let Some(inbox) = self.remote.inbox().as_mut() {
            self.requests.append(inbox);
        }
        self.requests.sort_by_key(|&(purpose, _)| purpose);
        mem::take(&mut self.requests)
    }

    /// Turns other threads away from now on, and keeps what they have asked for.
    pub(super) fn close(&mut self) {
        self.requests
            .extend(self.remote.inbox().take().unwrap_or_default());
    }
}

impl<H: Host> Drop for Between<H> {
    fn drop(&mut self) {
        self.close();
    }
}

/// Asks for reloads and snapshots from another thread. At most 256 can be waiting.
pub struct Remote<H: Host>(Arc<Mutex<Option<Requests<H>>>>);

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
        match self.inbox().as_mut() {
            None => Err(Error::Closed),
            Some(inbox) if inbox.len() == MOST_REMOTE_REQUESTS => Err(Error::Full),
            Some(inbox) => {
                inbox.push((purpose, call));
                Ok(())
            }
        }
    }

    fn inbox(&self) -> MutexGuard<'_, Option<Requests<H>>> {
        lock(&self.0)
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
