//! What every suite shares: timing in interleaved rounds, counting memory, and the report.

mod memory;
mod race;
mod range;
mod report;
mod scale;

pub(crate) use memory::{allocations, bytes_kept};
pub(crate) use race::{Contender, ROUNDS, Race, Tally, cost_ratio, cost_ratio_named, nanos};
pub(crate) use range::{Range, median, percentile};
pub(crate) use report::{Bound, Figure, Report};
pub(crate) use scale::Scale;

/// Dice that depend only on what is rolled for and when. Contenders break ties in different
/// orders, so one shared stream of numbers would give them different work.
#[inline]
pub(crate) fn dice(subject: u64, tick: u64) -> fastrand::Rng {
    let spread = subject.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    fastrand::Rng::with_seed(spread ^ tick.wrapping_mul(0xd6e8_feb8_6659_fd93))
}
