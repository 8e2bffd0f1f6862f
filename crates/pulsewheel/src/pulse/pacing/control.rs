//! Orders for the pacer, from any thread.

use std::mem;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use super::Speed;
use crate::panics::lock;

#[derive(Debug, Default)]
struct Orders {
    stopped: bool,
    frozen: bool,
    /// Kept until the pacer has seen it, so that even a freeze between two polls owes nothing.
    was_frozen: bool,
    steps: u64,
    sprint: u64,
    speed: Speed,
    /// Whether any of these has changed since the pacer last looked.
    is_new: bool,
}

/// What the orders come to for one poll.
pub(super) struct Turn {
    pub(super) gait: Gait,
    pub(super) speed: Speed,
    pub(super) loses_beat: bool,
}

pub(super) enum Gait {
    Paced,
    Sprint,
    Frozen,
}

/// Freezes, steps, speeds up or stops a loop. It is `Send` and `Sync`, and clones control the same
/// loop. An order never interrupts a pulse, but does wake a loop that is asleep.
#[derive(Clone, Debug)]
pub struct Control(Arc<(Mutex<Orders>, Condvar)>);

impl Control {
    pub(super) fn new() -> Control {
        Control(Arc::default())
    }

    /// Stops game time, and ends any steps or sprint. No pulses are owed for the time that passes.
    pub fn freeze(&self) {
        self.give(|orders| {
            (
                orders.frozen,
                orders.was_frozen,
                orders.steps,
                orders.sprint,
            ) = (true, true, 0, 0)
        });
    }

    /// Lets game time run again.
    pub fn thaw(&self) {
        self.give(|orders| (orders.frozen, orders.steps) = (false, 0));
    }

    /// Runs this many more pulses, and is frozen afterwards.
    pub fn step(&self, pulses: u64) {
        self.give(|orders| {
            (orders.frozen, orders.was_frozen) = (true, true);
            orders.steps = orders.steps.saturating_add(pulses);
        });
    }

    /// Runs this many more pulses with no waiting, and then goes on as before.
    pub fn sprint(&self, pulses: u64) {
        self.give(|orders| orders.sprint = orders.sprint.saturating_add(pulses));
    }

    /// Changes the gap between pulses. Budgets and cadences stay as they are for the rate.
    pub fn set_speed(&self, speed: Speed) {
        self.give(|orders| orders.speed = speed);
    }

    /// Ends the loop for good.
    pub fn stop(&self) {
        self.give(|orders| orders.stopped = true);
    }

    /// Whether game time is stopped.
    pub fn is_frozen(&self) -> bool {
        self.orders().frozen
    }

    /// Whether the loop has been told to [`stop`](Self::stop).
    pub fn is_stopped(&self) -> bool {
        self.orders().stopped
    }

    /// The speed that was last set.
    pub fn speed(&self) -> Speed {
        self.orders().speed
    }

    /// Uses up one pulse of any sprint or steps. `None` once the loop is stopped.
    pub(super) fn next_turn(&self) -> Option<Turn> {
        let mut orders = self.orders();
        orders.is_new = false;
        if orders.stopped {
            return None;
        }
        let gait = if orders.sprint > 0 {
            orders.sprint -= 1;
            Gait::Sprint
        } else if !orders.frozen {
            Gait::Paced
        } else if orders.steps > 0 {
            orders.steps -= 1;
            Gait::Paced
        } else {
            Gait::Frozen
        };
        Some(Turn {
            gait,
            speed: orders.speed,
            loses_beat: mem::take(&mut orders.was_frozen) || orders.frozen,
        })
    }

    fn orders(&self) -> MutexGuard<'_, Orders> {
        lock(&self.0.0)
    }

    pub(super) fn wait_for_orders(&self, timeout: Duration) {
        drop(
            self.0
                .1
                .wait_timeout_while(self.orders(), timeout, |orders| !orders.is_new),
        );
    }

    fn give(&self, order: impl FnOnce(&mut Orders)) {
        let mut orders = self.orders();
        order(&mut orders);
        orders.is_new = true;
        self.0.1.notify_all();
    }
}
