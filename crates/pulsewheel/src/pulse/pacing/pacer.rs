//! The pacer, and the blocking runner that sits on it.

use std::mem;
use std::time::Duration;

use super::control::Gait;
use super::grid::Grid;
use super::{Beat, Control, Overrun, Pace, Speed, Totals};
use crate::time::{Clock, Rate};

/// Says when to run a pulse. A late wake-up never shifts the beat.
#[derive(Debug)]
pub struct Pacer {
    rate: Rate,
    overrun: Overrun,
    control: Control,
    speed: Speed,
    /// `None` before the first pulse and after a freeze, when the next pulse starts the beat.
    grid: Option<Grid>,
    /// The number on the grid of the next pulse.
    next: u64,
    last_due: Duration,
    /// Pulses run since there was last time to wait.
    in_a_row: u64,
    unreported_drops: u64,
    totals: Totals,
}

impl Pacer {
    /// The first pulse is due at the first [`poll`](Self::poll).
    pub fn new(rate: Rate, overrun: Overrun) -> Pacer {
        Pacer {
            rate,
            overrun,
            control: Control::new(),
            speed: Speed::NORMAL,
            grid: None,
            next: 0,
            last_due: Duration::ZERO,
            in_a_row: 0,
            unreported_drops: 0,
            totals: Totals::default(),
        }
    }

    /// A handle for any thread.
    pub fn control(&self) -> Control {
        self.control.clone()
    }

    /// Pulses run and dropped, and the time lost.
    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// What to do at `now`, a time on any monotonic clock. Ask again as soon as each pulse is done:
    /// that is how it learns whether the pulse ended in time.
    pub fn poll(&mut self, now: Duration) -> Pace {
        let Some(turn) = self.control.next_turn() else {
            return Pace::Stopped;
        };
        if turn.loses_beat {
            self.grid = None;
        }
        self.change_speed(turn.speed, now);
        match turn.gait {
            Gait::Paced => {}
            Gait::Frozen => return Pace::Frozen,
            Gait::Sprint => {
                return Pace::Run(Beat {
                    deadline: now,
                    ..self.restart(now)
                });
            }
        }
        match self.grid {
            Some(grid) => self.keep_pace(grid, now),
            None => Pace::Run(self.restart(now)),
        }
    }

    /// Runs `pulse` on each beat of `clock`, sleeping in between, until it is [stopped](Control::stop).
    pub fn run(&mut self, clock: &impl Clock, mut pulse: impl FnMut(Beat)) {
        loop {
            match self.poll(clock.now()) {
                Pace::Run(beat) => pulse(beat),
                Pace::WaitUntil(time) => self.sleep(time.saturating_sub(clock.now())),
                Pace::Frozen => self.sleep(Duration::MAX),
                Pace::Stopped => return,
            }
        }
    }

    /// Blocks for `time`, or until an order is given that no poll has seen. On Windows, an order
    /// does not cut the last 20 ms short, since only a plain sleep ends on time there.
    pub fn sleep(&self, time: Duration) {
        self.control.wait_for_orders(time);
    }

    /// Notes that a pulse's work is done, for a loop that spends its wait on idle work.
    pub(crate) fn finished(&mut self, now: Duration) {
        if self.grid.is_some_and(|grid| now < grid.time_of(self.next)) {
            self.in_a_row = 0;
        }
    }

    fn keep_pace(&mut self, grid: Grid, now: Duration) -> Pace {
        let due = grid.time_of(self.next);
        if now <= due {
            self.in_a_row = 0;
        }
        let Some(late) = now.checked_sub(due) else {
            return Pace::WaitUntil(due);
        };
        let owed = grid.due_by(now).saturating_sub(self.next);
        let most_in_a_row = match self.overrun {
            Overrun::CatchUp(most) => most.max(1).into(),
            Overrun::Drift if owed + self.in_a_row > 1 => {
                self.totals.drift = self.totals.drift.saturating_add(late);
                return Pace::Run(Beat {
                    late,
                    ..self.restart(now)
                });
            }
            Overrun::Skip | Overrun::Drift => 1_u64,
        };
        let dropped = owed.saturating_sub(most_in_a_row - self.in_a_row);
        self.drop_pulses(grid, dropped);
        if dropped == owed {
            self.in_a_row = 0;
            return Pace::WaitUntil(grid.time_of(self.next));
        }
        Pace::Run(self.beat(grid, now))
    }

    /// Runs a pulse now, and counts the beat from it.
    fn restart(&mut self, now: Duration) -> Beat {
        let grid = Grid::new(now, self.rate, self.speed);
        (self.grid, self.next, self.in_a_row) = (Some(grid), 0, 0);
        self.beat(grid, now)
    }

    fn beat(&mut self, grid: Grid, now: Duration) -> Beat {
        self.last_due = grid.time_of(self.next);
        let late = now.saturating_sub(self.last_due);
        self.next = self.next.saturating_add(1);
        self.in_a_row += 1;
        self.totals.pulses += 1;
        Beat {
            deadline: grid.time_of(self.next),
            period: grid.period(),
            late,
            dropped: mem::take(&mut self.unreported_drops),
        }
    }

    /// The next pulse comes one new period after the last was due, or now if that has passed.
    fn change_speed(&mut self, speed: Speed, now: Duration) {
        if mem::replace(&mut self.speed, speed) == speed {
            return;
        }
        let Some(old) = self.grid else { return };
        // A backlog does not carry over to the new beat, so it is reported as lost.
        let backlog = old.due_by(now).saturating_sub(self.next).saturating_sub(1);
        if self.overrun == Overrun::Drift {
            self.totals.drift = self.totals.drift.saturating_add(old.span(backlog));
        } else {
            self.drop_pulses(old, backlog);
        }
        let mut grid = Grid::new(self.last_due, self.rate, speed);
        grid.origin = grid.time_of(1).max(now);
        (self.grid, self.next) = (Some(grid), 0);
    }

    fn drop_pulses(&mut self, grid: Grid, pulses: u64) {
        self.next += pulses;
        self.unreported_drops = self.unreported_drops.saturating_add(pulses);
        self.totals.dropped = self.totals.dropped.saturating_add(pulses);
        self.totals.drift = self.totals.drift.saturating_add(grid.span(pulses));
    }
}
