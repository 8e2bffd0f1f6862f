//! What the scheduler keeps for every timer, in 20 bytes. Whatever only some timers have is in
//! tables of its own, under the number of the timer's slot; a flag says whether to look.

use super::latecomers::Latecomer;
use super::relations::Pace;
use super::standing::{Pause, Standing};
use super::timing::Timing;
use super::wheel::Place;
use crate::storage::{Handle, Key};

const URGENT: u64 = 1;
const PAUSED: u64 = 1 << 1;
const REPEATS: u64 = 1 << 2;
const BONDED: u64 = 1 << 3;
const FROZEN: u64 = 1 << 4;
const LATECOMER: u64 = 1 << 5;
const OWNED: u64 = 1 << 6;
const SPECIAL: u64 = 1 << 7;
const ROUTINE: u64 = 1 << 8;
const WAITING: u64 = 1 << 9;
/// A timer is in one place, so both flags together can mean a third.
const HELD: u64 = FROZEN | LATECOMER;
const FLAG_BITS: u32 = 10;

/// Sequences last 50 years at ten million timers a second.
#[cfg(feature = "serde")]
pub(super) const SEQUENCES: u64 = 1 << (u64::BITS - FLAG_BITS);

/// Where a timer's deadline is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Position {
    Wheel(Place),
    Latecomer(Key<Latecomer>),
    /// It or its owner is paused.
    Frozen(Key<Pause>),
    /// It outlives its last run. That is frozen with no time left, which takes no room to say.
    Spent,
    /// Its owner is held or it is waiting, and nothing pauses it.
    Held(Key<Timing>),
}

#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub(super) struct Record {
    /// The sequence, above the flags.
    stamp: u64,
    position: u32,
    pub(super) owner: Option<Handle>,
}

impl Record {
    /// A record that still needs its position and its sequence.
    #[inline(always)]
    pub(super) fn new(owner: Option<Handle>, urgent: bool, bonded: bool) -> Record {
        Record {
            stamp: (u64::from(urgent) * URGENT)
                | (u64::from(bonded) * BONDED)
                | (u64::from(owner.is_some()) * OWNED),
            position: 0,
            owner,
        }
    }

    /// Whether ending it takes no more than removing it from the ordinary wheel.
    #[inline(always)]
    pub(super) fn is_plain(&self) -> bool {
        !self.has(URGENT | OWNED | BONDED | FROZEN | LATECOMER)
    }

    /// Whether it is [`Position::Spent`], and the short paths can handle it.
    #[inline(always)]
    pub(super) fn is_plainly_spent(&self) -> bool {
        self.stamp & (HELD | URGENT | SPECIAL | ROUTINE) == FROZEN && self.position == 0
    }

    /// Whether any of it is kept outside its slot and the agenda.
    #[inline(always)]
    pub(super) fn has_parts(&self) -> bool {
        self.has(OWNED | BONDED | REPEATS | SPECIAL | ROUTINE)
    }

    /// For a timer that is in a wheel.
    #[inline(always)]
    pub(super) fn place(&self) -> Place {
        Place(self.position)
    }

    #[inline(always)]
    pub(super) fn sequence(&self) -> u64 {
        self.stamp >> FLAG_BITS
    }

    #[inline(always)]
    pub(super) fn set_sequence(&mut self, sequence: u64) {
        self.stamp = sequence << FLAG_BITS | self.stamp & ((1 << FLAG_BITS) - 1);
    }

    #[inline(always)]
    pub(super) fn is_urgent(&self) -> bool {
        self.has(URGENT)
    }

    /// Whether it has a target, a tie or a key.
    #[inline(always)]
    pub(super) fn is_bonded(&self) -> bool {
        self.has(BONDED)
    }

    #[inline(always)]
    pub(super) fn repeats(&self) -> bool {
        self.has(REPEATS)
    }

    #[inline(always)]
    pub(super) fn set_repeats(&mut self, repeats: bool) {
        self.set_flag(REPEATS, repeats);
    }

    /// Whether the timer itself is paused, whatever its owner is.
    #[inline(always)]
    pub(super) fn is_paused(&self) -> bool {
        self.has(PAUSED)
    }

    #[inline(always)]
    pub(super) fn set_paused(&mut self, paused: bool) {
        self.set_flag(PAUSED, paused);
    }

    /// Whether it has a [`Fine`](super::countdown::Fine) stored. So does any timer that the short
    /// paths cannot handle: one that restrains its tie, or whose repeat is not a simple one.
    #[inline(always)]
    pub(super) fn is_special(&self) -> bool {
        self.has(SPECIAL)
    }

    #[inline(always)]
    pub(super) fn set_special(&mut self) {
        self.set_flag(SPECIAL, true);
    }

    /// Whether it has a [`Watch`](super::turns::Watch) stored, and outlives its runs.
    #[inline(always)]
    pub(super) fn is_routine(&self) -> bool {
        self.has(ROUTINE)
    }

    pub(super) fn set_routine(&mut self) {
        self.set_flag(ROUTINE, true);
    }

    /// Whether the short paths must leave it to others.
    #[inline(always)]
    pub(super) fn needs_care(&self) -> bool {
        self.has(SPECIAL | ROUTINE)
    }

    /// Whether it is a routine that is taking its turn, or has no sleep.
    #[inline(always)]
    pub(super) fn is_waiting(&self) -> bool {
        self.has(WAITING)
    }

    /// For a timer that is filed nowhere.
    #[inline(always)]
    pub(super) fn set_waiting(&mut self, waiting: bool) {
        self.set_flag(WAITING, waiting);
    }

    /// The standing that it should have, if its owner has this pace.
    #[inline(always)]
    pub(super) fn standing_under(&self, pace: Pace) -> Standing {
        match Standing::of(self.is_paused(), pace) {
            Standing::Running if self.is_waiting() => Standing::Held,
            standing => standing,
        }
    }

    #[inline(always)]
    pub(super) fn standing(&self) -> Standing {
        match self.stamp & HELD {
            FROZEN => Standing::Frozen,
            HELD => Standing::Held,
            _ => Standing::Running,
        }
    }

    #[inline(always)]
    pub(super) fn position(&self) -> Position {
        const KEYED: &str = "only a place or a spent timer can be zero";
        if !self.has(FROZEN | LATECOMER) {
            Position::Wheel(self.place())
        } else if !self.has(LATECOMER) {
            Key::from_bits(self.position).map_or(Position::Spent, Position::Frozen)
        } else if self.has(FROZEN) {
            Position::Held(Key::from_bits(self.position).expect(KEYED))
        } else {
            Position::Latecomer(Key::from_bits(self.position).expect(KEYED))
        }
    }

    #[inline(always)]
    pub(super) fn set_position(&mut self, position: Position) {
        let (flag, bits) = match position {
            Position::Wheel(place) => (0, place.0),
            Position::Latecomer(key) => (LATECOMER, key.bits()),
            Position::Frozen(key) => (FROZEN, key.bits()),
            Position::Spent => (FROZEN, 0),
            Position::Held(key) => (HELD, key.bits()),
        };
        self.stamp = self.stamp & !(FROZEN | LATECOMER) | flag;
        self.position = bits;
    }

    #[inline(always)]
    fn has(&self, flags: u64) -> bool {
        self.stamp & flags != 0
    }

    #[inline(always)]
    fn set_flag(&mut self, flag: u64, on: bool) {
        self.stamp = self.stamp & !flag | (u64::from(on) * flag);
    }
}

#[cfg(test)]
mod tests {
    use super::Record;
    use crate::storage::Arena;

    #[test]
    fn a_timer_fills_half_a_cache_line_or_with_a_larger_event_one() {
        assert_eq!(Arena::<Record, u64>::SLOT_BYTES, 32);
        assert_eq!(Arena::<Record, [u64; 5]>::SLOT_BYTES, 64);
    }
}
