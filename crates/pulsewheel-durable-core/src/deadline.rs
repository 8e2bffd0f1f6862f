//! A deadline as it is put, and as it is read back.

use std::time::Duration;

use jiff::Timestamp;

use crate::error::within;
use crate::time::{self, Micros};
use crate::{Error, Repeat};

/// Something that must happen at a wall-clock time, under a key that is unique in its queue.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Deadline {
    pub(crate) key: String,
    pub(crate) payload: Vec<u8>,
    pub(crate) repeat: Option<Repeat>,
    first: First,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum First {
    At(Timestamp),
    After(Duration),
    ByRepeat,
}

impl Deadline {
    /// The longest key, in bytes. It may hold any text, but not none.
    pub const MAX_KEY_BYTES: usize = 512;
    /// The longest payload, in bytes.
    pub const MAX_PAYLOAD_BYTES: usize = 65_536;

    /// Due at `time`; at once if that has passed.
    pub fn at(key: impl Into<String>, time: Timestamp) -> Deadline {
        Deadline::new(key.into(), First::At(time))
    }

    /// Due `delay` after it is put, by the database's clock.
    pub fn after(key: impl Into<String>, delay: Duration) -> Deadline {
        Deadline::new(key.into(), First::After(delay))
    }

    /// Due at each of `repeat`'s times after it is put. An interval counts from then.
    pub fn repeating(key: impl Into<String>, repeat: Repeat) -> Deadline {
        Deadline::new(key.into(), First::ByRepeat).then(repeat)
    }

    fn new(key: String, first: First) -> Deadline {
        Deadline {
            key,
            payload: Vec::new(),
            repeat: None,
            first,
        }
    }

    /// After its first time, it goes on as `repeat` says.
    pub fn then(self, repeat: Repeat) -> Deadline {
        Deadline {
            repeat: Some(repeat),
            ..self
        }
    }

    /// The bytes that are delivered with it. Put the game's own ids here, never a scheduler's.
    pub fn payload(self, payload: impl Into<Vec<u8>>) -> Deadline {
        Deadline {
            payload: payload.into(),
            ..self
        }
    }

    /// Checks it, and returns when it is first due if it is put at `now`.
    pub(crate) fn first_due(&self, now: Micros) -> Result<Micros, Error> {
        within(
            "a key's length in bytes",
            self.key.len(),
            1..=Self::MAX_KEY_BYTES,
        )?;
        within(
            "a payload's length in bytes",
            self.payload.len(),
            0..=Self::MAX_PAYLOAD_BYTES,
        )?;
        let due = match self.first {
            First::At(time) => time::from_timestamp(time),
            First::After(delay) => now.saturating_add(time::from_duration(delay)),
            First::ByRepeat => self
                .repeat
                .as_ref()
                .and_then(|repeat| repeat.next_after(now))
                .unwrap_or(Micros::MAX),
        };
        time::to_timestamp(due).map(|_| due)
    }

    /// The latest that its repeat can rightly be due at `now`: two periods ahead, or one after a
    /// first time that was chosen.
    pub(crate) fn latest_due(&self, first_due: Micros, now: Micros) -> Option<Micros> {
        let repeat = self.repeat.as_ref()?;
        repeat.next_after(repeat.next_after(now)?.max(first_due))
    }
}

/// What putting a deadline does if its key is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IfExists {
    /// The old one stays as it is. A deadline that is being delivered is still there, so a handler
    /// that re-arms its own key must acknowledge first, or use `Replace`.
    Keep,
    /// The new one takes its place, and any claim on the old one goes stale.
    Replace,
    /// `Replace` if the repeat or the payload differs, and otherwise `Keep`; due times are not
    /// compared. Start-up code wants this: a restart keeps a missed run, and a new schedule takes effect.
    ///
    /// A repeat that is over two periods ahead, as a wrong clock leaves it, is replaced too, with a warning.
    ReplaceIfChanged,
}

/// What putting a deadline did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Put {
    /// Its key was free.
    Added,
    /// It took the place of another.
    Replaced,
    /// The old one stays, and nothing was written.
    Kept,
}

/// A stored deadline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Its key.
    pub key: String,
    /// Its payload.
    pub payload: Vec<u8>,
    /// When it is, or was, next due.
    pub due: Timestamp,
    /// How it repeats, in words.
    pub repeat: Option<String>,
    /// Where it has got to.
    pub state: State,
    /// How often this run has been delivered.
    pub attempts: u32,
    /// Why the last attempt failed.
    pub last_error: Option<String>,
}

/// Where a stored deadline has got to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// It can be claimed once it is due.
    Waiting,
    /// It is being worked on, and can be claimed again from this time.
    #[non_exhaustive]
    Claimed {
        /// When the lease ends.
        until: Timestamp,
    },
    /// It has failed, and can be claimed again from this time.
    #[non_exhaustive]
    BackingOff {
        /// When the wait ends.
        until: Timestamp,
    },
    /// It has failed too often, and waits to be [retried](crate::Queue::retry) or cancelled.
    Dead,
    /// It is not claimed until it is [resumed](crate::Queue::resume).
    Paused,
}
