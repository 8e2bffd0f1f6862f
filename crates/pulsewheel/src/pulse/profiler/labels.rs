//! The names that spans go by, and the statistics of each, in bounded room.

use std::fmt;
use std::ops::{Index, IndexMut};

use foldhash::HashMap;

use super::LabelReport;
use super::timings::Timings;
use crate::limiter::Limiter;
use crate::scheduler::observer::{KindName, LONGEST_KIND};

const CATEGORIES: usize = Category::Block as usize + 1;
const POOLED_NAME: &str = "(other)";

/// What sort of work a span is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Category {
    /// Applying requests from other threads.
    Mailbox,
    /// One task.
    Task,
    /// The scheduler's pass.
    Events,
    /// One step of a job.
    Job,
    /// All of a pulse's sweeps together. It has [its own threshold](super::ProfilerConfig::slow_sweeps).
    Sweeps,
    /// One sweep, or one stage of it.
    Sweep,
    /// Upkeep of derived state.
    Maintenance,
    /// A reload or a snapshot, between pulses.
    Between,
    /// Work that fills the time until the next pulse. It is never slow.
    Idle,
    /// Any stretch of the host's own code.
    Block,
}

impl Category {
    /// Its name in logs and reports, such as `"sweep"`.
    pub fn as_str(self) -> &'static str {
        match self {
            Category::Mailbox => "mailbox",
            Category::Task => "task",
            Category::Events => "events",
            Category::Job => "job",
            Category::Sweeps => "sweeps",
            Category::Sweep => "sweep",
            Category::Maintenance => "maintenance",
            Category::Between => "between",
            Category::Idle => "idle",
            Category::Block => "block",
        }
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A name and a category, from [`Profiler::label`](super::Profiler::label). It means something
/// only to the profiler that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub(super) index: u16,
    pub(super) category: Category,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub(super) name: Box<str>,
    pub(super) category: Category,
    pooled: bool,
    pub(super) timings: Timings,
    pub(super) slow: u64,
    pub(super) panics: u64,
    /// Its time in the current pulse's work, less that of the spans inside it.
    pub(super) own_time: u64,
    /// Its calls when the totals were last logged.
    pub(super) calls_logged: u64,
    pub(super) slow_lines: Limiter,
    pub(super) panic_lines: Limiter,
}

impl Entry {
    pub(super) fn report(&self) -> LabelReport {
        LabelReport {
            name: self.name.to_string(),
            category: self.category,
            pooled: self.pooled,
            time: self.timings.summary(),
            slow: self.slow,
            panics: self.panics,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Labels {
    pub(super) entries: Vec<Entry>,
    by_name: [HashMap<Box<str>, Label>; CATEGORIES],
    /// One for each category, so that a pooled span keeps its threshold.
    pools: [Option<Label>; CATEGORIES],
    room: usize,
}

impl Labels {
    pub(super) fn new(room: usize) -> Labels {
        Labels {
            room,
            ..Labels::default()
        }
    }

    pub(super) fn find_or_add(&mut self, name: &str, category: Category) -> Label {
        let abridged;
        let name = if name.len() > LONGEST_KIND {
            abridged = KindName::new(name);
            abridged.as_str()
        } else {
            name
        };
        if let Some(&label) = self.by_name[category as usize].get(name) {
            return label;
        }
        if self.room == 0 {
            return self.pool(category);
        }
        self.room -= 1;
        let label = self.add(name, category, false);
        self.by_name[category as usize].insert(name.into(), label);
        label
    }

    /// Whether it is safe to index with `label`.
    #[inline]
    pub(super) fn has(&self, label: Label) -> bool {
        usize::from(label.index) < self.entries.len()
    }

    #[cold]
    pub(super) fn pool(&mut self, category: Category) -> Label {
        let pool =
            self.pools[category as usize].unwrap_or_else(|| self.add(POOLED_NAME, category, true));
        *self.pools[category as usize].insert(pool)
    }

    fn add(&mut self, name: &str, category: Category, pooled: bool) -> Label {
        let index = u16::try_from(self.entries.len()).expect("the config bounds the labels");
        self.entries.push(Entry {
            name: name.into(),
            category,
            pooled,
            timings: Timings::default(),
            slow: 0,
            panics: 0,
            own_time: 0,
            calls_logged: 0,
            slow_lines: Limiter::default(),
            panic_lines: Limiter::default(),
        });
        Label { index, category }
    }
}

impl Index<Label> for Labels {
    type Output = Entry;
    #[inline]
    fn index(&self, label: Label) -> &Entry {
        &self.entries[usize::from(label.index)]
    }
}

impl IndexMut<Label> for Labels {
    #[inline]
    fn index_mut(&mut self, label: Label) -> &mut Entry {
        &mut self.entries[usize::from(label.index)]
    }
}
