//! Work for the time that is left after a pulse, and how much of that time each piece gets.

use std::time::Duration;

/// A piece of idle work. See [`Context::add_idle`](super::Context::add_idle).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Idle {
    pub(super) name: String,
    pub(super) share: Share,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Share {
    margin: Duration,
    minimum: Duration,
}

impl Share {
    /// When work that starts at `now` should stop.
    pub(super) fn until(self, now: Duration, deadline: Duration) -> Duration {
        deadline
            .saturating_sub(self.margin)
            .max(now.saturating_add(self.minimum))
    }
}

impl Idle {
    /// Work that may go on until the next pulse is due, and gets at least 1 ms.
    pub fn new(name: &str) -> Idle {
        Idle {
            name: name.into(),
            share: Share {
                margin: Duration::ZERO,
                minimum: Duration::from_millis(1),
            },
        }
    }

    /// For saving: until 40 ms before the next pulse, and at least 2 ms.
    pub fn saving() -> Idle {
        Idle::new("saving")
            .margin(Duration::from_millis(40))
            .minimum(Duration::from_millis(2))
    }

    /// For serving sockets: until the next pulse, and at least 1 ms. Add it last.
    pub fn sockets() -> Idle {
        Idle::new("sockets")
    }

    /// Stops it this long before the next pulse, to leave time for the work after it.
    pub fn margin(mut self, margin: Duration) -> Idle {
        self.share.margin = margin;
        self
    }

    /// The time that it gets however late the loop is, so that overload cannot starve it. On a
    /// late loop, it makes the next pulse that much later.
    pub fn minimum(mut self, minimum: Duration) -> Idle {
        self.share.minimum = minimum;
        self
    }
}
