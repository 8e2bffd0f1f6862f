//! A kind's name in bounded room.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};

use arrayvec::ArrayString;

/// Names of up to this many bytes are kept whole.
pub(crate) const LONGEST_KIND: usize = 128;

/// An ellipsis and 16 hexadecimal digits.
const DIGEST_BYTES: usize = 19;

/// A longer name keeps its start, and ends in a digest of the whole. That makes it longer than
/// any name that is kept whole, so the two cannot meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct KindName(ArrayString<{ LONGEST_KIND + DIGEST_BYTES }>);

impl KindName {
    pub(crate) fn new(kind: &str) -> KindName {
        let mut name = KindName::default();
        name.set(kind);
        name
    }

    /// Returns true only if this was its name already.
    #[inline]
    pub(super) fn set(&mut self, kind: &str) -> bool {
        if kind.len() > LONGEST_KIND {
            self.abridge(kind);
            return false;
        }
        let same = self.as_str() == kind;
        if !same {
            self.0.clear();
            self.0.push_str(kind);
        }
        same
    }

    #[cold]
    fn abridge(&mut self, kind: &str) {
        let mut digest = DefaultHasher::new();
        digest.write(kind.as_bytes());
        let start = &kind[..kind.floor_char_boundary(LONGEST_KIND)];
        self.0.clear();
        write!(self.0, "{start}…{:016x}", digest.finish()).expect("there is room for the digest");
    }

    #[inline]
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}
