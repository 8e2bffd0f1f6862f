//! Making and removing objects, and moving them between rooms and players.

use super::content::{ItemKind, Purpose};
use super::{AreaId, CharacterId, Item, Object, ObjectId, Place, RoomId, Thing, World};
use crate::text;

impl World {
    pub(crate) fn spawn_object(
        &mut self,
        kind: &'static ItemKind,
        room: RoomId,
        planned: (AreaId, u32),
    ) {
        let item = Item {
            serial: self.next_serial,
            kind,
            life: kind.life,
            glows_for: 0,
        };
        self.next_serial += 1;
        self.add_object(Object {
            item,
            place: Place::Room(room),
            planned: Some(planned),
        });
    }

    /// Brings an item from a save or an auction into the world.
    pub(crate) fn bring_in(&mut self, item: Item, place: Place) -> ObjectId {
        self.add_object(Object {
            item,
            place,
            planned: None,
        })
    }

    pub(crate) fn move_object(&mut self, id: ObjectId, to: Place) {
        self.lift(id);
        self.objects[id].place = to;
        self.put_down(id);
    }

    pub(crate) fn remove_object(&mut self, id: ObjectId) -> Item {
        self.lift(id);
        self.rosters.objects.leave(id);
        self.ageing.remove(&id);
        self.forget(Thing::Object(id));
        self.objects
            .remove(id)
            .expect("it has just been lifted")
            .item
    }

    pub(crate) fn room_of(&self, place: Place) -> RoomId {
        match place {
            Place::Room(room) => room,
            Place::Player(who) => self.characters[who].room,
        }
    }

    pub(crate) fn contents(&self, place: Place) -> &[ObjectId] {
        match place {
            Place::Room(room) => &self.atlas[room].objects,
            Place::Player(who) => &self.players[&who].inventory,
        }
    }

    pub(crate) fn find_object(&self, place: Place, word: &str) -> Option<ObjectId> {
        let mut contents = self.contents(place).iter().copied();
        contents.find(|&id| text::names(word, self.objects[id].item.kind.name))
    }

    /// The held object of `who`, if it is a player and the object is for this.
    pub(crate) fn held(&self, who: CharacterId, purpose: Purpose) -> Option<ObjectId> {
        let held = self.players.get(&who)?.held;
        held.filter(|&id| self.objects[id].item.kind.purpose == purpose)
    }

    /// Asks for the room to be saved, if that is where the object is and it is not a reset's.
    pub(crate) fn note_change(&self, id: ObjectId) {
        if let Object {
            place: Place::Room(room),
            planned: None,
            ..
        } = self.objects[id]
        {
            self.mark_dirty(room);
        }
    }

    fn add_object(&mut self, object: Object) -> ObjectId {
        let is_scripted = object.item.kind.script.is_some();
        let id = self.objects.insert(object);
        if is_scripted {
            self.enrol_scripted(Thing::Object(id));
        }
        self.put_down(id);
        id
    }

    fn put_down(&mut self, id: ObjectId) {
        let Object {
            item,
            place,
            planned,
        } = self.objects[id];
        match place {
            Place::Room(room) => self.atlas[room].objects.push(id),
            Place::Player(who) => self.player(who).inventory.push(id),
        }
        if planned.is_none() || item.kind.script.is_some() {
            self.rosters.objects.join(id);
        }
        if planned.is_none() && item.ages() {
            self.ageing.insert(id);
        }
        self.note_change(id);
    }

    fn lift(&mut self, id: ObjectId) {
        self.note_change(id);
        if let Some((area, number)) = self.objects[id].planned.take() {
            self.atlas[area].missing_objects.push(number);
        }
        match self.objects[id].place {
            Place::Room(room) => self.atlas[room].objects.retain(|&other| other != id),
            Place::Player(who) => {
                let player = self.player(who);
                player.inventory.retain(|&other| other != id);
                player.held.take_if(|held| *held == id);
            }
        }
    }
}
