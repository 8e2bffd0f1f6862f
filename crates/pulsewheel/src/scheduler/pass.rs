//! The policy of one pass: which lane gives the next event, and when to stop. It sees only the
//! first deadline of each lane and the clock.

use std::time::Duration;

use super::budget::{Budget, Limits, NO_LIMIT};
use super::stopwatch::Stopwatch;
use super::usual_cost::UsualCost;
use super::wheel::LARGEST_BATCH;
use super::{Config, Cut, PassReport, Stop};
use crate::time::{Tick, Ticks, Timebase};

/// From this lateness on, urgent timers go after ordinary ones of the same deadline, so that a
/// stream of them cannot starve the rest.
pub(crate) const URGENCY_LAPSES: Ticks = Ticks(2);

/// Each priority has a wheel of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    Ordinary,
    Urgent,
}

impl Lane {
    pub(super) const BOTH: [Lane; 2] = [Lane::Ordinary, Lane::Urgent];
}

/// The deadline of the first due event in each lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Heads {
    pub(crate) ordinary: Option<Tick>,
    pub(crate) urgent: Option<Tick>,
    /// Whether any due event of the ordinary lane is outside its wheel.
    pub(crate) any_latecomer: bool,
}

impl Heads {
    fn first(self, now: Tick) -> Option<Lane> {
        let Some(urgent) = self.urgent else {
            return self.ordinary.map(|_| Lane::Ordinary);
        };
        let ordinary_first = self.ordinary.is_some_and(|ordinary| {
            ordinary < urgent || (ordinary == urgent && now - urgent >= URGENCY_LAPSES)
        });
        Some(if ordinary_first {
            Lane::Ordinary
        } else {
            Lane::Urgent
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Closed,
    Share,
    InOrder { share_ran: u64 },
    Stopped(Cut),
}

/// What must be done between two events. *Timed* means that a handler is out, and being timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pace {
    /// The next event is the ordinary wheel's, until its batch or the time runs out.
    PlainTimed,
    Plain,
    /// As `PlainTimed`, but the observer hears of each event.
    WatchedTimed,
    /// Each event must be chosen.
    CarefulTimed,
    Careful,
}

#[derive(Debug)]
pub(crate) struct Pass {
    ran: u64,
    pace: Pace,
    /// Whether the observer hears of each event, so that none may take the plain path.
    pub(crate) watched: bool,
    phase: Phase,
    pub(super) stopwatch: Stopwatch,
    usual_cost: UsualCost,
    limits: Limits,
    share: Limits,
    replaying: Option<Cut>,
    pub(crate) next_replay: Option<Cut>,
    pub(crate) budget: Budget,
}

/// What passes leave behind that can change a later one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Carried {
    ran: u64,
    next_replay: Option<Cut>,
    debt_window: Option<u8>,
    mean_cost: Option<u64>,
}

impl Pass {
    pub(crate) fn new(config: &Config, clock: Timebase) -> Pass {
        let budget = Budget::new(config);
        Pass {
            ran: 0,
            pace: Pace::Careful,
            watched: false,
            phase: Phase::Closed,
            stopwatch: Stopwatch::new(clock),
            usual_cost: UsualCost::default(),
            limits: budget.limits(0, 0),
            share: budget.share,
            replaying: None,
            next_replay: None,
            budget,
        }
    }

    /// It is closed.
    pub(super) fn carried(&self) -> Carried {
        let Pass {
            ran,
            next_replay,
            budget,
            stopwatch,
            // Only diagnostics read it.
            usual_cost: _,
            // The next pass sets these afresh.
            pace: _,
            watched: _,
            phase: _,
            limits: _,
            share: _,
            replaying: _,
        } = self;
        Carried {
            ran: *ran,
            next_replay: *next_replay,
            debt_window: budget.window,
            mean_cost: stopwatch.mean(),
        }
    }

    pub(super) fn set_carried(&mut self, carried: Carried) {
        (self.ran, self.next_replay) = (carried.ran, carried.next_replay);
        self.budget.window = carried.debt_window;
        self.stopwatch.set_mean(carried.mean_cost);
    }

    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.phase != Phase::Closed
    }

    pub(crate) fn open(&mut self, debt: u64) {
        self.replaying = self.next_replay.take();
        let untimed = |events| Limits {
            events,
            time: NO_LIMIT,
        };
        (self.limits, self.share) = match self.replaying {
            Some(cut) => (untimed(cut.ran), untimed(cut.share)),
            None => (
                self.budget.limits(debt, self.stopwatch.mean().unwrap_or(0)),
                self.budget.share,
            ),
        };
        self.phase = Phase::Share;
        self.ran = 0;
        self.stopwatch.start();
    }

    /// Notes that the last handler has returned. Says whether [`Pass::choose`] is sure to take the
    /// next event from the ordinary wheel's batch, if that has one.
    #[inline(always)]
    pub(crate) fn lap(&mut self) -> bool {
        if self.pace == Pace::PlainTimed {
            if !self.stopwatch.lap(&self.limits.time) {
                return true;
            }
            self.pace = Pace::CarefulTimed;
            return false;
        }
        self.pace == Pace::Plain || self.careful_lap()
    }

    #[inline(never)]
    fn careful_lap(&mut self) -> bool {
        if self.is_timing() && self.stopwatch.lap(&self.limits.time) {
            self.pace = Pace::CarefulTimed;
        }
        false
    }

    /// Whether only the observer kept the last [`lap`](Self::lap) from being sure.
    #[inline(always)]
    pub(crate) fn is_sure_but_watched(&self) -> bool {
        self.pace == Pace::WatchedTimed
    }

    fn is_timing(&self) -> bool {
        !matches!(self.pace, Pace::Plain | Pace::Careful)
    }

    /// The time so far, for the observer. Without a time limit `lap` reads no clock, so this does;
    /// then no limit depends on the reading, and the mean cost never sees it.
    #[inline]
    pub(crate) fn observed_elapsed(&mut self) -> u64 {
        if !self.is_timing()
            && matches!(self.phase, Phase::Share | Phase::InOrder { .. })
            && self.ran > 0
        {
            self.stopwatch.read();
        }
        self.stopwatch.elapsed()
    }

    /// What a handler usually takes, in nanoseconds. Until enough passes have closed to tell, it is
    /// the stopwatch's average.
    pub(crate) fn usual_cost(&self) -> Option<f64> {
        let average = || Some(self.stopwatch.mean()? as f64);
        self.usual_cost.mean().or_else(average)
    }

    /// Whether the event limit is too far off to end the pass within a batch.
    #[inline]
    pub(crate) fn has_room_for_batch(&self) -> bool {
        self.ran + LARGEST_BATCH <= self.limits.events
    }

    #[inline(always)]
    pub(crate) fn count_event(&mut self) {
        self.ran += 1;
    }

    /// The events of the open pass, or else of the last.
    pub(super) fn handed_out(&self) -> u64 {
        self.ran
    }

    /// The lane of the next event, or `None` once the pass has stopped.
    pub(crate) fn choose(&mut self, heads: Heads, now: Tick) -> Option<Lane> {
        if self.has_stopped() {
            return None;
        }
        let lane = heads
            .first(now)
            .ok_or(Stop::Drained)
            .and_then(|first| self.admit(first, heads));
        match lane {
            Ok(_) => self.set_pace(heads),
            Err(stop) => drop(self.stop(stop)),
        }
        lane.ok()
    }

    /// Admits and counts one more step of the work in hand, which is this lane's, whatever else is
    /// due. But urgent work that has used up the share gives way to what is older.
    pub(crate) fn step(&mut self, lane: Lane, mut heads: Heads, now: Tick) -> bool {
        if lane == Lane::Urgent {
            let is_behind = heads.ordinary.is_some_and(|deadline| deadline < now);
            if self.phase == Phase::Share && !self.has_share() && is_behind {
                return false;
            }
            heads.urgent = Some(now);
        }
        // The step uses up room that the plain path would count on.
        (heads.ordinary, heads.any_latecomer) = (Some(now), true);
        let is_admitted = self.choose(heads, now).is_some();
        self.ran += u64::from(is_admitted);
        is_admitted
    }

    pub(crate) fn has_stopped(&self) -> bool {
        matches!(self.phase, Phase::Stopped(_))
    }

    fn has_share(&self) -> bool {
        self.ran < self.share.events && self.stopwatch.elapsed() < self.share.time
    }

    fn set_pace(&mut self, heads: Heads) {
        let is_sure = heads.urgent.is_none() && !heads.any_latecomer && self.has_room_for_batch();
        self.pace = match (is_sure, self.budget.is_timed()) {
            (true, true) if self.watched => Pace::WatchedTimed,
            (true, true) => Pace::PlainTimed,
            (true, false) if !self.watched => Pace::Plain,
            (_, true) => Pace::CarefulTimed,
            (_, false) => Pace::Careful,
        };
    }

    fn admit(&mut self, first: Lane, heads: Heads) -> Result<Lane, Stop> {
        if let Some(cut) = self.replaying.filter(|cut| self.ran >= cut.ran) {
            // More is due than in the recorded pass, so this one did not drain.
            return Err(if cut.stop == Stop::Drained {
                Stop::Events
            } else {
                cut.stop
            });
        }
        if self.phase == Phase::Share {
            if heads.urgent.is_some() && self.has_share() {
                return Ok(Lane::Urgent);
            }
            // Time beyond the share is forgiven, and no limit is checked for this one event.
            let forgiven = self.stopwatch.elapsed().saturating_sub(self.share.time);
            self.limits.time = self.limits.time.saturating_add(forgiven);
            self.phase = Phase::InOrder {
                share_ran: self.ran,
            };
        } else if self.ran >= self.limits.events {
            return Err(Stop::Events);
        } else if self.stopwatch.elapsed() >= self.limits.time {
            return Err(Stop::Time);
        }
        Ok(first)
    }

    fn stop(&mut self, stop: Stop) -> Cut {
        let share = match self.phase {
            Phase::Stopped(cut) => return cut,
            Phase::InOrder { share_ran } => share_ran,
            Phase::Closed | Phase::Share => self.ran,
        };
        if !self.is_timing() && self.ran > 0 {
            self.stopwatch.read();
        }
        let cut = Cut {
            share,
            ran: self.ran,
            stop,
        };
        (self.phase, self.pace) = (Phase::Stopped(cut), Pace::Careful);
        cut
    }

    pub(crate) fn close(&mut self, tick: Tick, deferred: u64) -> PassReport {
        self.lap();
        let cut = self.stop(if deferred == 0 {
            Stop::Drained
        } else {
            Stop::Host
        });
        self.phase = Phase::Closed;
        self.budget.end_pass(deferred);
        if self.budget.is_timed() {
            self.usual_cost
                .add_pass(cut.ran, self.stopwatch.elapsed(), self.stopwatch.slowest());
            if deferred == 0 {
                self.usual_cost.end_backlog();
            }
        }
        let elapsed = Duration::from_nanos(self.stopwatch.elapsed());
        PassReport {
            tick,
            ran: cut.ran,
            deferred,
            stopped_by: cut.stop,
            elapsed,
            cut,
        }
    }
}
