//! How much game time a duration is.

use std::time::Duration;

use super::Rate;

/// So many millionths of a tick pass in so many nanoseconds. Unlike a [`Rate`], it can stand for
/// ticks of any length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tempo {
    pub(crate) millionths: u32,
    pub(crate) nanos: u64,
}

impl Tempo {
    /// A tick that is within a nanosecond of the `nearest` rate's is taken to be that rate's, or a
    /// second at 30 ticks would be just over 30 of them.
    pub(crate) fn of_tick(length: Duration, nearest: Rate) -> Tempo {
        match nearest.period().abs_diff(length).as_nanos() {
            0 | 1 => nearest.into(),
            _ => Tempo {
                millionths: 1_000_000,
                nanos: super::nanos(length).max(1),
            },
        }
    }
}

impl From<Rate> for Tempo {
    #[inline]
    fn from(rate: Rate) -> Tempo {
        Tempo {
            millionths: rate.per_second(),
            nanos: 1_000,
        }
    }
}
