//! What the game's thread and the worker's both see. Its lock is never held across a call to the
//! database or to the game.

use std::fmt::Display;
use std::mem;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pulsewheel::__panics::{Panic, PanicLog, Source};
use pulsewheel::{Clock, SystemClock};

use super::claims::{Claims, Target};
use crate::Delivery;

/// Longer than the stores' own time-outs, which give better reasons.
const STUCK: Duration = Duration::from_secs(15);

/// How a [`Worker`](super::Worker) is getting on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Why the database cannot be used, while it cannot: it is away or locked, a call has taken over
    /// 15 s, or the worker's thread has died. New requests then fail at once.
    ///
    /// It also says if the [mailbox has closed](Self::mailbox_closed), which refuses no request.
    pub outage: Option<String>,
    /// Deliveries that are claimed and not yet settled. At 1,024, no more are claimed.
    pub held: usize,
    /// Deliveries sent to the mailbox.
    pub delivered: u64,
    /// Calls of [`acknowledge`](super::Worker::acknowledge) that are durable.
    pub acknowledged: u64,
    /// Those that were [stale](crate::Error::Stale).
    pub stale: u64,
    /// Requests that ended in an error.
    pub failed_requests: u64,
    /// Whether its mailbox has been closed or dropped. It then delivers nothing more, though it still
    /// serves requests. It gives back its claims, those that the game has received after 5 s. Spawn
    /// another with a live sender.
    pub mailbox_closed: bool,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) status: Status,
    pub(super) claims: Claims,
    /// Deliveries that are yet to be failed, and why.
    pub(super) failures: Vec<(Delivery, String)>,
    pub(super) has_died: bool,
    busy_since: Option<Instant>,
    panics: PanicLog,
    clock: SystemClock,
}

impl State {
    /// Why requests are refused, if they are.
    pub(super) fn store_outage(&self) -> Option<String> {
        self.status.outage.clone().or_else(|| {
            let time = self.busy_since?.elapsed();
            let seconds = time.as_secs();
            (time > STUCK).then(|| format!("a call to the store has been stuck for {seconds} s"))
        })
    }
}

#[derive(Clone, Default)]
pub(super) struct Shared(Arc<Mutex<State>>);

impl Shared {
    pub(super) fn edit<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(super) fn status(&self) -> Status {
        self.edit(|state| {
            let closure = "the worker's mailbox is closed, so it delivers nothing";
            let closure = || state.status.mailbox_closed.then(|| closure.into());
            Status {
                outage: state.store_outage().or_else(closure),
                held: state.claims.count(),
                ..state.status.clone()
            }
        })
    }

    pub(super) fn fail_later(&self, delivery: Option<Delivery>, reason: impl Display) {
        if let Some(delivery) = delivery {
            let failure = (delivery, reason.to_string());
            self.edit(|state| state.failures.push(failure));
        }
    }

    /// Only the worker's thread calls this, so it can take the log out of the lock while it writes.
    pub(super) fn log_panic(&self, name: &str, panic: &Panic) {
        let (mut log, now) = self.edit(|state| (mem::take(&mut state.panics), state.clock.now()));
        log.note(Source::Worker, name, panic, None, now);
        self.edit(|state| state.panics = log);
    }

    /// The thread counts as being in one call until this is dropped.
    pub(super) fn busy(&self) -> Busy {
        self.edit(|state| state.busy_since = Some(Instant::now()));
        Busy(self.clone())
    }

    /// Every delivery of `target` is stale, also one that is claimed before this is dropped.
    pub(super) fn overrule(&self, target: Target) -> Overruling {
        self.edit(|state| state.claims.begin_overruling(&target));
        Overruling(self.clone(), target)
    }
}

pub(super) struct Busy(Shared);

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.edit(|state| state.busy_since = None);
    }
}

pub(super) struct Overruling(Shared, Target);

impl Drop for Overruling {
    fn drop(&mut self) {
        self.0.edit(|state| state.claims.end_overruling(&self.1));
    }
}
