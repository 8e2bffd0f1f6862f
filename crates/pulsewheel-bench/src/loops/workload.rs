//! What every design plays: 50 mobs in each dungeon, which think every half a second to two seconds.
//! Thinking costs nothing, so all that is measured is the keeping of time.

use std::ops::Range;
use std::time::Instant;

use pulsewheel::{Rate, Ticks};

use crate::harness::dice;

pub(super) const RATE: Rate = match Rate::new(20) {
    Ok(rate) => rate,
    Err(_) => panic!("the rate is in range"),
};

pub(super) const MOBS: u64 = 50;

pub(super) fn mobs_of(dungeon: u64) -> Range<u64> {
    dungeon * MOBS..(dungeon + 1) * MOBS
}

#[inline]
pub(super) fn interval(mob: u64) -> u64 {
    10 + mob % 31
}

pub(super) fn first_delay(mob: u64) -> u64 {
    dice(mob, 0).u64(1..=interval(mob))
}

/// What the mobs of one loop or heap have done.
#[derive(Default)]
pub(super) struct Thoughts {
    pub(super) checksum: u64,
    /// When tick 0 was due, in a run that is paced.
    pub(super) origin: Option<Instant>,
    /// How long after its tick was due each event ran, in microseconds, with that tick.
    pub(super) lateness: Vec<(u64, f64)>,
}

impl Thoughts {
    #[inline]
    pub(super) fn note(&mut self, mob: u64, tick: u64) {
        self.checksum = self.checksum.wrapping_add((mob + 1) * (tick + 1));
        if let Some(origin) = self.origin {
            let due = origin + RATE.duration(Ticks(tick));
            self.lateness
                .push((tick, due.elapsed().as_secs_f64() * 1e6));
        }
    }
}
