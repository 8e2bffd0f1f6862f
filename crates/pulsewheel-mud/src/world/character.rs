//! Mobs and players: what they have in common, and putting them in and out of rooms.

use std::borrow::Cow;
use std::fmt;

use pulsewheel::Tick;
use pulsewheel::pulse::Gate;
use serde::{Deserialize, Serialize};

use super::content::{SPIRIT, Species};
use super::{AreaId, CharacterId, Direction, ObjectId, RoomId, World};
use crate::net::Link;
use crate::text::{self, Name};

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

impl World {
    /// # Panics
    /// If `who` is not a player.
    pub(crate) fn player(&mut self, who: CharacterId) -> &mut Player {
        self.players.get_mut(&who).expect("only players come here")
    }

    /// A copy, so that the caller can change the world as it goes.
    pub(crate) fn player_ids(&self) -> Vec<CharacterId> {
        self.players.keys().copied().collect()
    }

    pub(crate) fn find_player(&self, name: &Name) -> Option<CharacterId> {
        self.players
            .iter()
            .find(|(_, player)| player.name == *name)
            .map(|(&who, _)| who)
    }

    /// Another character in the room of `who`, by a word of its name.
    pub(crate) fn find_near(&self, who: CharacterId, word: &str) -> Option<CharacterId> {
        let room = &self.atlas[self.characters[who].room];
        let mut others = room.mobs.iter().chain(&room.players).copied();
        others.find(|&other| {
            other != who && self.is_alive(other) && text::names(word, &self.characters[other].name)
        })
    }

    pub(crate) fn is_alive(&self, who: CharacterId) -> bool {
        self.characters
            .get(who)
            .is_some_and(|character| character.vitals.health > 0)
    }

    pub(crate) fn is_immortal(&self, who: CharacterId) -> bool {
        self.players.get(&who).is_some_and(|it| it.is_immortal)
    }

    /// A spirit lasts for some game hours, and is saved with its room.
    pub(crate) fn summon(&mut self, room: RoomId, hours: u32) -> CharacterId {
        let (species, planned) = (&SPIRIT, None);
        let spirit = self.spawn_mob(Mob { species, planned }, room);
        self.summoned.insert(spirit, hours);
        self.mark_dirty(room);
        spirit
    }

    pub(crate) fn spawn_mob(&mut self, mob: Mob, room: RoomId) -> CharacterId {
        let species = mob.species;
        let who = self.characters.insert(Character::new(
            species.name.into(),
            Vitals::full(species.level),
            room,
        ));
        self.mobs.insert(who, mob);
        self.rosters.mobs.join(who);
        if species.script.is_some() {
            self.enrol_scripted(who.into());
        }
        self.enter_room(who, room);
        who
    }

    pub(crate) fn remove_character(&mut self, who: CharacterId) {
        let carried = self
            .players
            .get(&who)
            .map(|player| player.inventory.clone());
        for object in carried.into_iter().flatten() {
            self.remove_object(object);
        }
        self.leave_room(who);
        self.players.remove(&who);
        if let Some((area, number)) = self.mobs.remove(who).and_then(|mob| mob.planned) {
            self.atlas[area].missing_mobs.push(number);
        }
        self.rosters.mobs.leave(who);
        self.hunts.remove(&who);
        if self.summoned.remove(&who).is_some() {
            self.mark_dirty(self.characters[who].room);
        }
        self.forget(who.into());
        self.characters.remove(who);
    }

    pub(crate) fn walk(&mut self, who: CharacterId, way: Direction, to: RoomId) {
        self.announce(who, format_args!("leaves {}.", way.name()));
        self.move_to(who, to);
    }

    pub(crate) fn move_to(&mut self, who: CharacterId, to: RoomId) {
        self.leave_room(who);
        self.enter_room(who, to);
        self.announce(who, "arrives.");
    }

    pub(crate) fn enter_room(&mut self, who: CharacterId, id: RoomId) {
        self.characters[who].room = id;
        let room = &mut self.atlas[id];
        if self.mobs.contains_key(who) {
            return room.mobs.push(who);
        }
        room.players.push(who);
        let area = room.area;
        self.atlas[area].players += 1;
        self.atlas[area].is_empty = false;
    }

    fn leave_room(&mut self, who: CharacterId) {
        self.fights.remove(&who);
        let room = &mut self.atlas[self.characters[who].room];
        if self.mobs.contains_key(who) {
            return room.mobs.retain(|&other| other != who);
        }
        room.players.retain(|&other| other != who);
        let area = room.area;
        self.atlas[area].players -= 1;
    }
}
