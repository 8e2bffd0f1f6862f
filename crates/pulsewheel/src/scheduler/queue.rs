//! One lane of the agenda: its wheel and its latecomers, read as one queue.

use super::latecomers::Latecomers;
use super::wheel::Wheel;
use crate::storage::clone_by_fields;
use crate::time::Tick;

/// The running timers of one priority.
#[derive(Debug)]
pub(super) struct Queue {
    pub(super) wheel: Wheel,
    pub(super) latecomers: Latecomers,
}

clone_by_fields!(Queue { wheel, latecomers });

/// The first due timer of a lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Head {
    pub(super) deadline: Tick,
    pub(super) index: u32,
    pub(super) is_latecomer: bool,
}

impl Queue {
    pub(super) fn new(now: Tick) -> Queue {
        Queue {
            wheel: Wheel::new(now),
            latecomers: Latecomers::new(now),
        }
    }

    /// The deadline of the [`head`](Self::head).
    #[inline(always)]
    pub(super) fn first_due(&self) -> Option<Tick> {
        let in_wheel = self.wheel.batch.deadline();
        match self.latecomers.first_ready() {
            None => in_wheel,
            Some(late) => Some(in_wheel.map_or(late.deadline, |it| it.min(late.deadline))),
        }
    }

    /// The wheel has been refilled.
    #[inline(always)]
    pub(super) fn head(&self, sequence_of: impl FnOnce(u32) -> u64) -> Option<Head> {
        let in_wheel = self.wheel.batch.first();
        let head = |(deadline, index), is_latecomer| Head {
            deadline,
            index,
            is_latecomer,
        };
        if let Some(late) = self.latecomers.first_ready()
            && in_wheel.is_none_or(|(deadline, index)| late.rank() < (deadline, sequence_of(index)))
        {
            return Some(head((late.deadline, late.item), true));
        }
        Some(head(in_wheel?, false))
    }
}
