//! Ids, which C holds by value.

use pulsewheel::{EventId, Owner};

use super::status::Outcome;
use super::status::pw_status::PW_INVALID_ID;

/// Names a timer. Ids are never reused, so a stale one is harmless. A zeroed one names nothing.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct pw_id {
    /// Opaque. Two ids are the same if both words are.
    pub bits: [u64; 2],
}

/// Names something that timers belong to or are aimed at. Stale and zeroed ones are harmless too.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct pw_owner {
    /// Opaque. Two owners are the same if both words are.
    pub bits: [u64; 2],
}

fn split(bits: u128) -> [u64; 2] {
    [bits as u64, (bits >> 64) as u64]
}

fn join([low, high]: [u64; 2]) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

impl From<EventId> for pw_id {
    #[inline]
    fn from(id: EventId) -> pw_id {
        pw_id {
            bits: split(id.to_bits()),
        }
    }
}

impl From<Owner> for pw_owner {
    fn from(owner: Owner) -> pw_owner {
        pw_owner {
            bits: split(owner.to_bits()),
        }
    }
}

impl From<Option<Owner>> for pw_owner {
    fn from(owner: Option<Owner>) -> pw_owner {
        owner.map(pw_owner::from).unwrap_or_default()
    }
}

impl pw_id {
    pub(crate) fn get(self) -> Outcome<EventId> {
        EventId::from_bits(join(self.bits)).ok_or(PW_INVALID_ID)
    }
}

impl pw_owner {
    #[inline]
    pub(crate) fn get(self) -> Outcome<Owner> {
        Owner::from_bits(join(self.bits)).ok_or(PW_INVALID_ID)
    }

    /// For where a zeroed one means none.
    #[inline]
    pub(crate) fn optional(self) -> Outcome<Option<Owner>> {
        (self.bits != [0; 2]).then(|| self.get()).transpose()
    }
}
