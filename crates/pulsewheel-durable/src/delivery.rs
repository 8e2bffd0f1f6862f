//! A deadline that is due and has been claimed.

use std::sync::Arc;

use jiff::Timestamp;
use pulsewheel::{Durability, Event};

use crate::time::Micros;

/// A claim on a due deadline. Acknowledge it when its effects are safe; otherwise it is delivered
/// again. Clones are the same claim.
///
/// As an [`Event`] it is ephemeral: the store is what remembers it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery(pub(crate) Arc<Claim>);

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    pub(crate) key: String,
    pub(crate) payload: Vec<u8>,
    pub(crate) due: Timestamp,
    pub(crate) runs: u64,
    pub(crate) attempt: u32,
    pub(crate) token: i64,
    /// When a repeat is due after this run.
    pub(crate) next_due: Option<Micros>,
}

impl Delivery {
    /// The deadline's key.
    pub fn key(&self) -> &str {
        &self.0.key
    }

    /// The deadline's payload.
    pub fn payload(&self) -> &[u8] {
        &self.0.payload
    }

    /// When this run was due. It is the same on every attempt, so with the key it names the run.
    pub fn due(&self) -> Timestamp {
        self.0.due
    }

    /// How many of a repeat's times this run stands for. It is 1, but for [`Downtime::Once`](crate::Downtime::Once).
    pub fn runs(&self) -> u64 {
        self.0.runs
    }

    /// Which delivery of this run it is, from 1.
    pub fn attempt(&self) -> u32 {
        self.0.attempt
    }

    /// The fencing token. Each claim of a key has a higher one than all before it, so another system
    /// can refuse the work of a worker that has been overtaken.
    pub fn token(&self) -> u64 {
        self.0.token.unsigned_abs()
    }
}

impl Event for Delivery {
    fn kind(&self) -> &str {
        "deadline"
    }

    fn durability(&self) -> Durability {
        Durability::Ephemeral
    }
}
