//! What other threads touch to wake a routine: its bell, and its scheduler's inbox.
//!
//! No wake is lost. A wake that finds the bell silent sends a message. One that finds it ringing
//! sends none, but is then seen by the turn that answers the bell, which has yet to poll.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::sync::PoisonError;
use std::task::Waker;
use std::{fmt, mem};

use super::sync::{AtomicBool, AtomicU32, Mutex, MutexGuard, Ordering};

const RINGING: u32 = 1;

/// How often a bell has been answered. It tells a wake that a turn has seen from one that none has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Round(NonZeroU32);

impl Round {
    #[inline]
    fn of(silent_bell: u32) -> Round {
        Round(NonZeroU32::MIN | silent_bell)
    }
}

impl Default for Round {
    fn default() -> Round {
        Round::of(0)
    }
}

/// Merges all the wakes between two turns of a routine into one message.
#[derive(Debug, Default)]
pub(crate) struct Bell(AtomicU32);

impl Bell {
    /// Returns the round, if it was silent and so a message must be sent.
    #[inline]
    pub(crate) fn ring(&self) -> Option<Round> {
        let before = self.0.fetch_or(RINGING, Ordering::AcqRel);
        (before & RINGING == 0).then_some(Round::of(before))
    }

    /// Silences it before a poll, and returns the round of the wakes that are still to come.
    #[inline]
    pub(crate) fn answer(&self) -> Round {
        match self.0.load(Ordering::Relaxed) {
            silent if silent & RINGING == 0 => Round::of(silent),
            _ => Round::of(self.0.fetch_add(1, Ordering::AcqRel).wrapping_add(1)),
        }
    }
}

/// Messages in order, and how many routines they name.
#[derive(Debug)]
pub(crate) struct Post<M> {
    pub(crate) messages: VecDeque<M>,
    pub(crate) routines: u64,
}

impl<M> Default for Post<M> {
    fn default() -> Self {
        Post {
            messages: VecDeque::new(),
            routines: 0,
        }
    }
}

pub(crate) struct Inbox<M> {
    /// Spares a quiet tick the lock. It changes only under that.
    has_post: AtomicBool,
    contents: Mutex<(Post<M>, Option<Waker>)>,
    /// The tape that its scheduler's passes are on, or zero.
    tape: AtomicU32,
    /// One more than the slot of a routine that was woken from outside that tape, or zero.
    stray: AtomicU32,
}

impl<M> Default for Inbox<M> {
    fn default() -> Self {
        Inbox {
            has_post: AtomicBool::new(false),
            contents: Mutex::new((Post::default(), None)),
            tape: AtomicU32::new(0),
            stray: AtomicU32::new(0),
        }
    }
}

impl<M> Inbox<M> {
    pub(crate) fn send(&self, message: M, routines: u64) {
        let mut contents = self.lock();
        let (post, host) = &mut *contents;
        post.messages.push_back(message);
        post.routines += routines;
        self.has_post.store(true, Ordering::Release);
        let host = host.clone();
        drop(contents);
        if let Some(host) = host {
            host.wake();
        }
    }

    /// `host` is woken by each message from now on.
    pub(crate) fn set_waker(&self, host: Waker) {
        let _earlier = self.lock().1.replace(host);
    }

    /// An empty inbox, which takes over the host's waker and the tape.
    pub(crate) fn successor(&self) -> Inbox<M> {
        Inbox {
            contents: Mutex::new((Post::default(), self.lock().1.take())),
            tape: AtomicU32::new(self.tape.load(Ordering::Relaxed)),
            ..Inbox::default()
        }
    }

    /// Notes a wake that a replay would lack. Neither closure is called unless there is a tape.
    #[inline]
    pub(crate) fn note_wake(
        &self,
        sender: impl FnOnce() -> u32,
        slot: impl FnOnce() -> Option<u32>,
    ) {
        let tape = self.tape.load(Ordering::Relaxed);
        if tape != 0
            && tape != sender()
            && let Some(slot) = slot()
        {
            self.stray.fetch_max(slot + 1, Ordering::Relaxed);
        }
    }

    /// Watches for such wakes, and gives the slot of one that has come since the last call.
    pub(crate) fn take_stray(&self, tape: u32) -> Option<u32> {
        let was_watching = self.tape.swap(tape, Ordering::Relaxed) == tape;
        let stray = self.stray.swap(0, Ordering::Relaxed);
        stray.checked_sub(1).filter(|_| was_watching)
    }

    #[inline]
    pub(crate) fn has_post(&self) -> bool {
        self.has_post.load(Ordering::Acquire)
    }

    pub(crate) fn peek<T>(&self, look: impl FnOnce(&Post<M>) -> T) -> T {
        look(&self.lock().0)
    }

    /// Takes all the messages, and leaves `room`, which is empty, for the next.
    pub(crate) fn take(&self, room: VecDeque<M>) -> Post<M> {
        let empty = Post {
            messages: room,
            routines: 0,
        };
        let mut contents = self.lock();
        self.has_post.store(false, Ordering::Relaxed);
        mem::replace(&mut contents.0, empty)
    }

    fn lock(&self) -> MutexGuard<'_, (Post<M>, Option<Waker>)> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<M> fmt::Debug for Inbox<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inbox").finish_non_exhaustive()
    }
}
