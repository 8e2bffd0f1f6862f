//! What the profiler tells, as plain data and as text. Names print quoted and escaped, and no
//! text ends in a line break.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use super::Category;
use crate::Tick;

/// Counts since the profiler was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Totals {
    /// The pulses that have ended. It is also the [number](PulseTrace::number) of the next to end.
    pub pulses: u64,
    /// The pulses whose work took longer than their period.
    pub overflows: u64,
    /// The spans that took longer than their threshold.
    pub slow: u64,
    /// The panics that were reported.
    pub panics: u64,
}

/// How long something took, over all of its calls. Percentiles are good to 1% or 16 ns, up to a
/// minute; the rest is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Summary {
    /// How many times it ran.
    pub calls: u64,
    /// Their time together.
    pub total: Duration,
    /// The median.
    pub p50: Duration,
    /// The 90th percentile.
    pub p90: Duration,
    /// The 99th percentile.
    pub p99: Duration,
    /// The longest.
    pub worst: Duration,
}

/// The statistics of one label.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct LabelReport {
    /// Its name. One of over 128 bytes is cut, and ends in a digest of the whole.
    pub name: String,
    /// Its category.
    pub category: Category,
    /// Whether this row, named `(other)`, stands for the category's names that found
    /// [no place](super::ProfilerConfig::max_labels).
    pub pooled: bool,
    /// The lengths of its spans, which include the spans inside them.
    pub time: Summary,
    /// Its spans that took longer than their threshold.
    pub slow: u64,
    /// Its panics.
    pub panics: u64,
}

/// Where the time has gone since the profiler was made. It prints as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Report {
    /// The counts.
    pub totals: Totals,
    /// The [work](PulseTrace::work) of whole pulses.
    pub work: Summary,
    /// Every label, with the highest total first and idle work last.
    pub labels: Vec<LabelReport>,
}

impl Report {
    /// The row of one label, by the name that is listed.
    pub fn label(&self, name: &str, category: Category) -> Option<&LabelReport> {
        self.labels
            .iter()
            .find(|row| !row.pooled && row.category == category && row.name == name)
    }
}

/// One timed stretch of a pulse.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Span {
    /// Its label's name.
    pub name: String,
    /// Its label's category.
    pub category: Category,
    /// How many spans it is inside.
    pub depth: u32,
    /// When it began, from the start of its pulse.
    pub start: Duration,
    /// How long it took.
    pub length: Duration,
}

/// The timeline of one pulse. It prints as an indented list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PulseTrace {
    /// How many pulses the profiler had seen before it. Unlike the tick, it never jumps.
    pub number: u64,
    /// Its tick.
    pub tick: Tick,
    /// The clock's time when it began.
    pub start: Duration,
    /// The time that it was allowed.
    pub period: Duration,
    /// How long after its due time it began.
    pub late: Duration,
    /// The time that it took, without idle work.
    pub work: Duration,
    /// The time that it took, with idle work.
    pub length: Duration,
    /// Its spans, in the order in which they began.
    pub spans: Vec<Span>,
    /// How many shorter spans were [left out](super::ProfilerConfig::max_spans).
    pub omitted: u64,
}

impl PulseTrace {
    /// By how much its work outlasted its period, if it did.
    pub fn overflow(&self) -> Option<Duration> {
        self.work
            .checked_sub(self.period)
            .filter(|excess| !excess.is_zero())
    }
}

impl Display for Totals {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Totals {
            pulses,
            overflows,
            slow,
            panics,
        } = self;
        write!(
            f,
            "pulses {pulses}, overflows {overflows}, slow blocks {slow}, panics {panics}"
        )
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let row = |f: &mut Formatter<'_>, time: &Summary, panics: u64| {
            write!(f, "\n{:>10}", time.calls)?;
            for length in [time.total, time.p50, time.p90, time.p99, time.worst] {
                write!(f, " {length:>9.1?}")?;
            }
            write!(f, " {panics:>6}  ")
        };
        write!(f, "{}\n{:>10}", self.totals, "calls")?;
        for heading in ["total", "p50", "p90", "p99", "worst"] {
            write!(f, " {heading:>9}")?;
        }
        f.write_str(" panics  what")?;
        row(f, &self.work, self.totals.panics)?;
        f.write_str("whole pulses")?;
        for label in &self.labels {
            row(f, &label.time, label.panics)?;
            match label.pooled {
                true => write!(f, "{} (other)", label.category)?,
                false => write!(f, "{} {:?}", label.category, label.name)?,
            }
        }
        Ok(())
    }
}

impl Display for PulseTrace {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let PulseTrace {
            tick,
            work,
            period,
            late,
            ..
        } = self;
        write!(
            f,
            "tick {tick}: {work:.1?} of work in a period of {period:.1?}, {late:.1?} late"
        )?;
        for Span {
            name,
            category,
            depth,
            start,
            length,
        } in &self.spans
        {
            let indent = 2 * (*depth).min(32) as usize;
            write!(
                f,
                "\n{start:>9.1?} {length:>9.1?}  {:indent$}{category} {name:?}",
                ""
            )?;
        }
        match self.omitted {
            0 => Ok(()),
            omitted => write!(f, "\nshorter spans left out: {omitted}"),
        }
    }
}
