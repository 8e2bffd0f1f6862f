//! What is saved, free of any ids that last only as long as the process.

use std::collections::HashMap;
use std::time::Duration;

use pulsewheel::calendar::SavedCalendar;

use crate::text::Name;
use crate::world::content::{ItemKind, Purpose};
use crate::world::{Sheet, Vitals};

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

/// What a reset would not bring back.
#[derive(Debug, Default)]
pub(super) struct RoomRecord {
    pub(super) items: Vec<Item>,
    /// The game hours that each has left.
    pub(super) spirits: Vec<u32>,
}

/// It still means the same room when other areas are added or removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RoomAddress {
    pub(crate) area: String,
    pub(crate) number: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct PlayerRecord {
    pub(crate) name: Name,
    pub(crate) room: RoomAddress,
    pub(crate) vitals: Vitals,
    pub(crate) sheet: Sheet,
    pub(crate) items: Vec<Item>,
    pub(crate) timers: Vec<u8>,
}

impl PlayerRecord {
    pub(crate) fn new(name: Name) -> PlayerRecord {
        PlayerRecord {
            name,
            room: RoomAddress::default(),
            vitals: Vitals::full(2),
            sheet: Sheet {
                gold: 100,
                ..Sheet::default()
            },
            items: Vec::new(),
            timers: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Auction {
    pub(crate) item: Item,
    pub(crate) seller: Name,
    pub(crate) best: Option<(Name, u64)>,
    /// Since the last bid.
    pub(crate) calls: u32,
}

impl Auction {
    pub(crate) fn price(&self) -> u64 {
        self.best.as_ref().map_or(0, |(_, gold)| *gold)
    }

    /// Its deadline's payload. It differs after every change, so a late delivery can be told apart.
    pub(crate) fn stamp(&self) -> String {
        format!(
            "item {}, bid {}, calls {}",
            self.item.serial,
            self.price(),
            self.calls
        )
    }
}

/// The whole new state of one thing.
#[derive(Debug)]
pub(super) enum Change {
    Player(PlayerRecord),
    Room(RoomAddress, RoomRecord),
    /// With the time until its next step.
    Auction(Option<Auction>, Duration),
    Clock(SavedCalendar),
    Script(String, Vec<u8>),
}

/// Which thing a change is to.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Player(Name),
    Room(RoomAddress),
    Auction,
    Clock,
    Script(String),
}

impl Change {
    pub(super) fn subject(&self) -> Subject {
        match self {
            Change::Player(record) => Subject::Player(record.name.clone()),
            Change::Room(address, _) => Subject::Room(address.clone()),
            Change::Auction(..) => Subject::Auction,
            Change::Clock(_) => Subject::Clock,
            Change::Script(name, _) => Subject::Script(name.clone()),
        }
    }
}

/// All that was in the file at start-up.
#[derive(Debug, Default)]
pub(crate) struct Saved {
    pub(super) players: HashMap<Name, PlayerRecord>,
    pub(super) rooms: HashMap<RoomAddress, RoomRecord>,
    pub(super) auction: Option<Auction>,
    pub(super) clock: Option<SavedCalendar>,
    pub(super) scripts: Vec<(String, Vec<u8>)>,
    pub(super) last_serial: i64,
}
