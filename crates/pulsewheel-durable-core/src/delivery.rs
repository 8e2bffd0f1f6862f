//! A deadline that is due and has been claimed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;
use pulsewheel::{Durability, Event};

use crate::time::Micros;

/// A claim on a due deadline. Acknowledge it when its effects are safe; otherwise it is delivered
/// again. Clones are the same claim.
///
/// As an [`Event`] it is ephemeral: the store is what remembers it. An event of yours that wraps
/// it must be ephemeral too, and that variant marked `#[serde(skip)]` if the rest are saved. With the
/// `serde` feature, leave that mark off: a delivery can then go on a loop's tape, and nowhere else.
#[derive(Clone, Debug)]
pub struct Delivery(pub(crate) Arc<Claim>);

#[derive(Debug)]
pub(crate) struct Claim {
    /// Its row's key.
    pub(crate) key: String,
    /// It is a single run of a repeat, so its row's key is `KEY@DUE`.
    pub(crate) is_apart: bool,
    pub(crate) payload: Vec<u8>,
    pub(crate) due: Timestamp,
    pub(crate) runs: u64,
    pub(crate) attempt: u32,
    pub(crate) token: i64,
    /// When a repeat is due after this run.
    pub(crate) next_due: Option<Micros>,
    /// When a repeat was due before this claim decided how it catches up, if this claim did.
    pub(crate) caught_up_from: Option<Micros>,
    /// If this run dies, its repeat goes on.
    pub(crate) is_outlived: bool,
    /// It may be what has been crashing its workers, and has few attempts left.
    pub(crate) is_suspect: bool,
    pub(crate) is_stale: AtomicBool,
    /// A call has tried to end it, in a transaction that may or may not have committed.
    pub(crate) may_be_settled: AtomicBool,
}

impl Delivery {
    /// The deadline's key. For a run that is listed apart from its repeat, it is the repeat's.
    pub fn key(&self) -> &str {
        match self.0.key.rsplit_once('@') {
            Some((key, _)) if self.0.is_apart => key,
            _ => &self.0.key,
        }
    }

    /// The deadline's payload.
    pub fn payload(&self) -> &[u8] {
        &self.0.payload
    }

    /// When this run was due. It is the same on every attempt, so with the key it names the run.
    /// A run that [stands for several times](Self::runs) gives the latest of them.
    pub fn due(&self) -> Timestamp {
        self.0.due
    }

    /// How many of a repeat's occurrences this run stands for. It is over 1 only when
    /// [`Downtime::Once`](crate::Downtime::Once) has merged some that were missed.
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

    /// Whether its [`Worker`](crate::Worker) knows this claim to be over. If so, drop it: neither act
    /// on it nor acknowledge it. This does not ask the database.
    ///
    /// It is true from the moment that the worker is asked to [`cancel`](crate::Worker::cancel) this
    /// key or to [`Replace`](crate::IfExists::Replace) it. Should that request fail, the deadline is
    /// delivered again when the lease ends.
    ///
    /// Of a change by another process or inside [`run`](crate::Worker::run), the worker learns only
    /// when it next renews its leases, every third of a lease, and not during an outage. So false is
    /// no proof; only acknowledging in a transaction is. It is always false without a worker.
    pub fn is_stale(&self) -> bool {
        let ask = || self.0.is_stale.load(Ordering::Relaxed);
        #[cfg(feature = "serde")]
        let ask = || pulsewheel::tape::input("whether a delivery is stale", ask);
        ask()
    }
}

impl PartialEq for Delivery {
    fn eq(&self, other: &Delivery) -> bool {
        (&self.0.key, self.token()) == (&other.0.key, other.token())
    }
}

impl Eq for Delivery {}

impl Event for Delivery {
    fn kind(&self) -> &str {
        "deadline"
    }

    fn durability(&self) -> Durability {
        Durability::Ephemeral
    }
}
