//! The ticks that real time has made due, and that the host has yet to run.

use std::collections::VecDeque;
use std::time::Duration;

use pulsewheel::Rate;
use pulsewheel::pulse::pacing::{Control, Overrun, Pace, Pacer};

/// A sprint has no end of ticks to give, and the host must see to its sockets between them.
const MOST_IN_A_SPRINT: usize = 5;
const BETWEEN_WARNINGS: Duration = Duration::from_secs(10);

/// One tick's place in real time.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) period: Duration,
    pub(crate) late: Duration,
}

pub(crate) struct Beats {
    pacer: Pacer,
    period: Duration,
    /// When each was due, and its period.
    owed: VecDeque<(Duration, Duration)>,
    /// What the last poll found: how long until the next tick, unless the game is frozen.
    next_in: Option<Duration>,
    /// When drops were last logged, and how many there had been.
    warned: Option<(Duration, u64)>,
}

impl Beats {
    pub(crate) fn new(rate: Rate, overrun: Overrun) -> Beats {
        Beats {
            pacer: Pacer::new(rate, overrun),
            period: rate.period(),
            owed: VecDeque::new(),
            next_in: Some(Duration::ZERO),
            warned: None,
        }
    }

    /// The ticks that are owed, and how long to wait. No wait is over a period, so that the console's
    /// orders are soon seen.
    pub(crate) fn poll(&mut self, now: Duration) -> (usize, Duration) {
        let next = if self.owed.is_empty() {
            self.take_due(now)
        } else {
            None
        };
        self.next_in = match self.owed.is_empty() {
            true => next.map(|next| next.saturating_sub(now)),
            false => Some(Duration::ZERO),
        };
        self.warn_of_drops(now);
        (
            self.owed.len(),
            self.next_in.unwrap_or(self.period).min(self.period),
        )
    }

    /// Returns when the next is due, unless the game is frozen.
    fn take_due(&mut self, now: Duration) -> Option<Duration> {
        loop {
            match self.pacer.poll(now) {
                Pace::Run(beat) => {
                    self.owed.push_back((now - beat.late, beat.period));
                    if beat.late.is_zero() && self.owed.len() >= MOST_IN_A_SPRINT {
                        return Some(now);
                    }
                }
                Pace::WaitUntil(next) => return Some(next),
                Pace::Frozen | Pace::Stopped => return None,
            }
        }
    }

    fn warn_of_drops(&mut self, now: Duration) {
        let dropped = self.dropped() - self.warned.map_or(0, |(_, count)| count);
        if dropped > 0
            && self
                .warned
                .is_none_or(|(at, _)| now - at >= BETWEEN_WARNINGS)
        {
            tracing::warn!(target: "pulsewheel::pulse", dropped, "pulses dropped");
            self.warned = Some((now, self.dropped()));
        }
    }

    /// For a tick that is starting, whether it was owed or not.
    pub(crate) fn pay(&mut self, now: Duration) -> Slot {
        self.next_in = Some(Duration::ZERO);
        let (due, period) = self.owed.pop_front().unwrap_or((now, self.period));
        let late = now.saturating_sub(due);
        Slot { period, late }
    }

    pub(crate) fn is_frozen(&self) -> bool {
        self.next_in.is_none()
    }

    /// Whether the game is frozen, or so slowed that no tick comes within a period.
    pub(crate) fn is_stalling(&self) -> bool {
        self.next_in.is_none_or(|wait| wait > self.period)
    }

    pub(crate) fn dropped(&self) -> u64 {
        self.pacer.totals().dropped
    }

    pub(crate) fn control(&self) -> Control {
        self.pacer.control()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: fn(u64) -> Duration = Duration::from_millis;

    fn beats(rate: u32) -> Beats {
        Beats::new(Rate::new(rate).unwrap(), Overrun::default())
    }

    /// Returns how many ticks that was.
    fn run_owed(beats: &mut Beats, now: Duration) -> usize {
        let (owed, _) = beats.poll(now);
        (0..owed).for_each(|_| _ = beats.pay(now));
        owed
    }

    #[test]
    fn early_and_late_wake_ups_never_shift_the_beat() {
        for seed in 0..20 {
            let (mut dice, mut beats) = (fastrand::Rng::with_seed(seed), beats(30));
            let (mut now, mut ticks) = (MS(0), 0);
            for _ in 0..5_000 {
                ticks += run_owed(&mut beats, now) as u128;
                assert_eq!(
                    ticks,
                    now.as_nanos() * 30 / 1_000_000_000 + 1,
                    "seed {seed}"
                );
                let (_, wait) = beats.poll(now);
                now += (wait + Duration::from_micros(dice.u64(..80_000))).saturating_sub(MS(20));
            }
        }
    }

    #[test]
    fn a_tick_stays_owed_until_it_is_run_and_a_long_stall_drops_the_rest() {
        let mut beats = beats(10);
        assert_eq!([beats.poll(MS(0)), beats.poll(MS(1))], [(1, MS(0)); 2]);
        assert_eq!(beats.pay(MS(2)).late, MS(2));
        assert_eq!(beats.poll(MS(30)), (0, MS(70)));
        assert_eq!((run_owed(&mut beats, MS(1_250)), beats.dropped()), (5, 7));
        assert_eq!(beats.poll(MS(1_260)), (0, MS(40)));
    }

    #[test]
    fn a_frozen_game_waits_a_period_at_a_time_and_a_sprint_comes_in_batches() {
        let mut beats = beats(10);
        beats.control().freeze();
        assert_eq!((beats.poll(MS(0)), beats.is_frozen()), ((0, MS(100)), true));
        beats.control().sprint(12);
        assert_eq!(
            [1, 2, 3, 4].map(|now| run_owed(&mut beats, MS(now))),
            [5, 5, 2, 0]
        );
    }
}
