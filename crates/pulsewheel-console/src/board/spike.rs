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
    pub(crate) worst: Arc<Pulse>,
    pub(crate) around: Vec<Arc<Pulse>>,
    after: usize,
}

impl Spike {
    pub(super) fn new(worst: Arc<Pulse>, at: Instant, history: &History) -> Spike {
        let is_earlier = |pulse: &&Arc<Pulse>| pulse.summary.number < worst.summary.number;
        let before = history.latest(PULSES_BEFORE).filter(is_earlier);
        let mut around = Vec::from_iter(before.chain([&worst]).cloned());
        around.drain(..around.len().saturating_sub(PULSES_BEFORE));
        Spike {
            began: at,
            at,
            worst,
            around,
            after: 0,
        }
    }

    /// Takes in the next pulse. `history` keeps `kept` of them.
    pub(super) fn follow(
        &mut self,
        pulse: Arc<Pulse>,
        at: Instant,
        history: &History,
        kept: usize,
    ) {
        if pulse.summary.work_ms > self.work_ms() && pulse.is_overflow() {
            *self = Spike {
                began: self.began,
                ..Spike::new(pulse, at, history)
            };
        } else if self.after < PULSES_AFTER.min(kept) {
            self.around.push(pulse);
            self.after += 1;
        }
    }

    /// Takes the whole of a pulse whose work it has had.
    pub(super) fn complete(&mut self, pulse: Arc<Pulse>) {
        let kept = self.around.last_mut().into_iter().chain([&mut self.worst]);
        (kept.filter(|it| it.summary.number == pulse.summary.number))
            .for_each(|it| *it = Arc::clone(&pulse));
    }

    pub(crate) fn work_ms(&self) -> f64 {
        self.worst.summary.work_ms
    }

    /// Whether what came after it has been seen.
    pub(crate) fn is_over(&self, now: Instant) -> bool {
        now - self.at >= AFTERMATH || now - self.began >= LONGEST_WAIT
    }
}
