//! How an owner's time runs, given what has been done to it and to those above it.

use crate::scheduler::timer::Restraint;
use crate::scheduler::work::Speed;
use crate::time::TimeScale;

const PAUSED: u32 = 1 << Speed::BITS;
const HELD: u32 = PAUSED << 1;

/// What has been done to one owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Controls {
    /// By the host's calls.
    pub(crate) pauses: u32,
    pub(crate) holds: u32,
    /// By pending timers.
    pub(crate) pausing_timers: u32,
    pub(crate) holding_timers: u32,
    pub(crate) scale: TimeScale,
}

impl Controls {
    #[inline]
    pub(crate) fn timers_mut(&mut self, restraint: Restraint) -> &mut u32 {
        match restraint {
            Restraint::Pause => &mut self.pausing_timers,
            Restraint::Hold => &mut self.holding_timers,
        }
    }
}

/// What comes of the controls of an owner and of all above it. It is one word, so that arming a
/// timer asks one question of its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pace(u32);

impl Pace {
    pub(crate) const NORMAL: Pace = Pace(Speed::NORMAL.0);

    /// The pace of an owner whose parent has this one.
    #[inline]
    pub(super) fn under(self, controls: &Controls) -> Pace {
        let paused = self.is_paused() || controls.pauses > 0 || controls.pausing_timers > 0;
        let held = self.is_held() || controls.holds > 0 || controls.holding_timers > 0;
        let speed = self.speed().times(controls.scale);
        Pace(speed.0 | (u32::from(paused) * PAUSED) | (u32::from(held) * HELD))
    }

    #[inline(always)]
    pub(crate) fn speed(self) -> Speed {
        Speed(self.0 & (PAUSED - 1))
    }

    #[inline(always)]
    pub(crate) fn is_paused(self) -> bool {
        self.0 & PAUSED != 0
    }

    #[inline(always)]
    pub(crate) fn is_held(self) -> bool {
        self.0 & HELD != 0
    }
}
