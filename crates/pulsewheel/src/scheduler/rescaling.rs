//! Keeping timers' real lengths when they come from a scheduler with another rate.

use super::countdown::Countdown;
use super::rhythm::Rhythm;
use super::work::Work;
use super::{Event, Scheduler};
use crate::time::{Tempo, Tick, Ticks};

/// More work than one rate can make of another's longest delay. Only odd ticks can pass it.
const LONGEST: i128 = 1 << 95;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rescaling {
    pub(crate) from: Tempo,
    pub(crate) to: Tempo,
}

impl Rescaling {
    fn rounded_down(self, length: i128) -> i128 {
        let cross = |a: Tempo, b: Tempo| i128::from(a.millionths) * i128::from(b.nanos);
        let (from, to) = (cross(self.from, self.to), cross(self.to, self.from));
        (length.saturating_mul(to).div_euclid(from)).clamp(-LONGEST, LONGEST)
    }

    fn ticks(self, ticks: Ticks) -> Ticks {
        Ticks((self.rounded_down(ticks.0.into()).try_into()).unwrap_or(u64::MAX))
    }

    /// Rounded up, so that nothing happens early.
    pub(crate) fn work(self, work: Work) -> Work {
        Work(-self.rounded_down(-work.0))
    }

    pub(crate) fn rhythm(self, Rhythm { every, offset }: Rhythm) -> Rhythm {
        let interval = Work(self.rounded_down(every.exact_interval().0).max(1));
        let every = (every.with_interval(interval)).jitter(self.ticks(every.jitter));
        let size = self.ticks(Ticks(offset.unsigned_abs())).min(every.jitter);
        let offset = i64::try_from(size.0).unwrap_or(i64::MAX) * offset.signum();
        Rhythm { every, offset }
    }

    fn countdown(self, mut countdown: Countdown, now: Tick) -> Countdown {
        let late = self.ticks(countdown.timing.late).min(Ticks(now.0));
        countdown.fine.time_held = self.ticks(countdown.fine.time_held).min(late);
        countdown.timing.late = late;
        countdown.with_work(self.work(countdown.work(now)), now)
    }
}

impl<E: Event> Scheduler<E> {
    /// Re-arms every timer of a scheduler that has just been restored, in their order.
    pub(crate) fn rescale(&mut self, rescaling: Rescaling) {
        for index in Vec::from_iter(self.timers.iter().map(|(handle, ..)| handle.index)) {
            let record = &self.timers[index];
            let (old, standing) = (self.countdown(index, record), record.standing());
            if record.repeats() {
                self.change_rhythm(index, |rhythm| *rhythm = rescaling.rhythm(*rhythm));
            }
            let new = rescaling.countdown(old, self.now());
            self.filed(index).begin_move([old, new], standing);
        }
        self.finish_moves();
        self.moves = Default::default();
        // They were the phases of the old intervals.
        self.dealer.next_phases.clear();
        self.rescaled_before = self.agenda.next_sequence;
    }
}
