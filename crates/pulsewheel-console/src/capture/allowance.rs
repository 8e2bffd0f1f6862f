//! How often captures are written: a few at once, and then one now and again.

use std::time::{Duration, Instant};

/// A capture that is this many times as bad as the last does not wait.
const MUCH_WORSE: f64 = 1.5;
/// With a spike's own 5 seconds, this has each on disk within 10.
const BETWEEN_DRAFTS: Duration = Duration::from_secs(4);

pub(super) struct Allowance {
    at_once: u32,
    then_every: Duration,
    /// When it will be whole again.
    restored: Option<Instant>,
}

impl Allowance {
    pub(super) fn new(at_once: u32, then_every: Duration) -> Allowance {
        Allowance {
            at_once,
            then_every,
            restored: None,
        }
    }

    pub(super) fn spend(&mut self, now: Instant) -> bool {
        let restored = self.restored.map_or(now, |it| it.max(now)) + self.then_every;
        let is_allowed = restored - now <= self.then_every * self.at_once;
        if is_allowed {
            self.restored = Some(restored);
        }
        is_allowed
    }
}

/// Lets captures through as an allowance permits. Of those that must wait, it keeps the worst, and
/// has it written as a draft meanwhile, since the game may be killed before its turn.
pub(super) struct Turnstile<T> {
    allowance: Allowance,
    last_severity: f64,
    waiting: Option<(f64, T)>,
    is_drafted: bool,
    last_draft: Option<Instant>,
}

impl<T> Turnstile<T> {
    pub(super) fn new(allowance: Allowance) -> Turnstile<T> {
        Turnstile {
            allowance,
            last_severity: f64::INFINITY,
            waiting: None,
            is_drafted: false,
            last_draft: None,
        }
    }

    /// `make` is called only if it is to be kept.
    pub(super) fn offer(&mut self, severity: f64, make: impl FnOnce() -> T) {
        if self.waiting.as_ref().is_none_or(|it| severity > it.0) {
            (self.waiting, self.is_drafted) = (Some((severity, make())), false);
        }
    }

    pub(super) fn admit(&mut self, now: Instant) -> Option<T> {
        let (severity, admitted) = self.waiting.take_if(|&mut (severity, _)| {
            self.allowance.spend(now) || severity > self.last_severity * MUCH_WORSE
        })?;
        self.last_severity = severity;
        Some(admitted)
    }

    /// The one that waits, if it is to be written now in the place of the last draft.
    pub(super) fn draft(&mut self, now: Instant) -> Option<&T> {
        let is_too_soon = self.last_draft.is_some_and(|it| now < it + BETWEEN_DRAFTS);
        let (_, waiting) = (self.waiting.as_ref()).filter(|_| !self.is_drafted && !is_too_soon)?;
        (self.is_drafted, self.last_draft) = (true, Some(now));
        Some(waiting)
    }

    pub(super) fn into_waiting(self) -> Option<T> {
        self.waiting.map(|(_, waiting)| waiting)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Offers a severity each second. Returns when each was let through, and when it was offered.
    fn admitted(seconds: u64, severity: impl Fn(u64) -> Option<f64>) -> Vec<(u64, u64)> {
        let start = Instant::now();
        let mut turnstile = Turnstile::new(Allowance::new(3, Duration::from_secs(60)));
        let turn = |second| {
            if let Some(severity) = severity(second) {
                turnstile.offer(severity, || second);
            }
            Some((
                second,
                turnstile.admit(start + Duration::from_secs(second))?,
            ))
        };
        (0..seconds).filter_map(turn).collect()
    }

    #[test]
    fn lasting_overload_gets_three_and_then_one_a_minute() {
        let expected = [(0, 0), (1, 1), (2, 2), (60, 3), (120, 61)];
        assert_eq!(admitted(170, |_| Some(70.0)), expected);
    }

    #[test]
    fn a_big_spike_among_small_ones_does_not_wait() {
        let all = admitted(50, |second| Some(if second == 30 { 900.0 } else { 70.0 }));
        assert_eq!(all[3..], [(30, 30)]);
    }

    #[test]
    fn the_worst_of_those_that_wait_is_kept() {
        let all = admitted(99, |second| Some(if second == 30 { 90.0 } else { 70.0 }));
        assert_eq!(all[3..], [(60, 30)]);
    }

    #[test]
    fn each_worse_one_that_waits_is_drafted_within_four_seconds() {
        let (start, mut drafts) = (Instant::now(), Vec::new());
        let mut turnstile = Turnstile::new(Allowance::new(0, Duration::from_secs(60)));
        for second in 0..20 {
            turnstile.offer(second.min(6) as f64, || second);
            let draft = turnstile.draft(start + Duration::from_secs(second));
            drafts.extend(draft.map(|&offered| (second, offered)));
        }
        assert_eq!(drafts, [(0, 0), (4, 4), (8, 6)]);
    }

    #[test]
    fn spikes_a_minute_apart_never_wait() {
        let all = admitted(600, |second| (second % 60 == 0).then_some(70.0));
        assert_eq!(all, Vec::from_iter((0..10).map(|it| (it * 60, it * 60))));
    }
}
