//! How much a mailbox holds, and how much of it one tick takes on.

use crate::ConfigError;
use crate::scheduler::within;

const MOST: usize = 1 << 24;

/// The bounds of a [`Mailbox`](super::Mailbox). Each is from 1 to 16,777,216.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[must_use]
pub struct Limits {
    pub(super) capacity: usize,
    pub(super) batch: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            capacity: 65_536,
            batch: 1_024,
        }
    }
}

impl Limits {
    /// The most requests that can wait; 65,536 by default. Past it, senders get their events back.
    pub fn capacity(mut self, requests: usize) -> Self {
        self.capacity = requests;
        self
    }

    /// The most requests that one [`apply`](super::Mailbox::apply) carries out; 1,024 by default.
    /// If [`Report::waiting`](super::Report::waiting) keeps rising, raise this or send less.
    pub fn batch(mut self, requests: usize) -> Self {
        self.batch = requests;
        self
    }

    pub(super) fn validate(self) -> Result<Self, ConfigError> {
        within("capacity", self.capacity, 1..=MOST)?;
        within("batch", self.batch, 1..=MOST)?;
        Ok(self)
    }
}
