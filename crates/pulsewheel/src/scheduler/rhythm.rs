//! The arithmetic of repeats: phase, missed beats, jitter and spread.
//!
//! It is here twice: in whole ticks for the short path that most repeats take, and in work for the
//! rest. The second gives what the first would wherever both apply.

use foldhash::HashMap;

use super::Every;
use super::countdown::Countdown;
use super::work::{MILLION, Speed, Work};
use crate::time::{Tick, Ticks};

/// The state of one repeat.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Rhythm {
    /// Its count is of the runs or beats that are left.
    pub(crate) every: Every,
    /// How far jitter has put the deadline from its beat, in its owner's ticks.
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
        let beat = match every.is_spread() {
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
        if self.every.is_counted() {
            self.every.count -= 1;
            if self.every.count == 0 {
                return None;
            }
        }
        let interval = self.every.interval;
        let (mut beat, mut missed) = (now + interval, 0);
        if self.every.keeps_phase() {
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

    /// [`start`](Self::start), in work. `least` is the work that the first run must have left.
    pub(super) fn start_finely(
        every: Every,
        (mut beat, least): (Work, Work),
        now: Tick,
        dealer: &mut Dealer,
    ) -> (Rhythm, Work) {
        if every.is_spread() {
            let start = now + beat.ticks();
            beat = beat + Work::of(dealer.spread(start, every.interval) - start);
        }
        let mut rhythm = Rhythm { every, offset: 0 };
        let whole_ticks_early = Speed::NORMAL.ticks_for(beat - least + Work(1)) - Ticks(1);
        let work = rhythm.work_near(beat, least, whole_ticks_early, dealer);
        (rhythm, work)
    }

    /// [`next`](Self::next), for any repeat. Returns the beats that the run has missed, and the
    /// countdown to the next unless this one is the last.
    pub(super) fn next_finely(
        &mut self,
        run: &Countdown,
        now: Tick,
        dealer: &mut Dealer,
    ) -> (u64, Option<Countdown>) {
        let (every, speed) = (self.every, run.fine.speed);
        let interval = every.exact_interval();
        let (mut beat, mut missed) = (interval, 0);
        if every.keeps_phase() {
            let mut done = run.past_beat();
            if done >= interval {
                missed = u64::try_from(done.0 / interval.0).unwrap_or(u64::MAX);
                done = Work(done.0 % interval.0);
            }
            beat = interval - done - Work(i128::from(self.offset) * i128::from(MILLION));
        }
        if every.is_counted() {
            self.every.count -= 1;
            if every.counts_beats() {
                missed = missed.min(self.every.count.into());
                self.every.count -= missed as u32;
            }
            if self.every.count == 0 {
                return (if every.counts_beats() { missed } else { 0 }, None);
            }
        }
        // A beat that is past the last deadline stops there before jitter, as it does in `next`.
        let beat = beat.min(speed.over(Tick::LAST_DEADLINE - now));
        let work = self.work_near(beat, Work(1), every.interval, dealer);
        (missed, Some(Countdown::start(work, speed, now)))
    }

    /// For a chain, which has nowhere to keep an overshoot. It takes that of a repeat which has been
    /// beating since tick 0, so its runs come at the same gaps as that one's, and do not drift.
    fn next_on_grid(&mut self, due: Tick, now: Tick, dealer: &mut Dealer) -> Option<NextRun> {
        let beat = Work::of(Ticks(due.0.saturating_sub_signed(self.offset)));
        let overshoot = Work(beat.0 % self.every.exact_interval().0 % i128::from(MILLION));
        let mut run = Countdown::start(-overshoot, Speed::NORMAL, due);
        run.timing.late = now - due;
        let from = match self.every.keeps_phase() {
            true => now.max(due),
            false => now,
        };
        let (missed, next) = self.next_finely(&run, from, dealer);
        let deadline = next?.timing.runs_at;
        Some(NextRun { deadline, missed })
    }

    /// Jitter moves a beat by whole ticks, so what is between them is never lost.
    fn work_near(
        &mut self,
        beat: Work,
        least: Work,
        most_early: Ticks,
        dealer: &mut Dealer,
    ) -> Work {
        let most = self.every.jitter.min(self.every.interval - Ticks(1));
        let lowest = -(beat - least).0.div_euclid(MILLION.into());
        let shift = match most {
            Ticks(0) => lowest.max(0),
            _ => {
                let shift = lowest.max(dealer.jitter(most.min(most_early), most).into());
                self.offset = shift.try_into().unwrap_or(i64::MAX);
                shift
            }
        };
        beat + Work(shift * i128::from(MILLION))
    }

    /// Changes the repeat after its next run. The beat survives a refresh that only renews the count.
    pub(crate) fn change(&mut self, every: Every) {
        let beat = |every: Every| (every.exact_interval(), every.jitter);
        if beat(every) != beat(self.every) {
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

impl Clone for Dealer {
    fn clone(&self) -> Dealer {
        let mut copy = Dealer::new(0);
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Dealer) {
        let Dealer {
            random_state,
            next_phases,
        } = source;
        self.random_state = *random_state;
        // The map's own `clone_from` would give up a larger table.
        self.next_phases.clear();
        self.next_phases.extend(next_phases);
    }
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
        every: Every,
        (due, offset): (Tick, i64),
        now: Tick,
    ) -> (NextRun, i64) {
        let every = every.uncounted();
        // A saved offset may come from an earlier definition, with more jitter.
        let offset = if every.jitter == Ticks(0) { 0 } else { offset };
        let mut rhythm = Rhythm { every, offset };
        let next = match every.is_simple() {
            true => rhythm.next(due, now, self),
            false => rhythm.next_on_grid(due, now, self),
        };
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
