//! What is saved, free of any ids that last only as long as the process.

use std::collections::HashMap;
use std::time::Duration;

use pulsewheel::calendar::SavedCalendar;

use super::{Auction, Item, RoomAddress, Sheet, Vitals};
use crate::text::Name;

/// What a reset would not bring back.
#[derive(Debug, Default)]
pub(crate) struct RoomRecord {
    pub(crate) items: Vec<Item>,
    /// The game hours that each has left.
    pub(crate) spirits: Vec<u32>,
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

/// The whole new state of one thing.
#[derive(Debug)]
pub(crate) enum Change {
    Player(PlayerRecord),
    Room(RoomAddress, RoomRecord),
    /// With the time until its next step.
    Auction(Option<Auction>, Duration),
    Clock(SavedCalendar),
    Script(String, Vec<u8>),
}

/// Which thing a change is to.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Player(Name),
    Room(RoomAddress),
    Auction,
    Clock,
    Script(String),
}

impl Change {
    pub(crate) fn subject(&self) -> Subject {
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
    pub(crate) players: HashMap<Name, PlayerRecord>,
    pub(crate) rooms: HashMap<RoomAddress, RoomRecord>,
    pub(crate) auction: Option<Auction>,
    pub(crate) clock: Option<SavedCalendar>,
    pub(crate) scripts: Vec<(String, Vec<u8>)>,
    pub(crate) last_serial: i64,
}
