//! An engine's limits as they are checked, with its clock and its pool of memory.

use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use pulsewheel::__speed::Timebase;

use crate::limits::Limits;

/// Sums of `Duration`s would be a tenth of a wake's cost.
pub(crate) type Nanos = u64;

pub(crate) struct Rules {
    pub(crate) limits: Limits,
    pub(crate) clock: Timebase,
    /// The bytes of all the engine's states, as each was last seen.
    pub(crate) pool: AtomicUsize,
    /// The time of all calls that have ended, so that one can leave out those nested in it.
    pub(crate) counted: AtomicU64,
    /// The limits of these names.
    pub(crate) time: Nanos,
    pub(crate) tick_time: Option<Nanos>,
    pub(crate) total_tick_time: Option<Nanos>,
    /// The most that one call may take of a tick.
    pub(crate) call_share: Option<Nanos>,
}

impl Rules {
    /// The limits must be [in effect](Limits::in_effect), so no time is over an hour.
    pub(crate) fn new(limits: Limits, clock: Timebase) -> Rules {
        let nanos = |time: Duration| time.as_nanos() as Nanos;
        let [tick_time, total_tick_time] =
            [limits.tick_time, limits.total_tick_time].map(|it| it.map(nanos));
        Rules {
            limits,
            clock,
            pool: AtomicUsize::new(0),
            counted: AtomicU64::new(0),
            time: nanos(limits.time),
            tick_time,
            total_tick_time,
            call_share: tick_time.into_iter().chain(total_tick_time).min(),
        }
    }
}

pub(crate) fn millis(time: Nanos) -> u128 {
    Duration::from_nanos(time).as_millis()
}
