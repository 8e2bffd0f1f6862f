//! Names for whatever is in the world. A removed character's or object's is not used again.

use slotmap::{Key, KeyData};

slotmap::new_key_type! {
    pub(crate) struct CharacterId;
    pub(crate) struct ObjectId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RoomId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AreaId(pub(super) u32);

/// Anything that can own timers and have a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Thing {
    Character(CharacterId),
    Object(ObjectId),
    Room(RoomId),
    Area(AreaId),
}

/// The bits below this hold the id, which leaves a slot room for 2^27 lives.
const SORT_SHIFT: u32 = 60;

impl Thing {
    /// Its key as an owner on the scheduler, and its handle in Lua.
    pub(crate) fn key(self) -> u64 {
        let (sort, id) = match self {
            Thing::Character(id) => (0, id.data().as_ffi()),
            Thing::Object(id) => (1, id.data().as_ffi()),
            Thing::Room(id) => (2, id.0.into()),
            Thing::Area(id) => (3, id.0.into()),
        };
        sort << SORT_SHIFT | id
    }

    /// The thing may not exist.
    pub(crate) fn from_key(key: u64) -> Option<Thing> {
        let id = key % (1 << SORT_SHIFT);
        Some(match key >> SORT_SHIFT {
            0 => Thing::Character(KeyData::from_ffi(id).into()),
            1 => Thing::Object(KeyData::from_ffi(id).into()),
            2 => Thing::Room(RoomId(id.try_into().ok()?)),
            3 => Thing::Area(AreaId(id.try_into().ok()?)),
            _ => return None,
        })
    }
}

impl From<CharacterId> for Thing {
    fn from(id: CharacterId) -> Thing {
        Thing::Character(id)
    }
}
