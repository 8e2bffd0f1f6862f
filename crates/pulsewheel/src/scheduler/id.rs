//! The names of timers and owners. Each carries the tag of the scheduler that issued it.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::num::NonZeroU32;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::storage::Handle;

/// Tells schedulers apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Tag(pub(crate) u32);

impl Tag {
    /// Unique in this process. The count starts at random, so that it is unlikely to meet the tag
    /// of a scheduler from another process.
    pub(crate) fn fresh() -> Tag {
        static NEXT: LazyLock<AtomicU32> =
            LazyLock::new(|| AtomicU32::new(RandomState::new().hash_one(()) as u32));
        Tag(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// How an id is serialized: its tag, slot and generation. Each is small enough for JavaScript.
type Parts = (u32, u32, NonZeroU32);

macro_rules! id {
    ($(#[$docs:meta])* $name:ident) => {
        $(#[$docs])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name {
            pub(crate) handle: Handle,
            pub(crate) tag: Tag,
        }

        impl $name {
            /// The id as an integer, for a script, a C program or a database. It is never zero, and
            /// fits in 96 bits.
            pub fn to_bits(self) -> u128 {
                let (tag, index, generation) = self.parts();
                u128::from(tag) << 64 | u128::from(generation.get()) << 32 | u128::from(index)
            }

            /// Undoes [`to_bits`](Self::to_bits). Any other integer gives `None`, or an id that the
            /// scheduler checks like any other.
            pub fn from_bits(bits: u128) -> Option<Self> {
                let generation = NonZeroU32::new((bits >> 32) as u32)?;
                Some(Self::from_parts((u32::try_from(bits >> 64).ok()?, bits as u32, generation)))
            }

            fn parts(self) -> Parts {
                (self.tag.0, self.handle.index, self.handle.generation)
            }

            fn from_parts((tag, index, generation): Parts) -> Self {
                Self { handle: Handle { index, generation }, tag: Tag(tag) }
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.parts().serialize(serializer)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Parts::deserialize(deserializer).map(Self::from_parts)
            }
        }

        // Without the tag, which differs from run to run and must not reorder a host's maps.
        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.handle.hash(state);
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let Handle { index, generation } = self.handle;
                write!(f, "{}({index}v{generation})", stringify!($name))
            }
        }
    };
}

id! {
    /// Names one timer. Ids are never reused, so keeping one after its timer has finished is
    /// harmless: it is refused.
    EventId
}

id! {
    /// Names something that timers belong to or are aimed at: a mob, an item, a room. See
    /// [`Scheduler::add_owner`](crate::Scheduler::add_owner).
    Owner
}
