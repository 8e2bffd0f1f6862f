//! An overflow that waits for its capture. It holds on to the pulses around it, which a fast loop
//! would otherwise have pushed out of the history by then.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{History, Pulse};

pub(crate) const PULSES_BEFORE: usize = 480;
pub(crate) const PULSES_AFTER: usize = 120;
const AFTERMATH: Duration = Duration::from_secs(2);
/// Ever worse overflows must not put the capture off for good.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct Spike {
    began: Instant,
    /// When the worst overflow was published.
    pub(crate) at: Instant,
    /// `None` until its timeline comes, which it never does if the profiler keeps none.
    pub(crate) worst: Option<Arc<Pulse>>,
    pub(crate) around: Vec<Arc<Pulse>>,
    after: usize,
}

impl Spike {
    pub(super) fn new(at: Instant, history: &History) -> Spike {
        Spike {
            began: at,
            at,
            worst: None,
            around: history.latest(PULSES_BEFORE).cloned().collect(),
            after: 0,
        }
    }

    /// Takes in a pulse that has just been added to `history`, which keeps `kept` of them.
    pub(super) fn follow(
        &mut self,
        pulse: &Arc<Pulse>,
        at: Instant,
        history: &History,
        kept: usize,
    ) {
        if pulse.is_overflow() && pulse.summary.work_ms > self.work_ms() {
            *self = Spike {
                began: self.began,
                worst: Some(Arc::clone(pulse)),
                ..Spike::new(at, history)
            };
        } else if self.after < PULSES_AFTER.min(kept) {
            self.around.push(Arc::clone(pulse));
            self.after += 1;
        }
    }

    pub(crate) fn work_ms(&self) -> f64 {
        (self.worst.as_ref()).map_or(0.0, |pulse| pulse.summary.work_ms)
    }

    /// Whether what came after it has been seen.
    pub(crate) fn is_over(&self, now: Instant) -> bool {
        now - self.at >= AFTERMATH || now - self.began >= LONGEST_WAIT
    }
}
