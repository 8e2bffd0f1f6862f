//! Keeps a suspect apart: a deadline that may be what crashes the game, or may only have been held
//! beside the one that does.
//!
//! The worker lets its claims settle, takes the suspect, and claims no more until that has settled.
//! Both waits are bounded, but it never holds two suspects, so one cannot use up another's last attempts.

use std::time::{Duration, Instant};

use crate::Delivery;
use crate::queue::{Claimed, Suspects};

/// The longest that each of the two waits holds up the queue.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Quarantine {
    /// Since when the next deadline has been a suspect. A row of suspects shares one wait.
    met_at: Option<Instant>,
    taken_at: Option<Instant>,
}

fn is_overdue(since: Option<Instant>) -> bool {
    since.is_some_and(|since| since.elapsed() >= PATIENCE)
}

impl Quarantine {
    /// How the worker may claim while it holds these, if it may.
    pub(super) fn allows(&self, held: &[Delivery]) -> Option<Suspects> {
        if held.iter().any(|delivery| delivery.0.is_suspect) {
            is_overdue(self.taken_at).then_some(Suspects::PassOver)
        } else if held.is_empty() || is_overdue(self.met_at) {
            Some(Suspects::TakeAlone)
        } else {
            self.met_at.is_none().then_some(Suspects::StopAt)
        }
    }

    pub(super) fn note(&mut self, claimed: &Claimed) {
        let now = Instant::now();
        self.met_at = claimed.met_suspect.then(|| self.met_at.unwrap_or(now));
        if claimed.met_suspect && !claimed.deliveries.is_empty() {
            self.taken_at = Some(now);
        }
    }
}
