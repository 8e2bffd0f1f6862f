//! The ways to treat a request.

/// What becomes of a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// It waits for a drain, unless the task is waiting already, and then the two merge.
    #[default]
    Coalescing,
    /// It waits for a drain and gets a run of its own. Past this many waiting, it is refused.
    /// Room for them, at 12 bytes each, is set aside for up to 2^24.
    Fifo(u32),
    /// It runs before `schedule` returns, with no budget, and then its follow-ups do, in a loop
    /// rather than by recursion.
    Immediate,
}
