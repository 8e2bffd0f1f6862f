//! Drives the scheduler and the model through passes in every way that a host may.

use std::cell::Cell;
use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use pulsewheel::{Cut, EventId, Fired, Host, ManualClock, PassReport, Scheduler, Ticks};

use crate::dice::Dice;
use crate::list::{Foreign, List};
use crate::ops::Op;
use crate::pass::{Model, Report, Run};
use crate::spec::Settings;

const OPS_SHOWN: usize = 12;

thread_local!(pub(crate) static OPERATIONS: Cell<u64> = const { Cell::new(0) });

pub(crate) struct Harness {
    pub(crate) real: Scheduler<u64>,
    pub(crate) model: Model,
    pub(crate) dice: Dice,
    pub(crate) issued: HashSet<EventId>,
    seed: u64,
    settings: Settings,
    clock: ManualClock,
    /// The cuts still to replay. The model keeps the first run's time; the scheduler gets another.
    recording: Option<VecDeque<Cut>>,
    /// Whether the next pass has been given its cut.
    cut_given: bool,
    recent: VecDeque<(u64, Op)>,
}

impl Host for Harness {
    type Event = u64;

    fn scheduler(&mut self) -> &mut Scheduler<u64> {
        &mut self.real
    }
}

impl Harness {
    pub(crate) fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let settings = dice.settings();
        let clock = ManualClock::new();
        let mut other = Scheduler::new();
        let foreign = Foreign {
            id: other.schedule(Ticks(1), ()).unwrap(),
            owner: other.add_owner(0),
        };
        let mut real = Scheduler::with_clock(settings.config(), clock.clone()).unwrap();
        // Watched events take a path of their own.
        if seed.is_multiple_of(3) {
            real.start_analytics(Default::default()).unwrap();
        }
        Self {
            real,
            model: Model::new(settings, List::new(&settings, foreign)),
            dice,
            issued: HashSet::new(),
            seed,
            settings,
            clock,
            recording: None,
            cut_given: false,
            recent: VecDeque::new(),
        }
    }

    pub(crate) fn replaying(mut self, cuts: Vec<Cut>) -> Self {
        self.recording = Some(cuts.into());
        self
    }

    /// Returns where each pass ended.
    pub(crate) fn play(mut self, passes: u64) -> Vec<Cut> {
        let mut cuts = Vec::new();
        for _ in 0..passes {
            #[cfg(feature = "serde")]
            if self.dice.percent(5) && !self.cut_given {
                self.swap_for_restored_copy();
            }
            cuts.push(self.tick());
        }
        self.compare_everything();
        cuts
    }

    /// Before and after it no pass is open, so the scheduler may be swapped or rolled back.
    pub(crate) fn tick(&mut self) -> Cut {
        self.between_passes();
        self.pass()
    }

    fn between_passes(&mut self) {
        if self.dice.percent(10) {
            self.compare_everything();
        }
        if self.dice.percent(50) {
            self.give_cut();
        }
        self.random_ops(6);
        if self.dice.percent(25) {
            let now = self.model.list.now;
            self.step(Op::SkipIdle(now + (1 << 20)));
        }
        self.spend_time();
        self.give_cut();
        self.cut_given = false;
    }

    #[cfg(feature = "serde")]
    fn swap_for_restored_copy(&mut self) {
        let bytes = self.real.snapshot().unwrap();
        self.real =
            Scheduler::restore_with_clock(&bytes, self.settings.config(), self.clock.clone())
                .unwrap();
        assert_eq!(self.real.snapshot().unwrap(), bytes);
    }

    fn pass(&mut self) -> Cut {
        let report = match self.dice.rng.u32(0..10) {
            0 => self.close_early(),
            1..=4 => self.pull_to_the_end(),
            _ => {
                let report = self.run_tick(|harness, fired| harness.handle(fired, false));
                assert_eq!(self.model.next_due(false), None, "the pass ended too soon");
                report
            }
        };
        self.compare_report(&report);
        self.compare_totals();
        report.cut
    }

    fn close_early(&mut self) -> PassReport {
        for _ in 0..self.dice.rng.u32(..4) {
            self.pull();
        }
        self.real.advance()
    }

    fn pull_to_the_end(&mut self) -> PassReport {
        while self.pull() {}
        self.spend_time();
        self.random_ops(2);
        if self.dice.percent(30) {
            self.give_cut();
        }
        assert!(!self.pull());
        self.real.advance()
    }

    fn pull(&mut self) -> bool {
        let kept = self.dice.percent(10);
        let fired = match kept {
            true => self.real.next_due_held(),
            false => self.real.next_due(),
        };
        let Some(fired) = fired else {
            assert_eq!(self.model.next_due(kept), None, "the pass ended too soon");
            return false;
        };
        self.handle(fired, kept);
        true
    }

    fn handle(&mut self, fired: Fired<u64>, kept: bool) {
        assert_eq!(Some(Run::from(&fired)), self.model.next_due(kept));
        self.spend_time();
        if kept && fired.last && self.dice.percent(80) {
            let again = Op::ResumeAfter(fired.id, self.dice.ticks(self.model.list.now));
            let goes_on = self.dice.percent(50);
            self.step(if goes_on { again } else { Op::Cancel(fired.id) });
        }
        if self.dice.percent(if fired.last { 2 } else { 25 }) {
            let op = self.dice.op_on(fired.id, &self.model.list);
            self.step(op);
        }
        if self.dice.percent(20) {
            self.random_ops(2);
        }
    }

    fn compare_report(&mut self, report: &PassReport) {
        let mut expected = self.model.advance();
        let real = Report::from(report);
        if self.recording.is_some() {
            expected.elapsed = real.elapsed;
        }
        assert_eq!(real, expected);
    }

    fn give_cut(&mut self) {
        if !std::mem::replace(&mut self.cut_given, true)
            && let Some(cut) = self.recording.as_mut().and_then(VecDeque::pop_front)
        {
            self.real.replay(cut);
        }
    }

    fn spend_time(&mut self) {
        let cost = self.dice.cost();
        self.model.clock += cost;
        // A replay runs on a far faster or a far slower machine.
        let scale = if self.recording.is_some() {
            self.seed % 2 * 50
        } else {
            1
        };
        self.clock.advance(Duration::from_nanos(cost * scale));
    }

    fn random_ops(&mut self, most: u32) {
        for _ in 0..self.dice.rng.u32(..=most) {
            let op = self.dice.op(&self.model.list);
            self.step(op);
        }
    }

    fn step(&mut self, op: Op) {
        OPERATIONS.set(OPERATIONS.get() + 1);
        self.recent.truncate(OPS_SHOWN - 1);
        self.recent.push_front((self.model.list.now, op));
        self.apply(op);
        self.compare_totals();
        if self.dice.percent(2) {
            self.compare_everything();
        }
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for (tick, op) in self.recent.iter().rev() {
                eprintln!("tick {tick}: {op:?}");
            }
            eprintln!(
                "failed on tick {} with {:?}",
                self.model.list.now, self.settings
            );
            eprintln!("repeat it with PULSEWHEEL_SEED={}", self.seed);
        }
    }
}
