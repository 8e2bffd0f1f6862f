//! Finding characters, and putting them in and out of rooms.

use super::content::SPIRIT;
use super::{Character, CharacterId, Direction, Mob, Player, RoomId, Vitals, World};
use crate::text::{self, Name};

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

    pub(crate) fn is_link_dead(&self, who: CharacterId) -> bool {
        self.players.get(&who).is_some_and(|it| it.link.is_none())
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
        if mob.is_busy_in(self.atlas.area_of(room)) {
            self.rosters.mobs.join(who);
        }
        self.mobs.insert(who, mob);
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
        self.poisoners.remove(&who);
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
        let area = room.area;
        // First, so that the player does not see it being filled.
        self.wake_area(area);
        self.atlas[area].players += 1;
        self.atlas[id].players.push(who);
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
