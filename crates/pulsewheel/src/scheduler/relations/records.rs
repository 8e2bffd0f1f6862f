//! What is kept for each owner, and for each timer that has more links than an owner.

use super::Pace;
use super::roll::{Party, Roll};
use crate::scheduler::timer::Restraint;
use crate::storage::Handle;

/// With its slot's generation, it is one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub(in crate::scheduler) struct OwnerRecord {
    /// Or the name of a named child.
    pub(super) key: u64,
    pub(in crate::scheduler) pace: Pace,
    pub(super) roll: Roll,
}

impl OwnerRecord {
    pub(super) fn new(key: u64) -> OwnerRecord {
        OwnerRecord {
            key,
            pace: Pace::NORMAL,
            roll: Roll::default(),
        }
    }

    #[inline(always)]
    pub(in crate::scheduler) fn key(&self) -> Option<u64> {
        (!self.roll.marks.is_named).then_some(self.key)
    }

    /// Whether it may have a parent or children.
    #[inline(always)]
    pub(in crate::scheduler) fn has_branch(&self) -> bool {
        self.roll.marks.has_branch
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    pub(super) is_named: bool,
    pub(super) has_branch: bool,
}

/// The links that most timers do not have.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Bond {
    pub(super) target: Option<Handle>,
    pub(super) tie: Option<Handle>,
    /// With `has_key`, an `Option` that leaves room for the restraint.
    pub(super) key: u64,
    pub(super) has_key: bool,
    pub(super) restraint: Option<Restraint>,
}

impl Bond {
    #[inline(always)]
    pub(super) fn key(&self) -> Option<u64> {
        self.has_key.then_some(self.key)
    }

    #[inline(always)]
    pub(super) fn aims(&self) -> [(Option<Handle>, Party); 2] {
        [(self.target, Party::Target), (self.tie, Party::Tie)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::Arena;

    #[test]
    fn an_owner_is_one_cache_line_and_a_bond_half_of_one() {
        assert_eq!(Arena::<OwnerRecord>::SLOT_BYTES, 64);
        assert_eq!(size_of::<Bond>(), 32);
    }
}
