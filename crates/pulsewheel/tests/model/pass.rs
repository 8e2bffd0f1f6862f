//! The model's passes: order, limits, catch-up and the urgent share. Times are in nanoseconds.

use pulsewheel::{EventId, Fired, Owner, PassReport, Stop};

use crate::list::List;
use crate::spec::{LAST_START, Settings};

/// A `Fired` that the model can build and compare.
#[derive(Debug, PartialEq)]
pub(crate) struct Run {
    id: EventId,
    event: u64,
    due: u64,
    late: u64,
    missed: u64,
    last: bool,
    owner: Option<Owner>,
    target: Option<Owner>,
    tie: Option<Owner>,
    key: Option<u64>,
}

impl From<&Fired<u64>> for Run {
    fn from(fired: &Fired<u64>) -> Run {
        let Fired {
            id,
            event,
            due,
            late,
            missed,
            last,
            owner,
            target,
            tie,
            key,
            ..
        } = *fired;
        Run {
            id,
            event,
            due: due.0,
            late: late.0,
            missed,
            last,
            owner,
            target,
            tie,
            key,
        }
    }
}

/// A `PassReport` that the model can build and compare.
#[derive(Debug, PartialEq)]
pub(crate) struct Report {
    tick: u64,
    ran: u64,
    deferred: u64,
    stopped_by: Stop,
    pub(crate) elapsed: u64,
}

impl From<&PassReport> for Report {
    fn from(report: &PassReport) -> Report {
        let PassReport {
            tick,
            ran,
            deferred,
            stopped_by,
            elapsed,
            ..
        } = *report;
        Report {
            tick: tick.0,
            ran,
            deferred,
            stopped_by,
            elapsed: elapsed.as_nanos() as u64,
        }
    }
}

#[derive(Clone, Debug)]
struct Pass {
    opened: u64,
    event_limit: Option<u64>,
    time_limit: Option<u64>,
    ran: u64,
    ran_after_share: u64,
    in_share: bool,
    /// What the share took beyond its allowance.
    forgiven: u64,
    /// Why it stopped, and after how long.
    stopped: Option<(Stop, u64)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub(crate) list: List,
    pub(crate) clock: u64,
    settings: Settings,
    pass: Option<Pass>,
    window: Option<u64>,
    mean_cost: Option<u64>,
    handed_out_at: Option<u64>,
}

impl Model {
    pub(crate) fn new(settings: Settings, list: List) -> Self {
        Self {
            list,
            clock: 0,
            settings,
            pass: None,
            window: None,
            mean_cost: None,
            handed_out_at: None,
        }
    }

    fn count_before(&self, tick: u64) -> u64 {
        let may_run = self.list.entries.iter().filter(|entry| entry.may_run());
        may_run
            .filter(|entry| entry.deadline(self.list.now) < tick)
            .count() as u64
    }

    fn open(&self) -> Pass {
        let s = &self.settings;
        let debt = self.debt();
        let window = self.window.unwrap_or(4);
        let extra_events = debt.div_ceil(window).min(s.catch_up_events);
        let extra_time = (debt * self.mean_cost.unwrap_or(0))
            .div_ceil(window)
            .min(s.catch_up_time);
        Pass {
            opened: self.clock,
            event_limit: (s.event_budget > 0).then_some(s.event_budget + extra_events),
            time_limit: (s.time_budget > 0).then_some(s.time_budget + extra_time),
            ran: 0,
            ran_after_share: 0,
            in_share: s.priorities && s.urgent_share > 0,
            forgiven: 0,
            stopped: None,
        }
    }

    fn sample_cost(&mut self) {
        if let Some(start) = self.handed_out_at.take() {
            let sample = self.clock - start;
            self.mean_cost = Some(
                self.mean_cost
                    .map_or(sample, |mean| (15 * mean + sample) / 16),
            );
        }
    }

    fn first_due(&self, urgent_only: bool) -> Option<usize> {
        let now = self.list.now;
        let ranked = self
            .list
            .entries
            .iter()
            .enumerate()
            .filter_map(|(index, entry)| {
                let deadline = entry.may_run().then(|| entry.deadline(now))?;
                let urgent = entry.spec.urgent && self.settings.priorities;
                let behind = urgent == (now - deadline >= 2);
                (urgent || !urgent_only).then_some((deadline, behind, entry.sequence, index))
            });
        ranked.min().map(|(.., index)| index)
    }

    fn choose(&self, pass: &mut Pass) -> Result<usize, Stop> {
        let s = &self.settings;
        let elapsed = self.clock - pass.opened;
        if pass.in_share {
            let allowance = s.time_budget * s.urgent_share / 100;
            let spent = s.event_budget > 0
                && pass.ran >= (s.event_budget * s.urgent_share).div_ceil(100)
                || s.time_budget > 0 && elapsed >= allowance;
            if let Some(index) = self.first_due(true).filter(|_| !spent) {
                return Ok(index);
            }
            pass.in_share = false;
            pass.forgiven = elapsed.saturating_sub(allowance);
        }
        let index = self.first_due(false).ok_or(Stop::Drained)?;
        if pass.ran_after_share > 0 {
            if pass.event_limit.is_some_and(|limit| pass.ran >= limit) {
                return Err(Stop::Events);
            }
            if pass
                .time_limit
                .is_some_and(|limit| elapsed - pass.forgiven >= limit)
            {
                return Err(Stop::Time);
            }
        }
        pass.ran_after_share += 1;
        Ok(index)
    }

    /// With `kept`, a timer outlives its last run.
    pub(crate) fn next_due(&mut self, kept: bool) -> Option<Run> {
        self.sample_cost();
        let mut pass = self.pass.take().unwrap_or_else(|| self.open());
        self.list.pass_open = true;
        let mut run = None;
        if pass.stopped.is_none() {
            match self.choose(&mut pass) {
                Ok(index) => {
                    pass.ran += 1;
                    self.handed_out_at = Some(self.clock);
                    run = Some(self.hand_out(index, kept));
                }
                Err(stop) => pass.stopped = Some((stop, self.clock - pass.opened)),
            }
        }
        self.pass = Some(pass);
        run
    }

    fn hand_out(&mut self, index: usize, kept: bool) -> Run {
        let now = self.list.now;
        let entry = self.list.entries[index].clone();
        let due = entry.deadline(now);
        let beat = self.list.count_run(index);
        match (beat.last, kept) {
            (false, _) => {}
            (true, true) => self.list.keep_spent(index),
            (true, false) => drop(self.list.remove(index)),
        }
        Run {
            id: entry.id,
            event: entry.event,
            due,
            late: now - due,
            missed: beat.missed,
            last: beat.last,
            owner: entry.spec.owner,
            target: entry.spec.target,
            tie: entry.spec.tie,
            key: entry.spec.key,
        }
    }

    /// The timers that may run and are overdue.
    pub(crate) fn debt(&self) -> u64 {
        self.count_before(self.list.now)
    }

    pub(crate) fn advance(&mut self) -> Report {
        self.sample_cost();
        let pass = self.pass.take().unwrap_or_else(|| self.open());
        let tick = self.list.now;
        let deferred = self.count_before(tick + 1);
        let early = if deferred == 0 {
            Stop::Drained
        } else {
            Stop::Host
        };
        let (stopped_by, elapsed) = pass.stopped.unwrap_or((early, self.clock - pass.opened));
        self.window = match self.window {
            _ if deferred == 0 => None,
            None => Some(3),
            Some(1) => Some(4),
            Some(left) => Some(left - 1),
        };
        self.list.pass_time(1);
        Report {
            tick,
            ran: pass.ran,
            deferred,
            stopped_by,
            elapsed,
        }
    }

    pub(crate) fn skip_idle(&mut self, until: u64) -> u64 {
        let goal = self
            .list
            .next_deadline()
            .unwrap_or(u64::MAX)
            .min(until)
            .min(LAST_START);
        if self.list.pass_open || goal <= self.list.now {
            return 0;
        }
        self.window = None;
        let skipped = goal - self.list.now;
        self.list.pass_time(skipped);
        skipped
    }
}
