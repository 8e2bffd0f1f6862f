//! What a running task can do. Whatever it does is noted, so that a drain has one flag to test
//! after a task that did nothing but its work.

use std::fmt;

use super::budget::Meter;
use super::marks::Marks;
use super::queue::Queue;
use super::{Error, Marker, Policy, Task, TaskId};
use crate::deck::{self, Entry};
use crate::time::Timebase;

/// A running task's way to the budget, and to other tasks.
pub struct Context<W> {
    pub(super) queue: Queue,
    pub(super) meter: Meter,
    pub(super) marks: Marks<TaskId>,
    /// The slot of the task that is running.
    pub(super) current: u32,
    /// Whether `notes` or `changes` has anything in it.
    pub(super) eventful: bool,
    pub(super) notes: Notes,
    /// Tasks to put in their slots, or take out, once none is running.
    pub(super) changes: Vec<(u32, Option<Task<W>>)>,
    /// `Queue::runs` when the drain began.
    pub(super) runs_before: u64,
}

/// What one run did.
#[derive(Debug, Default)]
pub(super) struct Notes {
    pub(super) took_units: bool,
    pub(super) was_refused: bool,
    /// It asked for more units than the drain began with.
    pub(super) is_too_big: bool,
    pub(super) followed_up: bool,
    pub(super) scheduled_self: bool,
    /// Where in `Queue::entries` its next entry is.
    pub(super) own_entry: Option<usize>,
    /// Its id, if it removed itself and its slot may have gone to another task.
    removed_self: Option<TaskId>,
}

impl<W> Context<W> {
    pub(super) fn new(policy: Policy, clock: Timebase) -> Self {
        Context {
            queue: Queue::new(policy),
            meter: Meter::new(clock),
            marks: Marks::default(),
            current: 0,
            eventful: false,
            notes: Notes::default(),
            changes: Vec::new(),
            runs_before: 0,
        }
    }

    /// The running task's own id.
    pub fn id(&self) -> TaskId {
        self.notes
            .removed_self
            .unwrap_or_else(|| self.queue.id(self.current))
    }

    /// Takes units from the drain's budget, if there are that many and its time is not up.
    ///
    /// After a refusal, just return. The task is queued again, and runs first in the next drain,
    /// unless it was first in this one or asked for more than a whole budget. For work that is
    /// optional, look at [`units_left`](Self::units_left) first.
    #[inline]
    #[must_use = "the work may be done only if the units were granted"]
    pub fn take(&mut self, units: u64) -> bool {
        let granted = self
            .meter
            .take(units, self.meter.spent == 0 && self.is_first_run());
        self.eventful = true;
        self.notes.took_units |= granted && units > 0;
        if !granted {
            self.notes.was_refused = true;
            self.notes.is_too_big |= self.meter.is_above_limit(units);
        }
        granted
    }

    /// The units left in this drain; `u64::MAX` if they are not limited. A task that needs more than
    /// a whole drain has must use this to cut its work into pieces, or wait for a flush.
    pub fn units_left(&self) -> u64 {
        self.meter.units_left()
    }

    /// Asks for a follow-up, which runs after all that is waiting. Take at least one unit in the
    /// same run, or the drain ends as [`Stalled`](super::Ended::Stalled).
    pub fn schedule(&mut self, id: TaskId) -> Result<(), Error> {
        let place = self.queue.entries.len();
        if self.queue.request(id)? {
            self.eventful = true;
            self.notes.followed_up = true;
            if id == self.id() {
                self.notes.scheduled_self = true;
                self.notes.own_entry.get_or_insert(place);
            }
        }
        Ok(())
    }

    /// [`schedule`](Self::schedule), for a task that has more to do.
    pub fn schedule_self(&mut self) -> Result<(), Error> {
        self.schedule(self.id())
    }

    /// As [`Maintenance::add`](super::Maintenance::add).
    pub fn add(&mut self, task: impl FnMut(&mut W, &mut Context<W>) + Send + 'static) -> TaskId {
        let id = self.queue.add();
        self.eventful = true;
        self.changes.push((id.index, Some(Box::new(task))));
        id
    }

    /// As [`Maintenance::remove`](super::Maintenance::remove). A task may remove itself.
    pub fn remove(&mut self, id: TaskId) -> Result<(), Error> {
        self.queue.remove(id)?;
        if id.index == self.current {
            self.notes.removed_self.get_or_insert(id);
        }
        self.eventful = true;
        self.changes.push((id.index, None));
        Ok(())
    }

    /// As [`Maintenance::marker`](super::Maintenance::marker).
    pub fn marker(&mut self, id: TaskId) -> Result<Marker, Error> {
        self.queue.check(id)?;
        Ok(self.marks.issue(id))
    }

    pub(super) fn collect_marks(&mut self) {
        if deck::current() != deck::NO_TAPE {
            return self.collect_marks_on_tape();
        }
        self.marks.collect(|&id| _ = self.queue.merge(id));
    }

    /// A replay takes every mark from the tape, even those that it has made again itself.
    #[cold]
    fn collect_marks_on_tape(&mut self) {
        let mut slots = Vec::new();
        let is_live = |id| self.queue.check(id).is_ok();
        (self.marks).collect(|&id| slots.extend(is_live(id).then_some(id.index)));
        deck::with(|deck| match deck.is_replaying {
            false => {
                self.queue.merge_slots(&slots);
                deck.write(Entry::Marks(slots));
            }
            true => {
                if let Some(Entry::Marks(slots)) = deck.read(Entry::Marks(Vec::new())) {
                    self.queue.merge_slots(&slots);
                }
            }
        });
    }

    #[inline]
    pub(super) fn is_first_run(&self) -> bool {
        self.queue.runs() == self.runs_before + 1
    }
}

impl<W> fmt::Debug for Context<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("id", &self.id())
            .field("units_left", &self.units_left())
            .finish_non_exhaustive()
    }
}
