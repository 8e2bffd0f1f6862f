//! Items, and the objects that they are while they lie in a room or are carried.

use super::content::{ItemKind, Purpose};
use super::{AreaId, CharacterId, RoomId};

/// Players cannot carry more, or drop more in a room that has this many.
pub(crate) const MOST_IN_ONE_PLACE: usize = 30;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub(crate) serial: i64,
    pub(crate) kind: &'static ItemKind,
    pub(crate) life: Option<u32>,
    /// The game hours that its affect has left.
    pub(crate) glows_for: u32,
}

impl Item {
    /// A light's life is burnt by holding it, and not by the hours.
    pub(crate) fn decays(self) -> bool {
        self.life.is_some() && self.kind.purpose != Purpose::Light
    }

    pub(crate) fn ages(self) -> bool {
        self.decays() || self.glows_for > 0
    }
}

pub(crate) struct Object {
    pub(crate) item: Item,
    pub(crate) place: Place,
    /// Its area, and its number in that area's plan, until it is first moved. Until then it does
    /// not decay and is not saved, as a reset would bring it back.
    pub(crate) planned: Option<(AreaId, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Room(RoomId),
    Player(CharacterId),
}

impl From<CharacterId> for Place {
    fn from(who: CharacterId) -> Place {
        Place::Player(who)
    }
}
