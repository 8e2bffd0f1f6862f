//! Time as an owner counts it: in millionths of a tick, of which each tick takes its speed.

use std::ops::{Add, Neg, Sub};
use std::time::Duration;

use crate::time::{Tempo, Ticks, TimeScale};

pub(crate) const MILLION: u32 = 1_000_000;

/// Millionths of a tick. It has room for the longest delay at the highest speed, many times over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Work(pub(crate) i128);

impl Work {
    pub(crate) const ZERO: Work = Work(0);

    #[inline]
    pub(crate) fn of(ticks: Ticks) -> Work {
        Speed::NORMAL.over(ticks)
    }

    /// Rounded up, so that nothing happens early.
    pub(crate) fn at_least(time: Duration, tempo: Tempo) -> Work {
        Work((time.as_nanos() * u128::from(tempo.millionths)).div_ceil(tempo.nanos.into()) as i128)
    }

    pub(crate) fn at_most(time: Duration, tempo: Tempo) -> Work {
        Work((time.as_nanos() * u128::from(tempo.millionths) / u128::from(tempo.nanos)) as i128)
    }

    /// In whole ticks of the owner's time, rounded up. It saturates both ways.
    #[inline]
    pub(crate) fn ticks(self) -> Ticks {
        Speed::NORMAL.ticks_for(self)
    }

    /// In ticks of the owner's time, if it is a whole number of them that is quick to find.
    #[inline]
    pub(super) fn whole_ticks(self) -> Option<Ticks> {
        let (work, tick) = (u64::try_from(self.0).ok()?, u64::from(MILLION));
        (work % tick == 0).then_some(Ticks(work / tick))
    }
}

impl Add for Work {
    type Output = Work;

    #[inline]
    fn add(self, other: Work) -> Work {
        Work(self.0 + other.0)
    }
}

impl Sub for Work {
    type Output = Work;

    #[inline]
    fn sub(self, other: Work) -> Work {
        Work(self.0 - other.0)
    }
}

impl Neg for Work {
    type Output = Work;

    #[inline]
    fn neg(self) -> Work {
        Work(-self.0)
    }
}

/// The work that one tick does: a product of time scales. It fits in [`Speed::BITS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Speed(pub(super) u32);

impl Speed {
    pub(crate) const NORMAL: Speed = Speed(MILLION);
    pub(super) const BITS: u32 = 30;
    const SLOWEST: u64 = MILLION as u64 / 1_000;
    const FASTEST: u64 = MILLION as u64 * 1_000;

    #[inline]
    pub(crate) fn times(self, scale: TimeScale) -> Speed {
        let product = u64::from(self.0) * u64::from(scale.to_thousandths()) / 1_000;
        Speed(product.clamp(Self::SLOWEST, Self::FASTEST) as u32)
    }

    /// Rounded down to a thousandth.
    pub(crate) fn scale(self) -> TimeScale {
        TimeScale::thousandths(self.0 / 1_000)
    }

    /// The work that these ticks do.
    #[inline]
    pub(crate) fn over(self, ticks: Ticks) -> Work {
        Work(i128::from(ticks.0) * i128::from(self.0))
    }

    /// The ticks that it takes to do this work. It saturates both ways.
    #[inline]
    pub(crate) fn ticks_for(self, work: Work) -> Ticks {
        // Dividing 64 bits is several times faster, and is enough for centuries.
        Ticks(match u64::try_from(work.0.max(0)) {
            Ok(work) => work.div_ceil(self.0.into()),
            Err(_) => u64::try_from((work.0 as u128).div_ceil(self.0.into())).unwrap_or(u64::MAX),
        })
    }
}

const _: () = assert!(Speed::FASTEST < 1 << Speed::BITS);

/// As ticks, with the decimals that it needs.
impl std::fmt::Display for Work {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (self.0 as f64 / f64::from(MILLION)).fmt(f)
    }
}
