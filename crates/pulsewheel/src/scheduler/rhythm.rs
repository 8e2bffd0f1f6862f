//! The arithmetic of repeats: phase, missed beats, jitter and spread.

use foldhash::HashMap;

use super::Every;
use crate::time::{Tick, Ticks};

/// The state of one repeat.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Rhythm {
    /// Its count is of the runs that are left.
    pub(crate) every: Every,
    /// How far jitter has put the deadline from its beat.
    pub(crate) offset: i64,
}

impl Default for Rhythm {
    fn default() -> Rhythm {
        Rhythm {
            every: Every::delay(Ticks(0)),
            offset: 0,
        }
    }
}

/// The run after the one that is being handed out.
#[derive(Clone, Copy)]
pub(crate) struct NextRun {
    pub(crate) deadline: Tick,
    pub(crate) missed: u64,
}

impl Rhythm {
    /// A new repeat and its first deadline, which is never before `floor`.
    #[inline]
    pub(crate) fn start(
        every: Every,
        wanted: Tick,
        floor: Tick,
        dealer: &mut Dealer,
    ) -> (Rhythm, Tick) {
        let beat = match every.spread {
            true => dealer.spread(wanted, every.interval),
            false => wanted,
        };
        let mut rhythm = Rhythm { every, offset: 0 };
        // Raising early draws to the floor would pile half of a new population onto that tick.
        let deadline = rhythm.deadline_near(beat, floor, beat - floor, dealer);
        (rhythm, deadline)
    }

    /// Counts the run that was due at `due` and happens at `now`. Returns `None` after the last.
    #[inline]
    pub(crate) fn next(&mut self, due: Tick, now: Tick, dealer: &mut Dealer) -> Option<NextRun> {
        if self.every.counted {
            self.every.times -= 1;
            if self.every.times == 0 {
                return None;
            }
        }
        let interval = self.every.interval;
        let (mut beat, mut missed) = (now + interval, 0);
        if self.every.keeps_phase {
            if now - due >= interval {
                missed = (now - due).0 / interval.0;
            }
            beat = Tick(
                (due + interval * (missed + 1))
                    .0
                    .saturating_sub_signed(self.offset),
            );
        }
        let deadline = self.deadline_near(beat, now + Ticks(1), interval, dealer);
        Some(NextRun { deadline, missed })
    }

    /// Changes the repeat after its next run. The beat survives a refresh that only renews the count.
    pub(crate) fn change(&mut self, every: Every) {
        if (every.interval, every.jitter) != (self.every.interval, self.every.jitter) {
            self.offset = 0;
        }
        self.every = every;
    }

    #[inline]
    fn deadline_near(
        &mut self,
        beat: Tick,
        floor: Tick,
        most_early: Ticks,
        dealer: &mut Dealer,
    ) -> Tick {
        let beat = beat.min(Tick::LAST_DEADLINE);
        let most = self.every.jitter.min(self.every.interval - Ticks(1));
        if most == Ticks(0) {
            return beat.max(floor);
        }
        let shifted = Tick(
            beat.0
                .saturating_add_signed(dealer.jitter(most.min(most_early), most)),
        );
        let deadline = shifted.max(floor).min(Tick::LAST_DEADLINE);
        self.offset = deadline.0 as i64 - beat.0 as i64;
        deadline
    }
}

/// Deals out jitter and spread. Both are a function of the seed and the calls alone.
#[derive(Debug)]
pub(crate) struct Dealer {
    pub(crate) random_state: u64,
    /// For each interval that has been spread, the phase that its next repeat gets.
    pub(crate) next_phases: HashMap<Ticks, u64>,
}

impl Dealer {
    pub(crate) fn new(seed: u64) -> Dealer {
        Dealer {
            random_state: seed,
            next_phases: HashMap::default(),
        }
    }

    /// A repeat's first deadline and its jitter offset, for a chain of one-shots that acts as one.
    pub(crate) fn first_run(&mut self, every: Every, wanted: Tick, floor: Tick) -> (Tick, i64) {
        let (rhythm, deadline) = Rhythm::start(every, wanted.max(floor), floor, self);
        (deadline, rhythm.offset)
    }

    /// That chain's run after the one due at `due`, and its offset. The caller counts the runs.
    pub(crate) fn next_run(
        &mut self,
        mut every: Every,
        (due, offset): (Tick, i64),
        now: Tick,
    ) -> (NextRun, i64) {
        every.counted = false;
        // A saved offset may come from an earlier definition, with more jitter.
        let offset = if every.jitter == Ticks(0) { 0 } else { offset };
        let mut rhythm = Rhythm { every, offset };
        let next = rhythm.next(due, now, self);
        (next.expect("an uncounted repeat goes on"), rhythm.offset)
    }

    /// A number in `-early..=late`. The generator is SplitMix64, spelled out because replays depend
    /// on its every output, in every release.
    #[inline]
    fn jitter(&mut self, early: Ticks, late: Ticks) -> i64 {
        self.random_state = self.random_state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.random_state;
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^= bits >> 31;
        let [early, late] = [early, late].map(|most| most.0.min(i64::MAX as u64));
        let draw = (u128::from(bits) * u128::from(early + late + 1)) >> 64;
        (draw as i128 - i128::from(early)) as i64
    }

    /// The first tick from `start` that has the interval's next phase. Dealing phases, not offsets,
    /// keeps the load even when repeats are armed on different ticks.
    pub(crate) fn spread(&mut self, start: Tick, interval: Ticks) -> Tick {
        let own_phase = start.0 % interval.0;
        let phase = self.next_phases.entry(interval).or_insert(own_phase);
        let wait = phase
            .checked_sub(own_phase)
            .unwrap_or_else(|| interval.0 - own_phase + *phase);
        *phase = (*phase + 1) % interval.0;
        start + Ticks(wait)
    }
}
