//! Things as the owners of timers.

use pulsewheel::{EventId, Owner};

use super::{CharacterId, Event, Thing, World};

impl World {
    /// A thing becomes an owner when it first needs a timer.
    pub(crate) fn owner(&mut self, thing: impl Into<Thing>) -> Owner {
        self.scheduler.add_owner(thing.into().key())
    }

    pub(crate) fn find_owner(&self, thing: impl Into<Thing>) -> Option<Owner> {
        self.scheduler.find_owner(thing.into().key())
    }

    /// The timer with this key that the thing itself owns.
    pub(crate) fn find_timer(&self, thing: impl Into<Thing>, key: u64) -> Option<EventId> {
        self.scheduler.find(Some(self.find_owner(thing)?), key)
    }

    /// The thing that `owner` is, or is a part of.
    pub(crate) fn thing_of(&self, owner: Owner) -> Option<Thing> {
        Thing::from_key(self.scheduler.owner_key(owner)?)
    }

    /// The character that `owner` is, or is a part of.
    pub(crate) fn character_of(&self, owner: Owner) -> Option<CharacterId> {
        match self.thing_of(owner)? {
            Thing::Character(who) => Some(who),
            _ => None,
        }
    }

    /// Its timers go with it: its own, its scripts' sleepers, and the spells that were aimed at it.
    pub(super) fn forget(&mut self, thing: Thing) {
        self.scripted.remove(&thing);
        self.rosters.on_area.leave(thing);
        let owner = self.find_owner(thing);
        let cancelled = owner.and_then(|owner| self.scheduler.remove_owner(owner).ok());
        for timer in cancelled.into_iter().flatten() {
            if let (Event::Cast(_), Some(caster)) = (
                timer.event,
                timer.info.owner.and_then(|it| self.character_of(it)),
            ) {
                self.tell(caster, "Your spell fizzles: its target is gone.");
            }
        }
    }
}
