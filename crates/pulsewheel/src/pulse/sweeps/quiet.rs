//! A queue that lets one item out on each quiet pulse.

use std::collections::VecDeque;

use crate::time::{Tick, Ticks};

/// Work that should not stack on one pulse, such as area resets. First in, first out.
///
/// ```
/// use pulsewheel::pulse::sweeps::QuietQueue;
/// use pulsewheel::{Tick, Ticks};
///
/// let mut resets = QuietQueue::new(Ticks(40));
/// resets.push(Tick(0), "sewers");
/// assert_eq!(resets.release(Tick(0), false), None);
/// assert_eq!(resets.release(Tick(1), true), Some("sewers"));
/// ```
#[derive(Clone, Debug)]
pub struct QuietQueue<T> {
    max_wait: Ticks,
    /// Each with the tick since which it has waited.
    items: VecDeque<(Tick, T)>,
    released_on: Option<Tick>,
    /// The last release on a quiet pulse. A line that moves needs no forcing, however long it is.
    moved_on: Tick,
}

impl<T> QuietQueue<T> {
    /// An empty queue. An item that has found no quiet pulse within `max_wait` is handed out on a busy
    /// one, though still only one item a pulse.
    pub fn new(max_wait: Ticks) -> QuietQueue<T> {
        QuietQueue {
            max_wait,
            items: VecDeque::new(),
            released_on: None,
            moved_on: Tick(0),
        }
    }

    /// Adds an item at the back.
    pub fn push(&mut self, now: Tick, item: T) {
        self.items.push_back((now, item));
    }

    /// The oldest item, if the pulse is quiet or it has waited long enough. At most one a pulse.
    pub fn release(&mut self, now: Tick, is_quiet: bool) -> Option<T> {
        if self.released_on == Some(now) {
            return None;
        }
        self.released_on = None;
        let since = self.items.front()?.0;
        if since > now {
            // Time went back. Without this, the wait would grow by the length of the jump.
            self.items
                .iter_mut()
                .for_each(|(since, _)| *since = now.min(*since));
        }
        self.moved_on = if is_quiet {
            now
        } else {
            self.moved_on.min(now)
        };
        if !is_quiet && now - since.max(self.moved_on) < self.max_wait {
            return None;
        }
        self.released_on = Some(now);
        self.items.pop_front().map(|(_, item)| item)
    }

    /// Drops the items for which `keep` is false.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.items.retain(|(_, item)| keep(item));
    }

    /// How many items wait.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether none does.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}
