//! Mobs and players, and what they have in common.

use std::borrow::Cow;
use std::fmt;

use pulsewheel::Tick;
use pulsewheel::pulse::Gate;
use serde::{Deserialize, Serialize};

use super::atlas::Area;
use super::content::{Species, Temper};
use super::{AreaId, Link, ObjectId, RoomId};
use crate::text::Name;

pub(crate) struct Character {
    pub(crate) name: Cow<'static, str>,
    pub(crate) room: RoomId,
    pub(crate) vitals: Vitals,
    /// While it is shut a player's input is held, and a mob does nothing of its own accord.
    pub(crate) wait: Gate,
    /// It is shut for a moment after a daze, and no bash lands meanwhile.
    pub(crate) getting_up: Gate,
}

/// Each is full at `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Vitals {
    pub(crate) level: u32,
    pub(crate) health: u32,
    pub(crate) mana: u32,
    pub(crate) moves: u32,
}

pub(crate) struct Mob {
    pub(crate) species: &'static Species,
    /// Its area, and its number in that area's plan, unless it was summoned.
    pub(crate) planned: Option<(AreaId, u32)>,
}

pub(crate) struct Player {
    pub(crate) name: Name,
    pub(crate) sheet: Sheet,
    pub(crate) inventory: Vec<ObjectId>,
    pub(crate) held: Option<ObjectId>,
    pub(crate) is_immortal: bool,
    /// A new character that has not yet given a command.
    pub(crate) is_newbie: bool,
    pub(crate) idle_hours: u32,
    pub(crate) link: Option<Link>,
    pub(crate) link_lost_at: Option<Tick>,
    pub(crate) output: String,
}

/// The rest of what is saved. A field that is added later starts at zero in older saves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sheet {
    pub(crate) gold: u64,
    pub(crate) kills: u32,
    /// The serial of what was held when this was saved.
    pub(crate) held: Option<i64>,
    /// In game hours.
    pub(crate) hunger: u32,
    pub(crate) thirst: u32,
    pub(crate) blessed_for: u32,
    /// In player sweeps.
    pub(crate) ghost_for: u32,
    pub(crate) outlaw_for: u32,
}

impl Character {
    pub(crate) fn new(name: Cow<'static, str>, vitals: Vitals, room: RoomId) -> Character {
        let (wait, getting_up) = Default::default();
        Character {
            name,
            room,
            vitals,
            wait,
            getting_up,
        }
    }
}

impl Vitals {
    pub(crate) fn full(level: u32) -> Vitals {
        let most = 10 + 10 * level;
        Vitals {
            level,
            health: most,
            mana: most,
            moves: most,
        }
    }

    pub(crate) fn most(self) -> u32 {
        Vitals::full(self.level).health
    }
}

impl fmt::Display for Vitals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}hp {}m {}mv", self.health, self.mana, self.moves)
    }
}

impl Mob {
    /// Whether the sweep of mobs has anything to do for it.
    pub(crate) fn is_busy_in(&self, area: &Area) -> bool {
        self.species.script.is_some() || (self.species.temper != Temper::Still && !area.is_empty)
    }
}

impl Player {
    pub(crate) fn new(name: Name, sheet: Sheet, is_immortal: bool, is_newbie: bool) -> Player {
        Player {
            name,
            sheet,
            inventory: Vec::new(),
            held: None,
            is_immortal,
            is_newbie,
            idle_hours: 0,
            link: None,
            link_lost_at: None,
            output: String::new(),
        }
    }
}
