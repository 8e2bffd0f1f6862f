//! Orders for the pacer, from any thread.

use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;
use std::{mem, thread};

use super::Speed;
use crate::panics::lock;
use crate::time::{Clock, SystemClock};

/// How late a timed wait can end. On Windows it ends on a beat of 15.6 ms, while a sleep is precise.
const COARSENESS: Duration = Duration::from_millis(if cfg!(windows) { 20 } else { 0 });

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
        self.wait_then_sleep(timeout, COARSENESS);
    }

    /// Waits for an order until `last_stretch` before the timeout, and sleeps through the rest.
    fn wait_then_sleep(&self, timeout: Duration, last_stretch: Duration) {
        let (clock, wait) = (SystemClock::new(), timeout.saturating_sub(last_stretch));
        let is_quiet = |orders: &mut Orders| !orders.is_new;
        drop(self.0.1.wait_timeout_while(self.orders(), wait, is_quiet));
        if !self.orders().is_new {
            thread::sleep(timeout.saturating_sub(clock.now()));
        }
    }

    fn give(&self, order: impl FnOnce(&mut Orders)) {
        let mut orders = self.orders();
        order(&mut orders);
        orders.is_new = true;
        self.0.1.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRETCH: Duration = Duration::from_millis(20);

    #[test]
    fn a_coarse_wait_lasts_its_whole_time() {
        for timeout in [STRETCH / 4, STRETCH * 2] {
            let clock = SystemClock::new();
            Control::new().wait_then_sleep(timeout, STRETCH);
            assert!(clock.now() >= timeout);
        }
    }

    #[test]
    fn an_order_ends_a_coarse_wait_that_has_no_end() {
        let control = Control::new();
        thread::scope(|scope| {
            scope.spawn(|| control.stop());
            control.wait_then_sleep(Duration::MAX, STRETCH);
            assert!(control.is_stopped());
        });
    }
}
