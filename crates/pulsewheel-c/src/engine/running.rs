//! The timer whose callback is running, and what has been done to it meanwhile.

use std::cell::Cell;
use std::ptr::NonNull;

use pulsewheel::{EventId, Fired};

use super::work::Work;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Changes {
    pub(crate) was_moved: bool,
    pub(crate) was_paused: bool,
    pub(crate) was_removed: bool,
    /// Whether its removal was a cancel.
    pub(crate) was_cancelled: bool,
}

#[derive(Default)]
pub(crate) struct Running {
    /// On the stack of the tick. If it is the last, its timer is only being held.
    fired: Cell<Option<NonNull<Fired<Work>>>>,
    /// `None` for most, which one test then tells.
    changes: Cell<Option<Changes>>,
}

impl Running {
    /// Returns what `callback` does, and what it did to its own timer.
    #[inline(always)]
    pub(crate) fn during<T>(
        &self,
        fired: &Fired<Work>,
        callback: impl FnOnce() -> T,
    ) -> (T, Option<Changes>) {
        self.fired.set(Some(fired.into()));
        let result = callback();
        self.fired.set(None);
        (
            result,
            self.changes.get().inspect(|_| self.changes.set(None)),
        )
    }

    pub(crate) fn fired(&self) -> Option<&Fired<Work>> {
        // SAFETY: `during` clears this before its `Fired` goes, and no borrow outlasts a call from C.
        self.fired.get().map(|fired| unsafe { fired.as_ref() })
    }

    /// Does nothing unless it is this timer, which it returns.
    pub(crate) fn note(&self, id: EventId, change: impl FnOnce(&mut Changes)) -> bool {
        let is_running = self.fired().is_some_and(|fired| fired.id == id);
        if is_running {
            let mut changes = self.changes.get().unwrap_or_default();
            change(&mut changes);
            self.changes.set(Some(changes));
        }
        is_running
    }

    /// Its id, if this is its last run.
    pub(crate) fn held(&self) -> Option<EventId> {
        self.fired().filter(|it| it.last).map(|it| it.id)
    }

    pub(crate) fn is_holding(&self, id: EventId) -> bool {
        self.held() == Some(id)
    }

    pub(crate) fn changes(&self) -> Changes {
        self.changes.get().unwrap_or_default()
    }
}
