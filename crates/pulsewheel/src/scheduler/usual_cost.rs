//! What a handler usually takes, for telling an operator how long a backlog will last.
//!
//! The budget's own average follows the last 16 events, so one slow handler multiplies it. This one
//! follows about the last 16 passes of a backlog, and leaves out their slowest handler.

/// What is left of the past after each pass.
const FADE: f64 = 15.0 / 16.0;

/// When a backlog ends, the past counts as this many events, since the next may be of other work.
const EVENTS_CARRIED: f64 = 16.0;

/// When a backlog ends, its slowest handler counts as at most this many usual ones.
const MOST_TIMES_USUAL: f64 = 2.0;

/// Times are in nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct UsualCost {
    /// Of the handlers other than the slowest.
    events: f64,
    time: f64,
    /// Its time, and how much it counts for.
    slowest: Option<(f64, f64)>,
}

impl UsualCost {
    /// Adds a pass whose handlers took `time` together.
    pub(super) fn add_pass(&mut self, events: u64, time: u64, slowest: u64) {
        if events == 0 {
            return;
        }
        self.events = self.events * FADE + (events - 1) as f64;
        self.time = self.time * FADE + time.saturating_sub(slowest) as f64;
        let newest = (slowest as f64, 1.0);
        let Some(held) = self
            .slowest
            .map(|(time, weight)| (time * FADE, weight * FADE))
        else {
            self.slowest = Some(newest);
            return;
        };
        let (kept, (time, weight)) = match newest.0 >= held.0 {
            true => (newest, held),
            false => (held, newest),
        };
        self.slowest = Some(kept);
        self.events += weight;
        self.time += time;
    }

    pub(super) fn end_backlog(&mut self) {
        let Some(mean) = self.mean() else {
            return;
        };
        // It must count for something, since it may be the only handler of each pass.
        if let Some((time, weight)) = self.slowest.take() {
            self.events += weight;
            self.time += time.min(mean * weight * MOST_TIMES_USUAL);
        }
        let kept = (EVENTS_CARRIED / self.events).min(1.0);
        self.events *= kept;
        self.time *= kept;
    }

    /// Unknown until two handlers have been timed.
    pub(super) fn mean(&self) -> Option<f64> {
        (self.events > 0.0).then(|| self.time / self.events)
    }
}
