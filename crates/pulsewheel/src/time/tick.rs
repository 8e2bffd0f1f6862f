//! Points and lengths of game time. All arithmetic on them saturates.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

/// A point in game time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tick(pub u64);

/// A length of game time. Arithmetic saturates at zero and at `u64::MAX`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ticks(pub u64);

impl Tick {
    /// The latest deadline that a timer can have, 2^63 − 1.
    pub const LAST_DEADLINE: Tick = Tick(i64::MAX as u64);

    /// The furthest that time can be moved in one jump, which leaves room to go on from there.
    pub(crate) const LAST_JUMP: Tick = Tick(1 << 62);
}

macro_rules! saturating_ops {
    ($unit:ident) => {
        impl Add<Ticks> for $unit {
            type Output = $unit;
            #[inline]
            fn add(self, ticks: Ticks) -> $unit {
                $unit(self.0.saturating_add(ticks.0))
            }
        }

        impl Sub<Ticks> for $unit {
            type Output = $unit;
            #[inline]
            fn sub(self, ticks: Ticks) -> $unit {
                $unit(self.0.saturating_sub(ticks.0))
            }
        }

        impl AddAssign<Ticks> for $unit {
            #[inline]
            fn add_assign(&mut self, ticks: Ticks) {
                *self = *self + ticks;
            }
        }

        impl SubAssign<Ticks> for $unit {
            #[inline]
            fn sub_assign(&mut self, ticks: Ticks) {
                *self = *self - ticks;
            }
        }

        impl fmt::Display for $unit {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

saturating_ops!(Tick);
saturating_ops!(Ticks);

impl Sub for Tick {
    type Output = Ticks;
    #[inline]
    fn sub(self, earlier: Tick) -> Ticks {
        Ticks(self.0.saturating_sub(earlier.0))
    }
}

impl Mul<u64> for Ticks {
    type Output = Ticks;
    #[inline]
    fn mul(self, times: u64) -> Ticks {
        Ticks(self.0.saturating_mul(times))
    }
}
