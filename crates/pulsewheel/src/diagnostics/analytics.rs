//! Where the time of the latest passes went, by kind.

use std::time::Duration;

use super::Totals;
use super::totals::mean;
use crate::scheduler::observer::{KindName, Reach, Usage};
use crate::{Event, Scheduler};

/// The latest closed passes. See [`Scheduler::analytics`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Analytics {
    /// The passes in the window: their number, their time, and what ended them.
    pub totals: Totals,
    /// The most timers that were pending at any hand-out, or at the end of any pass.
    pub pending_peak: usize,
    /// Every call in the window.
    pub all: Calls,
    /// The calls of each kind, with the highest total cost first, and then by name.
    pub kinds: Vec<KindCalls>,
    /// The calls whose kind found [no place](super::AnalyticsConfig::max_kinds), if there were any.
    pub other: Option<Calls>,
}

impl Analytics {
    /// The calls of one kind, by its full name or by the name that is listed.
    pub fn kind(&self, kind: &str) -> Option<&Calls> {
        let listed = |name: &str| self.kinds.iter().find(|row| row.kind == name);
        let row = listed(kind).or_else(|| listed(KindName::new(kind).as_str()))?;
        Some(&row.calls)
    }
}

/// The calls of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct KindCalls {
    /// Its [name](Event::kind). One of over 128 bytes is cut, and ends in a digest of the whole.
    pub kind: String,
    /// What they came to.
    pub calls: Calls,
}

/// What some calls of handlers came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Calls {
    /// How many there were.
    pub count: u64,
    /// The time of them all.
    pub total: Duration,
    /// The time of the slowest.
    pub worst: Duration,
    /// How late their events were handed out.
    pub lateness: Lateness,
}

impl Calls {
    fn of(usage: Usage) -> Calls {
        let [on_time, late_1, late_2_to_3, late_4_to_15, late_16_plus] = usage.calls;
        Calls {
            count: usage.calls.iter().sum(),
            total: Duration::from_nanos(usage.cost),
            worst: Duration::from_nanos(usage.worst),
            lateness: Lateness {
                on_time,
                late_1,
                late_2_to_3,
                late_4_to_15,
                late_16_plus,
            },
        }
    }

    /// The mean time of a call, or zero if there were none.
    pub fn mean(&self) -> Duration {
        mean(self.total, self.count)
    }
}

/// Events, counted by how many ticks late they were handed out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Lateness {
    /// On their own tick.
    pub on_time: u64,
    /// One tick late.
    pub late_1: u64,
    /// Two or three ticks late.
    pub late_2_to_3: u64,
    /// From 4 to 15 ticks late.
    pub late_4_to_15: u64,
    /// Later still.
    pub late_16_plus: u64,
}

impl Lateness {
    /// Each count with its range of ticks: `0`, `1`, `2-3`, `4-15` and `16+`.
    pub fn buckets(&self) -> [(&'static str, u64); 5] {
        [
            ("0", self.on_time),
            ("1", self.late_1),
            ("2-3", self.late_2_to_3),
            ("4-15", self.late_4_to_15),
            ("16+", self.late_16_plus),
        ]
    }
}

impl<E: Event> Scheduler<E> {
    /// Adds up the window, or gives `None` unless analytics have been
    /// [started](Self::start_analytics). It takes a step for each kind in each pass.
    pub fn analytics(&self) -> Option<Analytics> {
        self.add_up(Reach::Whole)
    }

    /// [`analytics`](Self::analytics) for the latest tick alone, to see what made one pass slow.
    pub fn last_pass_analytics(&self) -> Option<Analytics> {
        self.add_up(Reach::LastPass)
    }

    fn add_up(&self, reach: Reach) -> Option<Analytics> {
        let window = self.observer().window.as_ref()?;
        let (mut all, mut kinds, mut other) = (Usage::default(), Vec::new(), None);
        for (kind, usage) in window.kinds(reach) {
            all.add(&usage);
            let calls = Calls::of(usage);
            match kind.map(str::to_owned) {
                Some(kind) => kinds.push(KindCalls { kind, calls }),
                None => other = Some(calls),
            }
        }
        kinds.sort_unstable_by(|a, b| (b.calls.total, &a.kind).cmp(&(a.calls.total, &b.kind)));
        let (sums, pending_peak) = window.passes(reach);
        Some(Analytics {
            totals: Totals::of(sums),
            pending_peak,
            all: Calls::of(all),
            kinds,
            other,
        })
    }
}
