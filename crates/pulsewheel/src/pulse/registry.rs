//! The loop's tasks, sweeps and idle work, and the order in which tasks come due.
//!
//! Pulses are counted here rather than read from the scheduler, so that restoring a snapshot does
//! not put tasks off. A task that is waiting costs nothing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use super::idle::Share;
use super::profiler::Label;
use super::sweeps::SweepId;
use super::{Context, Priority};
use crate::storage::{Arena, Handle};
use crate::{Host, Ticks};

/// Names a task, a sweep or a piece of idle work in one loop. Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TaskId(Handle);

pub(super) type Call<H> = Box<dyn FnMut(&mut H, &mut Context<H>) + Send>;

/// The pulse for which a task waits, and the order in which it was added.
type Turn = (u64, u64);

#[derive(Clone, Copy, Debug)]
pub(super) enum Role {
    Task {
        priority: Priority,
        every: Option<Ticks>,
        turn: Turn,
    },
    Sweep(SweepId),
    Idle(Share),
}

impl Role {
    /// Sorts tasks in the order added.
    pub(super) fn order(self) -> u64 {
        match self {
            Role::Task { turn, .. } => turn.1,
            _ => 0,
        }
    }
}

pub(super) struct Entry<H: Host> {
    pub(super) label: Label,
    pub(super) role: Role,
    pub(super) group: Option<Arc<str>>,
    /// Taken out while it runs.
    pub(super) call: Option<Call<H>>,
}

pub(super) struct Registry<H: Host> {
    entries: Arena<(), Entry<H>>,
    waiting: BTreeMap<Turn, TaskId>,
    /// The tasks still to run in this pulse.
    ready: BinaryHeap<Reverse<(Priority, u64, Handle)>>,
    /// In the order added.
    pub(super) idle: Vec<TaskId>,
    /// The pulse that is running, or else the next.
    pub(super) pulse: u64,
    /// While a pulse is running, the lowest priority that can still join it, if any can.
    open_from: Option<u64>,
    added: u64,
}

impl<H: Host> Registry<H> {
    pub(super) fn new() -> Self {
        Registry {
            entries: Arena::default(),
            waiting: BTreeMap::new(),
            ready: BinaryHeap::new(),
            idle: Vec::new(),
            pulse: 0,
            open_from: None,
            added: 0,
        }
    }

    pub(super) fn next_id(&self) -> TaskId {
        TaskId(self.entries.next_handle())
    }

    pub(super) fn get_mut(&mut self, id: TaskId) -> Option<&mut Entry<H>> {
        self.entries.find(id.0).ok()?;
        Some(self.entries.live_mut(id.0.index).1)
    }

    /// The first turn of a task added now. It cannot join a pulse whose priority has been reached,
    /// so no task can lengthen its own pulse for ever.
    pub(super) fn first_turn(&mut self, priority: Priority, delay: Ticks) -> Turn {
        let has_passed = self
            .open_from
            .is_some_and(|open| u64::from(priority.0) < open);
        self.added += 1;
        (
            self.pulse.saturating_add(delay.0.max(has_passed.into())),
            self.added,
        )
    }

    pub(super) fn insert(&mut self, entry: Entry<H>) -> TaskId {
        let role = entry.role;
        let id = TaskId(self.entries.insert((), entry));
        match role {
            Role::Task {
                priority,
                turn: (pulse, order),
                ..
            } if self.open_from.is_some() && pulse == self.pulse => {
                self.ready.push(Reverse((priority, order, id.0)));
            }
            Role::Task { turn, .. } => _ = self.waiting.insert(turn, id),
            Role::Idle(_) => self.idle.push(id),
            Role::Sweep(_) => {}
        }
        id
    }

    pub(super) fn remove(&mut self, id: TaskId) -> Option<Entry<H>> {
        match self.get_mut(id)?.role {
            Role::Task { turn, .. } => _ = self.waiting.remove(&turn),
            Role::Idle(_) => self.idle.retain(|&other| other != id),
            Role::Sweep(_) => {}
        }
        Some(self.entries.remove(id.0.index))
    }

    /// Makes a task wait for `pulse`, but never for longer than its cadence.
    pub(super) fn move_turn(&mut self, id: TaskId, pulse: u64) {
        let (now, soonest) = (self.pulse, self.pulse + u64::from(self.open_from.is_some()));
        if let Some(Role::Task { every, .. }) = self.get_mut(id).map(|entry| entry.role) {
            let latest = every.map_or(u64::MAX, |every| now.saturating_add(every.0 - 1));
            self.set_turn(id, pulse.min(latest).max(soonest));
        }
    }

    pub(super) fn set_turn(&mut self, id: TaskId, pulse: u64) {
        let Some(Role::Task { turn, .. }) = self.get_mut(id).map(|entry| &mut entry.role) else {
            return;
        };
        let (old, new) = (*turn, (pulse, turn.1));
        *turn = new;
        self.ready.retain(|&Reverse((.., handle))| handle != id.0);
        self.waiting.remove(&old);
        self.waiting.insert(new, id);
    }

    /// Everything, with tasks in the order added.
    #[cfg(feature = "serde")]
    pub(super) fn list(&self) -> Vec<(TaskId, Label, Role)> {
        let entries = self.entries.iter();
        let mut list = Vec::from_iter(entries.map(|(id, _, it)| (TaskId(id), it.label, it.role)));
        list.sort_by_key(|&(.., role)| role.order());
        list
    }

    pub(super) fn members(&self, group: &str) -> Vec<TaskId> {
        let members = self
            .entries
            .iter()
            .filter(|(.., entry)| entry.group.as_deref() == Some(group));
        members.map(|(handle, ..)| TaskId(handle)).collect()
    }

    pub(super) fn begin_pulse(&mut self) {
        self.open_from = Some(0);
        while let Some(first) = self
            .waiting
            .first_entry()
            .filter(|first| first.key().0 <= self.pulse)
        {
            let id = first.remove();
            if let Role::Task { priority, turn, .. } = self.entries.live(id.0.index).2.role {
                self.ready.push(Reverse((priority, turn.1, id.0)));
            }
        }
    }

    /// The next task of this pulse with a priority below `end`. It may have been removed.
    pub(super) fn next_ready(&mut self, end: Option<Priority>) -> Option<TaskId> {
        let next = self.ready.peek().map(|&Reverse(next)| next);
        let Some((priority, _, handle)) = next.filter(|next| end.is_none_or(|end| next.0 < end))
        else {
            self.open_from = Some(end.map_or(u64::MAX, |end| end.0.into()));
            return None;
        };
        self.ready.pop();
        self.open_from = Some(u64::from(priority.0) + 1);
        Some(TaskId(handle))
    }

    /// Gives a task that has just run its next turn, or removes it if it has none.
    pub(super) fn requeue(&mut self, id: TaskId, again: Option<Ticks>) {
        let pulse = self.pulse;
        let Some(Entry {
            role:
                Role::Task {
                    priority,
                    every,
                    turn,
                },
            ..
        }) = self.get_mut(id)
        else {
            return;
        };
        match again.or(*every).filter(|_| *priority != Priority::INITIAL) {
            Some(delay) => {
                turn.0 = pulse.saturating_add(delay.0.max(1));
                let turn = *turn;
                self.waiting.insert(turn, id);
            }
            None => _ = self.remove(id),
        }
    }

    pub(super) fn end_pulse(&mut self) {
        self.open_from = None;
        self.pulse += 1;
    }
}
