//! What a mailbox, its senders and their receipts share: the bound and the counts.
//!
//! A sender takes a place here, then fills it in the channel. No code of the host's runs between
//! the two, so every place that is taken is soon filled.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};

use super::{Reason, Totals};
use crate::deck::{self, NO_TAPE, Question, TapeId};

const CLOSED: usize = 1 << (usize::BITS - 1);

/// How an accepted request ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Applied,
    Refused,
    Abandoned,
}

#[derive(Default)]
pub(super) struct Ledger {
    capacity: usize,
    /// The places taken, and `CLOSED`. In one word, so that none is taken after closing.
    state: AtomicUsize,
    applied: AtomicU64,
    refused: AtomicU64,
    abandoned: AtomicU64,
    unclaimed: AtomicU64,
    full: AtomicU64,
    closed: AtomicU64,
    has_warned: AtomicBool,
    /// That of the loop which applies the mailbox.
    tape: AtomicU32,
    is_replaying: AtomicBool,
}

impl Ledger {
    pub(super) fn new(capacity: usize) -> Self {
        Ledger {
            capacity,
            ..Ledger::default()
        }
    }

    /// Takes a place in the queue.
    pub(super) fn reserve(&self) -> Result<(), Reason> {
        // `CLOSED` is above every capacity, so one comparison tests both.
        let take = |state| (state < self.capacity).then_some(state + 1);
        let (count, reason) = match self.state.try_update(AcqRel, Acquire, take) {
            Ok(_) => return Ok(()),
            Err(state) if state & CLOSED == 0 => (&self.full, Reason::Full),
            Err(_) => (&self.closed, Reason::Closed),
        };
        count.fetch_add(1, Relaxed);
        Err(reason)
    }

    /// [`reserve`](Self::reserve), for the game's own code on a tape. Other threads decide if it fits.
    pub(super) fn reserve_on_tape(&self) -> Result<(), Reason> {
        let mut reserved = None;
        let try_live = || reserved.insert(self.reserve()).is_ok();
        let had_room = deck::decide(Question::MailboxHasRoom, try_live);
        reserved.unwrap_or_else(|| match (had_room, self.is_closed()) {
            (true, _) => self.reserve(),
            (false, true) => Err(Reason::Closed),
            (false, false) => Err(Reason::Full),
        })
    }

    pub(super) fn set_tape(&self, tape: TapeId, is_replaying: bool) {
        self.tape.store(tape, Relaxed);
        self.is_replaying.store(is_replaying, Relaxed);
    }

    /// The mailbox's tape if the caller is on it, and otherwise none.
    #[inline]
    pub(super) fn callers_tape(&self) -> TapeId {
        match deck::current() {
            tape if tape == self.tape.load(Relaxed) => tape,
            _ => NO_TAPE,
        }
    }

    pub(super) fn is_replaying(&self) -> bool {
        self.is_replaying.load(Relaxed)
    }

    pub(super) fn release(&self) {
        self.state.fetch_sub(1, AcqRel);
    }

    pub(super) fn queued(&self) -> usize {
        self.state.load(Acquire) & !CLOSED
    }

    pub(super) fn close(&self) {
        self.state.fetch_or(CLOSED, AcqRel);
    }

    pub(super) fn is_closed(&self) -> bool {
        self.state.load(Acquire) & CLOSED != 0
    }

    pub(super) fn count(&self, fate: Fate) {
        let count = match fate {
            Fate::Applied => &self.applied,
            Fate::Refused => &self.refused,
            Fate::Abandoned => &self.abandoned,
        };
        count.fetch_add(1, Relaxed);
    }

    /// Counts a failure that no sender will see, and logs it unless one was logged lately.
    pub(super) fn count_unclaimed(&self, reason: Reason, kind: &str) {
        let unclaimed = self.unclaimed.fetch_add(1, Relaxed) + 1;
        if !self.has_warned.swap(true, Relaxed) {
            tracing::warn!(
                target: "pulsewheel::mailbox",
                %reason,
                kind,
                unclaimed,
                "a mailbox request failed, and its receipt was dropped unread"
            );
        }
    }

    pub(super) fn allow_warning(&self) {
        self.has_warned.store(false, Relaxed);
    }

    pub(super) fn totals(&self) -> Totals {
        Totals {
            capacity: self.capacity as u64,
            waiting: self.queued() as u64,
            applied: self.applied.load(Relaxed),
            refused: self.refused.load(Relaxed),
            abandoned: self.abandoned.load(Relaxed),
            unclaimed: self.unclaimed.load(Relaxed),
            full: self.full.load(Relaxed),
            closed: self.closed.load(Relaxed),
        }
    }
}
