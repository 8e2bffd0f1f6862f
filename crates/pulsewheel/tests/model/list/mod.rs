//! The model's timers and owners: one unsorted list, scanned for every question.

mod arming;
mod entry;
mod moving;
mod owners;
mod repeats;
mod settling;
mod tree;

use std::collections::BTreeMap;

use pulsewheel::{Error, EventId, Owner, Rate};

use crate::spec::Settings;

pub(crate) use entry::{Entry, steps};
pub(crate) use owners::Role;
pub(crate) use tree::{Label, Node};

use tree::Tree;

/// Handles that another scheduler issued.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foreign {
    pub(crate) id: EventId,
    pub(crate) owner: Owner,
}

#[derive(Clone, Debug)]
pub(crate) struct List {
    pub(crate) now: u64,
    pub(crate) pass_open: bool,
    pub(crate) entries: Vec<Entry>,
    pub(crate) tree: Tree,
    pub(crate) foreign: Foreign,
    pub(crate) rate: Option<Rate>,
    max_pending: usize,
    sequence: u64,
    last_phases: BTreeMap<u64, u64>,
}

impl List {
    pub(crate) fn new(settings: &Settings, foreign: Foreign) -> Self {
        Self {
            now: settings.start,
            pass_open: false,
            entries: Vec::new(),
            tree: Tree::new(foreign.owner),
            foreign,
            rate: settings.rate,
            max_pending: settings.max_pending,
            sequence: 0,
            last_phases: BTreeMap::new(),
        }
    }

    /// The model has no storage to reuse, so `Inactive` also stands for `Stale`.
    pub(crate) fn index(&self, id: EventId) -> Result<usize, Error> {
        if id == self.foreign.id {
            return Err(Error::Invalid);
        }
        self.entries
            .iter()
            .position(|entry| entry.id == id)
            .ok_or(Error::Inactive)
    }

    pub(crate) fn find(&self, owner: Option<Owner>, key: u64) -> Option<EventId> {
        let matches = |entry: &&Entry| entry.spec.owner == owner && entry.spec.key == Some(key);
        self.entries.iter().find(matches).map(|entry| entry.id)
    }

    pub(crate) fn next_deadline(&self) -> Option<u64> {
        let going = self.entries.iter().filter(|entry| !entry.is_stopped());
        let counts_at = |entry: &Entry| match entry.may_run() {
            true => entry.deadline(self.now),
            false => self.now + entry.wait().max(1),
        };
        going.map(counts_at).min()
    }

    /// Moves `now` on, with no pass open afterwards.
    pub(crate) fn pass_time(&mut self, ticks: u64) {
        (self.now, self.pass_open) = (self.now + ticks, false);
        for entry in &mut self.entries {
            entry.pass_time(ticks);
        }
    }
}
