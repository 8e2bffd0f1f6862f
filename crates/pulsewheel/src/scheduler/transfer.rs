//! What exporting and importing one owner need of a scheduler.

use super::relations::{Controls, MAX_DEPTH, Role};
use super::rhythm::Rhythm;
use super::standing::Standing;
use super::state::{Description, Destination, TimerState};
use super::timer::{Links, Restraint};
use super::wheel::MAX_ITEMS;
use super::work::Work;
use super::{Error, Event, EventId, Owner, Scheduler};
use crate::time::TimeScale;

/// An owner that may have yet to be made: a live one, and the names still to add below it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Party<'a> {
    pub(crate) live: Owner,
    pub(crate) missing: &'a [u64],
}

/// A timer to import.
#[derive(Debug)]
pub(crate) struct Arrival<'a, E> {
    pub(crate) work: Work,
    pub(crate) owner: Party<'a>,
    pub(crate) target: Option<Party<'a>>,
    pub(crate) tie: Option<Party<'a>>,
    pub(crate) restraint: Option<Restraint>,
    pub(crate) key: Option<u64>,
    pub(crate) urgent: bool,
    pub(crate) paused: bool,
    pub(crate) rhythm: Option<Rhythm>,
    pub(crate) event: E,
}

impl<E: Event> Scheduler<E> {
    /// A live owner and its named children, theirs too, each after its parent.
    pub(crate) fn parts_of(&self, owner: Owner) -> Vec<Owner> {
        let (mut parts, mut visited) = (vec![owner], 0);
        while let Some(&part) = parts.get(visited) {
            let is_named = |child: &Owner| self.relations.name(child.handle.index).is_some();
            parts.extend(self.children(part).filter(is_named));
            visited += 1;
        }
        parts
    }

    /// The timers of a live owner itself, in no useful order.
    pub(crate) fn describe_own(&self, owner: Owner) -> impl Iterator<Item = Description<'_, E>> {
        let record = &self.relations.owners[owner.handle.index];
        (self.relations.timers(record, &[Role::Owned])).map(|slot| self.describe(slot))
    }

    /// Follows names down from an owner, for as far as there are such children.
    pub(crate) fn party<'a>(&self, mut live: Owner, mut missing: &'a [u64]) -> Party<'a> {
        while let Some((&name, rest)) = missing.split_first()
            && let Some(child) = self.find_child(live, name)
        {
            (live, missing) = (child, rest);
        }
        Party { live, missing }
    }

    /// Makes these parts, puts them under at least these controls, and arms these timers: all of
    /// that, or on an error none. No two of the timers share an owner and a key.
    pub(crate) fn import(
        &mut self,
        parts: &[(Party, Controls)],
        timers: Vec<Arrival<E>>,
    ) -> Result<Vec<EventId>, Error>
    where
        E: Clone,
    {
        self.admit_import(parts, &timers)?;
        for &(part, wanted) in parts {
            let slot = self.make(part).handle.index;
            if wanted != Controls::default() {
                let controls = self.relations.controls_mut(slot);
                controls.pauses = controls.pauses.max(wanted.pauses);
                controls.holds = controls.holds.max(wanted.holds);
                if wanted.scale != TimeScale::NORMAL {
                    controls.scale = wanted.scale;
                }
            }
        }
        self.settle_if_needed();
        self.clone_event = Some(E::clone);
        let ids = Vec::from_iter(timers.into_iter().map(|timer| self.arm_arrival(timer)));
        self.settle_if_needed();
        Ok(ids)
    }

    fn admit_import(
        &self,
        parts: &[(Party, Controls)],
        timers: &[Arrival<E>],
    ) -> Result<(), Error> {
        let of_timers = timers
            .iter()
            .flat_map(|it| [Some(it.owner), it.target, it.tie]);
        let mut parties = parts.iter().map(|it| it.0).chain(of_timers.flatten());
        let depth = |it: Party| self.relations.depth(it.live.handle.index) + it.missing.len();
        if parties.any(|party| depth(party) > MAX_DEPTH) {
            return Err(Error::BadParent);
        }
        if timers.iter().any(|timer| self.stops_itself(timer)) {
            return Err(Error::StopsItself);
        }
        let mut of_live_owners = timers.iter().filter(|it| it.owner.missing.is_empty());
        if let Some(holder) = of_live_owners.find_map(|it| self.find(Some(it.owner.live), it.key?))
        {
            return Err(Error::Duplicate(holder));
        }
        if timers.len() > self.max_pending.saturating_sub(self.len()) {
            return Err(Error::Full);
        }
        if !self.timers.has_room(timers.len(), MAX_ITEMS) {
            return Err(Error::Exhausted);
        }
        Ok(())
    }

    fn stops_itself(&self, timer: &Arrival<E>) -> bool {
        let owner = timer.owner;
        timer
            .restraint
            .and(timer.tie)
            .is_some_and(|tie| match tie.missing {
                [] => self.is_within(owner.live, tie.live),
                missing => owner.live == tie.live && owner.missing.starts_with(missing),
            })
    }

    fn make(&mut self, party: Party) -> Owner {
        let add = |parent, &name| self.add_child(parent, name);
        (party.missing.iter().try_fold(party.live, add)).expect("its depth has been checked")
    }

    fn arm_arrival(&mut self, timer: Arrival<E>) -> EventId {
        let owner = self.make(timer.owner);
        let pace = self.relations.pace(Some(owner.handle));
        let standing = Standing::of(timer.paused, pace);
        let state = TimerState {
            countdown: self.asked_for(timer.work, pace.speed(), standing),
            links: Links {
                owner: Some(owner),
                target: timer.target.map(|party| self.make(party)),
                tie: timer.tie.map(|party| self.make(party)),
                key: timer.key,
                restraint: timer.restraint,
            },
            urgent: timer.urgent,
            paused: timer.paused,
            standing,
            rhythm: timer.rhythm,
        };
        self.install(Destination::NextSlot, state, timer.event)
    }
}
