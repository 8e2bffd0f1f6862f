//! The distributions from which workloads draw their delays.

use fastrand::Rng;

/// A distribution of delays. Each is its own type, so that drawing compiles to a few instructions.
pub(crate) trait Delays: 'static {
    fn next(dice: &mut Rng) -> u64;

    /// The delay with which a timer is first armed.
    fn first(dice: &mut Rng) -> u64 {
        Self::next(dice)
    }
}

/// Maps the low 32 bits of `roll` evenly onto `least..=most`.
#[inline]
pub(super) fn within(least: u64, most: u64, roll: u64) -> u64 {
    least + ((u64::from(roll as u32) * (most - least + 1)) >> 32)
}

pub(crate) struct Uniform<const LEAST: u64, const MOST: u64>;

impl<const LEAST: u64, const MOST: u64> Uniform<LEAST, MOST> {
    #[inline]
    pub(super) fn of_roll(roll: u64) -> u64 {
        within(LEAST, MOST, roll)
    }
}

impl<const LEAST: u64, const MOST: u64> Delays for Uniform<LEAST, MOST> {
    #[inline]
    fn next(dice: &mut Rng) -> u64 {
        Self::of_roll(dice.u64(..))
    }
}

/// 70% within 16 ticks, 25% within 300 and 5% within 100,000.
pub(crate) struct Mixed;

impl Mixed {
    const LONGEST: u64 = 100_000;

    /// A band for each 5%. A table, because a mispredicted branch would be charged to everyone.
    const BANDS: [(u64, u64); 20] = {
        let mut bands = [(1, 16); 20];
        let mut band = 14;
        while band < 19 {
            bands[band] = (17, 300);
            band += 1;
        }
        bands[19] = (301, Self::LONGEST);
        bands
    };
}

impl Delays for Mixed {
    #[inline]
    fn next(dice: &mut Rng) -> u64 {
        let roll = dice.u64(..);
        let (least, most) = Self::BANDS[within(0, 19, roll >> 32) as usize];
        within(least, most, roll)
    }
}

/// `D` as found after running for ever: each timer starts partway through a delay, and is the more
/// likely to be caught in one the longer it is. `LONGEST` is at least `D`'s longest.
pub(crate) struct Settled<D, const LONGEST: u64>(D);

impl<D: Delays, const LONGEST: u64> Delays for Settled<D, LONGEST> {
    #[inline]
    fn next(dice: &mut Rng) -> u64 {
        D::next(dice)
    }

    fn first(dice: &mut Rng) -> u64 {
        loop {
            let remaining = dice.u64(1..=LONGEST);
            if remaining <= D::next(dice) {
                return remaining;
            }
        }
    }
}

pub(crate) type Mobs = Settled<Uniform<86, 94>, 94>;
pub(crate) type SettledMixed = Settled<Mixed, { Mixed::LONGEST }>;
pub(crate) type Churning = Uniform<1, 2_000>;
pub(crate) type Herd = Uniform<10, 10>;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::dice;

    /// The percentage of draws in each band.
    fn shares(draw: fn(&mut Rng) -> u64) -> [usize; 3] {
        let delays: Vec<_> = (0..100_000)
            .map(|n| draw(&mut dice(n % 1_000, n / 1_000)))
            .collect();
        [1..=16, 17..=300, 301..=100_000]
            .map(|band| (delays.iter().filter(|&delay| band.contains(delay)).count() + 500) / 1_000)
    }

    #[test]
    fn mixed_delays_have_their_stated_shares() {
        assert_eq!(shares(Mixed::next), [70, 25, 5]);
    }

    #[test]
    fn a_settled_population_is_nearly_all_far_away() {
        assert_eq!(shares(SettledMixed::first), [0, 2, 98]);
    }
}
