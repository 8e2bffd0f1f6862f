//! The names of timers and owners. Each carries the tag of the scheduler that issued it.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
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

macro_rules! id {
    ($(#[$docs:meta])* $name:ident) => {
        $(#[$docs])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name {
            pub(crate) handle: Handle,
            pub(crate) tag: Tag,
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
