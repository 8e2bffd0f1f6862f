//! What a host asks for: when in a pulse a task runs, and in which pulses.

use crate::time::Cadence;

/// A task's place in the pulse. Lower numbers run first, and equal ones in the order added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Priority(pub u32);

impl Priority {
    /// Start-up work. A task with this priority runs in the first pulse only.
    pub const INITIAL: Priority = Priority(1_000);
    /// Accepting connections.
    pub const IO_INIT: Priority = Priority(2_000);
    /// Finding which connections have input.
    pub const IO_POLL: Priority = Priority(3_000);
    /// Reading input, and running commands.
    pub const IO_READ: Priority = Priority(4_000);
    /// The world's own activity, and the default. The scheduler's pass, the sweeps and quiet work
    /// run just before the tasks of this priority.
    pub const AUTO: Priority = Priority(5_000);
    /// Work for each entity, and for plugins.
    pub const ROUND: Priority = Priority(6_500);
    /// Sending output. Maintenance is drained just before the tasks of this priority.
    pub const IO_WRITE: Priority = Priority(7_000);
    /// Closing connections, and other tidying up.
    pub const FINAL: Priority = Priority(10_000);
}

/// When a task runs. See [`Context::add_task`](super::Context::add_task).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Task {
    pub(super) name: String,
    pub(super) priority: Priority,
    pub(super) every: Option<Cadence>,
    pub(super) after: Cadence,
}

impl Task {
    /// Runs once, unless it asks to run [again](super::Context::again_after). Tasks may share a
    /// name, and are then profiled together.
    pub fn once(name: &str) -> Task {
        Task {
            name: name.into(),
            priority: Priority::AUTO,
            every: None,
            after: Cadence::pulses(0),
        }
    }

    /// Runs in every pulse.
    pub fn each_pulse(name: &str) -> Task {
        Task::every(name, Cadence::pulses(1))
    }

    /// Runs as soon as it can, and then with this gap. For work that walks the world, prefer a
    /// [sweep](super::Context::add_sweep), which is kept apart from the others.
    pub fn every(name: &str, cadence: Cadence) -> Task {
        Task {
            every: Some(cadence),
            ..Task::once(name)
        }
    }

    /// Its place in the pulse; [`Priority::AUTO`] by default.
    pub fn priority(self, priority: Priority) -> Task {
        Task { priority, ..self }
    }

    /// Puts off its first run.
    pub fn after(self, delay: Cadence) -> Task {
        Task {
            after: delay,
            ..self
        }
    }
}
