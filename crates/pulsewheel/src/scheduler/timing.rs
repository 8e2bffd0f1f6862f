//! When a timer may run, and how late it will then already be.

use crate::time::{Tick, Ticks};

/// Pausing, delaying and hastening move `runs_at` and keep `late`, so a timer never loses its
/// standing in a backlog.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Timing {
    /// Never before now. For a paused timer, it is now plus its remaining time.
    pub(crate) runs_at: Tick,
    pub(crate) late: Ticks,
}

impl Timing {
    #[inline(always)]
    pub(crate) fn on_time(runs_at: Tick) -> Timing {
        Timing {
            runs_at,
            late: Ticks(0),
        }
    }

    /// For a timer with this deadline that may run from `earliest` on, or at its deadline if that
    /// is later.
    #[inline(always)]
    pub(crate) fn of_deadline(deadline: Tick, earliest: Tick) -> Timing {
        Timing {
            runs_at: deadline.max(earliest),
            late: earliest - deadline,
        }
    }

    /// What orders it among other timers.
    #[inline(always)]
    pub(crate) fn deadline(self) -> Tick {
        self.runs_at.min(Tick::LAST_DEADLINE) - self.late
    }

    #[inline(always)]
    pub(super) fn moved_to(self, runs_at: Tick) -> Timing {
        Timing {
            runs_at: runs_at.min(Tick::LAST_DEADLINE),
            ..self
        }
    }
}
