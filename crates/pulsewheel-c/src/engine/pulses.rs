//! Makes pulses out of the host's calls, and profiles them.
//!
//! A pulse is a tick and the host's spans since the tick before. The host waits between those, so the
//! profiler's time stands still while nothing is open.

use std::time::Duration;

use pulsewheel::Tick;
use pulsewheel::pulse::profiler::{Category, Label, Profiler, ProfilerConfig};

use super::beats::Slot;
use super::kinds::Share;
use super::slowest::{SlowPulse, Slowest};
use crate::abi::Outcome;
use crate::abi::pw_status::{PW_FULL, PW_NO_SPAN};

const DEEPEST: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Outside,
    BeforeTick,
    InTick,
    /// A span that was open around the tick is still open.
    AfterTick,
}

/// How things stood when a part of the tick began.
pub(crate) struct Mark {
    depth: usize,
    floor: usize,
}

pub(crate) struct Pulses {
    profiler: Profiler,
    stage: Stage,
    /// The host's open spans. One that began while the game was frozen is not timed.
    open: Vec<Option<Label>>,
    /// How many of those were open before the running callback, which may not end them.
    floor: usize,
    /// These are in the profiler's time, which is behind real time by `waited`.
    began: Duration,
    latest: Duration,
    waited: Duration,
    last_work: Duration,
    slowest: Slowest,
}

impl Pulses {
    pub(crate) fn new() -> Pulses {
        // Timelines are read as they end, by `Slowest` and the console.
        let config = ProfilerConfig::default()
            .recent_pulses(2)
            .worst_pulses(0)
            .totals_every(0);
        Pulses {
            profiler: Profiler::new(config).expect("the settings are in range"),
            stage: Stage::Outside,
            open: Vec::new(),
            floor: 0,
            began: Duration::ZERO,
            latest: Duration::ZERO,
            waited: Duration::ZERO,
            last_work: Duration::ZERO,
            slowest: Slowest::default(),
        }
    }

    pub(crate) fn profiler(&self) -> &Profiler {
        &self.profiler
    }

    pub(crate) fn last_work(&self) -> Duration {
        self.last_work
    }

    pub(crate) fn slowest(&self) -> Vec<&SlowPulse> {
        self.slowest.list()
    }

    fn time(&mut self, now: Duration) -> Duration {
        self.latest = now - self.waited;
        self.latest
    }

    /// Begins a pulse if there is none, or else leaves out any wait that has just ended.
    fn resume(&mut self, tick: Tick, now: Duration) {
        match self.stage {
            Stage::Outside => {
                (self.stage, self.began, self.waited) = (Stage::BeforeTick, now, Duration::ZERO);
                self.profiler
                    .begin_pulse(tick, now, Duration::MAX, Duration::ZERO);
                // They were open through the tick before, and have their share in each pulse.
                for &label in self.open.iter().flatten() {
                    self.profiler.enter(label, now);
                }
                self.time(now);
            }
            Stage::BeforeTick if self.profiler.depth() == 0 => self.waited = now - self.latest,
            _ => {}
        }
    }

    /// `tick` is the one that it counts towards. A frozen game has none, or its spans would add up to
    /// an overflow.
    pub(crate) fn begin_span(&mut self, name: &str, tick: Option<Tick>, now: Duration) -> Outcome {
        if self.open.len() == DEEPEST {
            return Err(PW_FULL);
        }
        let label = tick.map(|tick| {
            self.resume(tick, now);
            self.enter_label(name, Category::Block, now)
        });
        self.open.push(label);
        Ok(())
    }

    pub(crate) fn end_span(&mut self, now: Duration) -> Outcome {
        if self.open.len() == self.floor {
            return Err(PW_NO_SPAN);
        }
        if self.open.pop().flatten().is_some() {
            self.exit(now);
        }
        Ok(())
    }

    fn enter_label(&mut self, name: &str, category: Category, now: Duration) -> Label {
        let (label, time) = (self.profiler.label(name, category), self.time(now));
        self.profiler.enter(label, time);
        label
    }

    fn exit(&mut self, now: Duration) {
        let time = self.time(now);
        self.profiler.exit(time);
    }

    /// Begins a part of the tick.
    pub(crate) fn enter(&mut self, name: &str, category: Category, now: Duration) -> Mark {
        let mark = Mark {
            depth: self.profiler.depth(),
            floor: self.floor,
        };
        self.floor = self.open.len();
        self.enter_label(name, category, now);
        mark
    }

    /// Ends it, with any spans that its callbacks left open.
    pub(crate) fn leave(&mut self, mark: Mark, now: Duration) {
        self.open.truncate(self.floor);
        self.floor = mark.floor;
        while self.profiler.depth() > mark.depth {
            self.exit(now);
        }
    }

    /// Any pulse that [has had its tick](Self::has_ticked) must be ended first.
    pub(crate) fn begin_tick(&mut self, tick: Tick, slot: Slot, now: Duration) {
        self.resume(tick, now);
        self.profiler.amend_pulse(tick, slot.period, slot.late);
        self.stage = Stage::InTick;
    }

    pub(crate) fn end_tick(&mut self) {
        self.stage = Stage::AfterTick;
    }

    pub(crate) fn has_ticked(&self) -> bool {
        self.stage == Stage::AfterTick
    }

    /// Whether the pulse has had its tick, and no span keeps it going.
    pub(crate) fn is_complete(&self) -> bool {
        self.has_ticked() && self.profiler.depth() == 0
    }

    /// What follows, until [`end_pulse`](Self::end_pulse), is not the game's work.
    pub(crate) fn end_work(&mut self, now: Duration) {
        let time = self.time(now);
        self.profiler.end_work(time);
        self.last_work = time - self.began;
    }

    pub(crate) fn end_pulse(&mut self, now: Duration, shares: impl FnOnce() -> Vec<Share>) {
        let time = self.time(now);
        self.profiler.end_pulse(time);
        self.stage = Stage::Outside;
        self.slowest.offer(self.last_work, now, || {
            let trace = self
                .profiler
                .recent()
                .next_back()
                .expect("one has just ended");
            SlowPulse::new(&trace, &shares(), now)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: fn(u64) -> Duration = Duration::from_millis;

    fn span(pulses: &mut Pulses, name: &str, [from, to]: [u64; 2]) {
        pulses.begin_span(name, Some(Tick(0)), MS(from)).unwrap();
        pulses.end_span(MS(to)).unwrap();
    }

    /// A tick that is all one sweep.
    fn tick(pulses: &mut Pulses, tick: u64, [from, to]: [u64; 2]) {
        let (period, late) = (MS(100), MS(0));
        pulses.begin_tick(Tick(tick), Slot { period, late }, MS(from));
        let mark = pulses.enter("mobs", Category::Sweep, MS(from));
        assert_eq!(pulses.end_span(MS(from)), Err(PW_NO_SPAN));
        pulses
            .begin_span("left open", Some(Tick(0)), MS(to))
            .unwrap();
        pulses.leave(mark, MS(to));
        pulses.end_tick();
    }

    fn end(pulses: &mut Pulses, now: u64) -> (u64, u128, Vec<(String, u128)>) {
        pulses.end_work(MS(now));
        pulses.end_pulse(MS(now), Vec::new);
        let slow = pulses
            .slowest()
            .into_iter()
            .max_by_key(|it| it.ended)
            .unwrap();
        let causes = slow
            .causes
            .iter()
            .map(|it| (it.name.clone(), it.time.as_millis()));
        (slow.tick.0, slow.work.as_millis(), causes.collect())
    }

    fn causes<const N: usize>(causes: [(&str, u128); N]) -> Vec<(String, u128)> {
        causes.map(|(name, time)| (name.into(), time)).into()
    }

    #[test]
    fn a_pulse_has_the_spans_before_its_tick_and_none_of_the_waits() {
        let pulses = &mut Pulses::new();
        span(pulses, "input", [1_000, 1_010]);
        span(pulses, "input", [1_500, 1_520]);
        tick(pulses, 7, [2_000, 2_080]);
        assert!(pulses.is_complete());
        assert_eq!(
            end(pulses, 2_080),
            (7, 110, causes([("mobs", 80), ("input", 30)]))
        );
        tick(pulses, 8, [3_000, 3_005]);
        assert_eq!(end(pulses, 3_005), (8, 5, causes([("mobs", 5)])));
        assert_eq!(pulses.profiler().totals().overflows, 1);
    }

    #[test]
    fn a_span_around_ticks_keeps_each_pulse_going_and_has_its_share_in_both() {
        let pulses = &mut Pulses::new();
        pulses.begin_span("frame", Some(Tick(0)), MS(0)).unwrap();
        tick(pulses, 0, [3, 10]);
        assert!(!pulses.is_complete());
        assert_eq!(
            end(pulses, 11),
            (0, 11, causes([("mobs", 7), ("frame", 4)]))
        );
        tick(pulses, 1, [11, 16]);
        span(pulses, "output", [16, 56]);
        pulses.end_span(MS(58)).unwrap();
        assert!(pulses.is_complete());
        let expected = causes([("output", 40), ("mobs", 5), ("frame", 2)]);
        assert_eq!(end(pulses, 58), (1, 47, expected));
    }

    #[test]
    fn spans_of_a_frozen_game_count_for_nothing() {
        let pulses = &mut Pulses::new();
        pulses.begin_span("input", None, MS(0)).unwrap();
        pulses.end_span(MS(500)).unwrap();
        tick(pulses, 0, [600, 601]);
        assert_eq!(end(pulses, 601), (0, 1, causes([("mobs", 1)])));
    }
}
