//! What was seen of one family, and the figures that all ways of fitting it need.

use std::ops::Range;

use pulsewheel::diagnostics::survey::{Family, Pattern};

use super::Stretch;
use crate::load::census::Pending;
use crate::load::measured::{Load, Role};

/// The share of events that rounding or missed beats may cost a load.
pub(super) const TOLERANCE: f64 = 0.03;
/// One-shots count as re-arming themselves if this share was seen to.
const MOSTLY: f64 = 0.9;
/// An event that takes this share of a pass counts double in the search for bursts, and so on.
const COSTLY: f64 = 0.05;
const HIGHEST_WEIGHT: f64 = 20.0;

/// Runs that were due on one pulse, and ran in one pass. Times are in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(in crate::load) struct Row {
    /// Negative if that was before the stretch.
    pub(in crate::load) due: i64,
    pub(in crate::load) late: f64,
    pub(in crate::load) count: f64,
    pub(in crate::load) time: f64,
    pub(in crate::load) worst: f64,
    /// The share of them that has a successor, and the mean interval of those.
    pub(in crate::load) renewed: f64,
    pub(in crate::load) interval: f64,
    /// Whether that pass left a backlog, or outlasted its pulse.
    pub(in crate::load) strained: bool,
}

pub(super) fn events<'a>(rows: impl IntoIterator<Item = &'a Row>) -> f64 {
    rows.into_iter().map(|row| row.count).sum()
}

/// The mean of a figure over events.
pub(super) fn mean<'a>(
    rows: impl IntoIterator<Item = &'a Row>,
    figure: impl Fn(&Row) -> f64,
) -> Option<f64> {
    let add = |(sum, count), row: &Row| (sum + figure(row) * row.count, count + row.count);
    let (sum, count) = rows.into_iter().fold((0.0, 0.0), add);
    (count > 0.0).then(|| sum / count)
}

pub(super) fn mean_cost<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<f64> {
    mean(rows, |row| row.time / row.count)
}

/// The figure that this share of the events stayed within.
pub(super) fn quantile(rows: &[Row], share: f64, figure: impl Fn(&Row) -> f64) -> Option<f64> {
    let mut figures = Vec::from_iter(rows.iter().map(|row| (figure(row), row.count)));
    figures.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = events(rows) * share;
    figures.into_iter().find_map(|(figure, count)| {
        left -= count;
        (left <= 0.0).then_some(figure)
    })
}

#[derive(Debug)]
pub(in crate::load) struct Series {
    pub(in crate::load) family: Family,
    /// In the order in which they ran.
    pub(in crate::load) rows: Vec<Row>,
    pub(in crate::load) jitter: f64,
    /// These two are of its latest runs, even if those were before the stretch.
    pub(in crate::load) last_cost: Option<f64>,
    pub(in crate::load) last_interval: Option<f64>,
    /// By the census, which may be some way behind.
    pub(in crate::load) pending: Pending,
    /// Its part of the backlog at the end.
    pub(in crate::load) waiting: Pending,
}

/// How a family's timers come round again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rhythm {
    /// The mean, in pulses.
    pub(super) interval: f64,
    /// Whether nearly all have that very interval, and it is a whole number.
    pub(super) is_exact: bool,
    pub(super) delay: bool,
    jitter: f64,
}

impl Rhythm {
    pub(super) fn every(&self) -> u64 {
        self.interval.round().max(1.0) as u64
    }

    pub(super) fn jitter(&self) -> u64 {
        (self.jitter.round() as u64).min(self.every() - 1)
    }

    /// The pulses from the deadline of these runs to that of their next.
    pub(super) fn cycle(&self, row: &Row) -> f64 {
        match self.delay {
            true => self.interval + row.late,
            false => self.interval * ((row.late / self.interval).floor() + 1.0),
        }
    }

    pub(super) fn repeating(&self, load: Load) -> Load {
        Load {
            every: Some(self.every()),
            delay: self.delay,
            jitter: self.jitter(),
            ..load
        }
    }
}

impl Series {
    /// A family that is known only from the backlog.
    pub(in crate::load) fn waiting(family: Family, waiting: Pending) -> Series {
        Series {
            family,
            rows: Vec::new(),
            jitter: 0.0,
            last_cost: None,
            last_interval: None,
            pending: Pending::default(),
            waiting,
        }
    }

    pub(super) fn time(&self) -> f64 {
        self.rows.iter().map(|row| row.time).sum()
    }

    /// All its events that were due before this pulse have run. Urgent ones pass a backlog.
    pub(super) fn settled(&self, stretch: &Stretch) -> usize {
        let newest = self.rows.iter().map(|row| row.due).max().unwrap_or(0);
        let has_passed = self.family.urgent && self.waiting.spans.is_empty();
        match newest.max(0) as usize {
            newest if has_passed && newest > stretch.settled => newest + 1,
            newest => newest.max(stretch.settled),
        }
    }

    /// `None` if its timers do not come round again.
    pub(super) fn rhythm(&self, rows: &[Row]) -> Option<Rhythm> {
        let delay = !matches!(self.family.pattern, Pattern::Rate(_));
        let jitter = (self.jitter.max(self.pending.jitter)).max(self.waiting.jitter);
        let rhythm = |interval: f64, is_exact, delay| Rhythm {
            interval: interval.max(1.0),
            is_exact,
            delay,
            jitter,
        };
        let Some(renewed) = mean(rows, |row| row.renewed) else {
            let sighted = self.pending.interval().or(self.waiting.interval());
            return Some(rhythm(sighted.or(self.last_interval)?, false, delay));
        };
        if renewed < MOSTLY {
            return None;
        }
        let usual = |interval: fn(&Row) -> f64| {
            let usual = quantile(rows, 0.5, interval)?.round();
            let share = mean(rows, |row| f64::from((interval(row) - usual).abs() < 0.01))?;
            (share >= MOSTLY).then_some(usual)
        };
        let by_gap = usual(|row| row.interval).map(|it| rhythm(it, true, delay));
        // A one-shot that counts from its own deadline keeps its beat. Only lateness shows which it
        // does, but one that is alone of its kind is likely to be a job, and most of those do.
        let by_beat = usual(|row| row.interval + row.late).map(|it| rhythm(it, true, false));
        let exact = match self.family.pattern {
            Pattern::Once if self.pending.count() <= 1.0 => by_beat.or(by_gap),
            Pattern::Once => by_gap.or(by_beat),
            _ => by_gap,
        };
        if exact.is_some() {
            return exact;
        }
        let interval = mean(rows, |row| row.interval * row.renewed)? / renewed;
        Some(rhythm(interval, false, delay))
    }
}

/// Some of a family's runs, to be fitted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Runs<'a> {
    pub(super) stretch: &'a Stretch,
    pub(super) series: &'a Series,
    pub(super) rows: &'a [Row],
    /// As [`Series::settled`].
    pub(super) settled: usize,
    pub(super) cost: Option<f64>,
}

impl Runs<'_> {
    pub(super) fn rhythm(&self) -> Option<Rhythm> {
        self.series.rhythm(self.rows)
    }

    pub(super) fn due(&self, pulses: Range<i64>) -> impl Iterator<Item = &Row> {
        self.rows
            .iter()
            .filter(move |row| pulses.contains(&row.due))
    }

    pub(super) fn events_due(&self, pulses: Range<i64>) -> f64 {
        events(self.due(pulses))
    }

    pub(super) fn settled_rows(&self) -> impl Iterator<Item = &Row> {
        self.due(0..self.settled as i64)
    }

    /// How many were due on each settled pulse.
    pub(super) fn counts(&self) -> Vec<f64> {
        let mut counts = vec![0.0; self.settled];
        (self.settled_rows()).for_each(|row| counts[row.due as usize] += row.count);
        counts
    }

    /// How much the timing of one event matters.
    pub(super) fn weight(&self) -> f64 {
        let share = self.cost.unwrap_or(0.0) / self.stretch.room();
        (1.0 + share / COSTLY).min(HIGHEST_WEIGHT)
    }

    /// Whether lateness has made its timers come round less often than their interval says.
    pub(super) fn is_slowed(&self, rhythm: &Rhythm) -> bool {
        let cycle = mean(self.rows, |row| rhythm.cycle(row));
        cycle.is_some_and(|cycle| cycle > rhythm.interval * (1.0 + TOLERANCE))
    }

    /// Timers that are dealt over their interval, and came round every `cycle` pulses. `None` if
    /// they are too few to be a whole number.
    pub(super) fn spread(
        &self,
        rhythm: &Rhythm,
        timers: f64,
        cycle: f64,
        first: usize,
    ) -> Option<Load> {
        // The count makes up for the rounding of the interval.
        let every = rhythm.every() as f64;
        let timers = match rhythm.delay {
            true => timers * (cycle - rhythm.interval + every) / cycle,
            false => timers * every / rhythm.interval,
        };
        let load = rhythm.repeating(self.load(Role::Timers, timers, first, every as usize));
        ((timers.round() / timers - 1.0).abs() <= TOLERANCE).then_some(load)
    }

    /// Timers that fire once.
    pub(super) fn load(&self, role: Role, count: f64, first: usize, width: usize) -> Load {
        Load {
            role,
            count: count.round() as u64,
            first: first as u64,
            width: width as u64,
            cost_ns: (self.cost.or(self.series.last_cost)).map(|cost| cost.round() as u64),
            ..Load::default()
        }
    }
}
