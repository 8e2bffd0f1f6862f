//! What the scheduler keeps for every timer, in 20 bytes. Whatever only some timers have is kept
//! elsewhere, behind a key.

use super::relations::Link;
use super::rhythm::Rhythm;
use super::wheel::Place;
use crate::storage::Key;
use crate::time::Ticks;

const URGENT: u64 = 1;
const PAUSED: u64 = 1 << 1;
const FROZEN: u64 = 1 << 2;
const FLAG_BITS: u32 = 3;

/// Where a timer's deadline is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Position {
    Running(Place),
    /// It or its owner is paused, so it is in no wheel. The key leads to its remaining time.
    Frozen(Key<Ticks>),
}

#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub(crate) struct Record {
    /// The sequence, above the flags. Its 61 bits last 70 years at a billion timers a second.
    stamp: u64,
    position: u32,
    pub(crate) link: Option<Key<Link>>,
    pub(crate) rhythm: Option<Key<Rhythm>>,
}

impl Record {
    /// A record that still needs its position and its sequence.
    #[inline]
    pub(crate) fn new(
        urgent: bool,
        link: Option<Key<Link>>,
        rhythm: Option<Key<Rhythm>>,
    ) -> Record {
        Record {
            stamp: if urgent { URGENT } else { 0 },
            position: 0,
            link,
            rhythm,
        }
    }

    /// Its place in the ordinary wheel, if there is nothing more to it than that.
    #[inline]
    pub(crate) fn plain_place(&self) -> Option<Place> {
        (self.stamp & (URGENT | FROZEN) == 0 && !self.has_parts()).then_some(Place(self.position))
    }

    /// Whether any of it is kept elsewhere.
    #[inline]
    pub(crate) fn has_parts(&self) -> bool {
        self.link.is_some() | self.rhythm.is_some()
    }

    #[inline]
    pub(crate) fn sequence(&self) -> u64 {
        self.stamp >> FLAG_BITS
    }

    #[inline]
    pub(crate) fn set_sequence(&mut self, sequence: u64) {
        self.stamp = sequence << FLAG_BITS | self.stamp & ((1 << FLAG_BITS) - 1);
    }

    #[inline]
    pub(crate) fn is_urgent(&self) -> bool {
        self.stamp & URGENT != 0
    }

    /// Whether the timer itself is paused, whatever its owner is.
    pub(crate) fn is_paused(&self) -> bool {
        self.stamp & PAUSED != 0
    }

    pub(crate) fn set_paused(&mut self, paused: bool) {
        self.set_flag(PAUSED, paused);
    }

    #[inline]
    pub(crate) fn is_frozen(&self) -> bool {
        self.stamp & FROZEN != 0
    }

    #[inline]
    pub(crate) fn position(&self) -> Position {
        match Key::from_bits(self.position) {
            Some(key) if self.is_frozen() => Position::Frozen(key),
            _ => Position::Running(Place(self.position)),
        }
    }

    #[inline]
    pub(crate) fn set_position(&mut self, position: Position) {
        self.set_flag(FROZEN, matches!(position, Position::Frozen(_)));
        self.position = match position {
            Position::Running(place) => place.0,
            Position::Frozen(key) => key.bits(),
        };
    }

    #[inline]
    fn set_flag(&mut self, flag: u64, on: bool) {
        self.stamp = if on {
            self.stamp | flag
        } else {
            self.stamp & !flag
        };
    }
}

#[cfg(test)]
mod tests {
    use crate::storage::Arena;

    #[test]
    fn a_timer_with_a_small_event_fills_half_a_cache_line() {
        assert_eq!(Arena::<super::Record, u64>::SLOT_BYTES, 32);
    }
}
