//! Work that must not happen inside a pulse: reloads, and then snapshots.

use std::sync::{Arc, Mutex, MutexGuard};
use std::{fmt, mem};

use super::{Context, Error};
use crate::Host;
use crate::deck::{self, Entry, NO_TAPE, TapeId};
use crate::panics::lock;

/// Far more than any operator or file watcher asks for in one pulse.
const MOST_REMOTE_REQUESTS: usize = 256;

pub(super) type Once<H> = Box<dyn FnOnce(&mut H, &mut Context<H>) + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    Reload,
    Snapshot,
    /// Another thread's, while there is a tape.
    SnapshotOffTape,
}

impl Purpose {
    pub(super) fn name(self) -> &'static str {
        match self {
            Purpose::Reload => "reload",
            Purpose::Snapshot | Purpose::SnapshotOffTape => "snapshot",
        }
    }
}

type Requests<H> = Vec<(Purpose, Once<H>)>;
/// Each with the tape that its sender was on.
type RemoteRequests<H> = Vec<(Purpose, Once<H>, TapeId)>;

pub(super) struct Between<H: Host> {
    requests: Requests<H>,
    pub(super) remote: Remote<H>,
    /// Those that have left the remote's inbox, and are not yet among the requests.
    received: RemoteRequests<H>,
}

impl<H: Host> Between<H> {
    pub(super) fn new() -> Self {
        Between {
            requests: Vec::new(),
            remote: Remote(Arc::new(Mutex::new(Some(Vec::new())))),
            received: Vec::new(),
        }
    }

    pub(super) fn push(&mut self, purpose: Purpose, call: Once<H>) {
        self.requests.push((purpose, call));
    }

    /// Turns other threads away from now on, and keeps what they have asked for.
    pub(super) fn close(&mut self) {
        (self.received).extend(self.remote.inbox().take().unwrap_or_default());
    }

    /// How many of the game's own are waiting.
    #[cfg(feature = "serde")]
    pub(super) fn len(&self) -> usize {
        self.requests.len()
    }

    /// What has been asked for so far, in the order to do it. What that asks for in turn waits.
    pub(super) fn take(&mut self) -> Requests<H> {
        if let Some(inbox) = self.remote.inbox().as_mut() {
            self.received.append(inbox);
        }
        let tape = deck::current();
        self.accept(usize::MAX, |_, sender| tape == NO_TAPE || sender == tape);
        if tape != NO_TAPE {
            self.accept_on_tape();
        }
        self.requests.sort_by_key(|&(purpose, _)| purpose);
        mem::take(&mut self.requests)
    }

    /// Returns how many there were.
    fn accept(&mut self, most: usize, is_wanted: impl Fn(Purpose, TapeId) -> bool) -> usize {
        let before = self.requests.len();
        let wanted = (self.received).extract_if(.., |it| is_wanted(it.0, it.2));
        (self.requests).extend(wanted.take(most).map(|(purpose, call, _)| (purpose, call)));
        self.requests.len() - before
    }

    /// A tape cannot hold other threads' closures. It leaves their snapshots out, and says when
    /// their reloads ran, so that a replay can run the host's stand-ins then.
    fn accept_on_tape(&mut self) {
        let is_reload = |purpose, _| purpose == Purpose::Reload;
        deck::with(|deck| {
            if !deck.is_replaying {
                if let reloads @ 1.. = self.accept(usize::MAX, is_reload) {
                    deck.write(Entry::RemoteReloads(reloads as u64));
                }
            } else if let Some(Entry::RemoteReloads(reloads)) =
                deck.read_if(|entry| matches!(entry, Entry::RemoteReloads(_)))
                && (self.accept(reloads as usize, is_reload) as u64) < reloads
            {
                deck.fail("lacks a reload that another thread asked for on the tape; ask for it through `remote()` before playing that far".into());
            }
        });
        let first = self.requests.len();
        self.accept(usize::MAX, |purpose, _| purpose == Purpose::Snapshot);
        (self.requests[first..].iter_mut()).for_each(|it| it.0 = Purpose::SnapshotOffTape);
    }
}

impl<H: Host> Drop for Between<H> {
    fn drop(&mut self) {
        self.close();
    }
}

/// Asks for reloads and snapshots from another thread. At most 256 can be waiting.
pub struct Remote<H: Host>(Arc<Mutex<Option<RemoteRequests<H>>>>);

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
                inbox.push((purpose, call, deck::current()));
                Ok(())
            }
        }
    }

    fn inbox(&self) -> MutexGuard<'_, Option<RemoteRequests<H>>> {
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
