//! Who each timer is bound to, and the other way round: owners, targets, ties and keys.
//!
//! A timer's owner is in its own record, and the rest of its links are its [`Bond`]. Each owner that
//! it names has it on its roll. No timer outlives an owner that it names.

mod check;
mod pace;
mod records;
mod roll;
#[cfg(feature = "serde")]
mod saved;
mod tree;

use std::mem;

pub(crate) use pace::{Controls, Pace};
use records::{Bond, Marks, OwnerRecord};
pub(super) use roll::Role;
use roll::{Mention, Party, Spills};
use tree::Branch;
pub(crate) use tree::MAX_DEPTH;

use super::id::Tag;
use super::record::Record;
use super::timer::{Links, Restraint};
use super::{Error, Owner};
use crate::storage::{Arena, Handle, Missing, SplitMap, Table, clone_by_fields};

/// An owner's slot, and a timer's key or a child's name.
type ScopedKey = (u32, u64);

#[inline(always)]
fn scoped(owner: Option<Handle>, key: u64) -> ScopedKey {
    (owner.map_or(u32::MAX, |owner| owner.index), key)
}

#[inline(always)]
fn handle(owner: Option<Owner>) -> Option<Handle> {
    owner.map(|owner| owner.handle)
}

#[derive(Debug)]
pub(super) struct Relations {
    pub(super) tag: Tag,
    pub(super) owners: Arena<OwnerRecord>,
    owners_by_key: SplitMap<u64, Handle>,
    bonds: Table<Bond>,
    spills: Spills,
    /// The keyed timers that no roll holds inline: they have spilled, or have no owner.
    timers_by_key: SplitMap<ScopedKey, u32>,
    branches: Table<Branch>,
    children_by_name: SplitMap<ScopedKey, Handle>,
    /// Owners whose paces may be out of date. Between the host's calls there are none.
    unsettled: Vec<u32>,
}

clone_by_fields!(Relations {
    tag,
    owners,
    owners_by_key,
    bonds,
    spills,
    timers_by_key,
    branches,
    children_by_name,
    unsettled,
});

impl Relations {
    pub(super) fn new(tag: Tag) -> Relations {
        Relations {
            tag,
            owners: Arena::default(),
            owners_by_key: SplitMap::default(),
            bonds: Table::default(),
            spills: Spills::default(),
            timers_by_key: SplitMap::default(),
            branches: Table::default(),
            children_by_name: SplitMap::default(),
            unsettled: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn owner(&self, handle: Handle) -> Owner {
        Owner {
            handle,
            tag: self.tag,
        }
    }

    pub(super) fn owner_at(&self, slot: u32) -> Owner {
        self.owner(self.owners.live(slot).0)
    }

    pub(super) fn add_owner(&mut self, key: u64) -> Owner {
        let add = || self.owners.insert(OwnerRecord::new(key), ());
        let handle = *self.owners_by_key.get_or_insert_with(key, add);
        self.owner(handle)
    }

    /// Says whether the live owner had a key, and the new one was free.
    pub(super) fn set_key(&mut self, owner: u32, key: u64) -> bool {
        let (handle, record, ()) = self.owners.live(owner);
        let Some(old) = record.key().filter(|_| self.find_owner(key).is_none()) else {
            return false;
        };
        self.owners_by_key.remove(&old, handle);
        self.owners_by_key.insert(key, handle);
        self.owners[owner].key = key;
        true
    }

    /// Removes a live owner and all below it. Their rolls are empty.
    pub(super) fn remove_owner(&mut self, owner: u32) {
        if self.owners[owner].has_branch() {
            self.uproot(owner);
        }
        let mut slot = self.owners.occupant(owner);
        let (handle, record) = (slot.handle, slot.contents().0);
        if let Some(key) = record.key() {
            self.owners_by_key.remove(&key, handle);
        }
        self.spills.release(&record.roll);
        slot.remove();
    }

    #[inline]
    pub(super) fn find_owner(&self, key: u64) -> Option<Owner> {
        Some(self.owner(self.owners_by_key.get(&key)?))
    }

    #[inline(always)]
    pub(super) fn live(&self, owner: Owner) -> Result<&OwnerRecord, Error> {
        if owner.tag != self.tag {
            return Err(Error::Invalid);
        }
        self.owners
            .find(owner.handle)
            .map_err(|missing| match missing {
                Missing::Removed | Missing::Reused => Error::DeadOwner,
                Missing::NeverIssued => Error::Invalid,
            })
    }

    /// The slot of a live owner.
    #[inline(always)]
    pub(super) fn slot(&self, owner: Owner) -> Result<u32, Error> {
        self.live(owner).map(|_| owner.handle.index)
    }

    /// Whether the owners that these links name will do; and if so, the pace of the timer's own.
    #[inline(always)]
    pub(super) fn validate(&self, links: &Links) -> Result<Pace, Error> {
        let is_live = |party: Option<Owner>| party.is_none_or(|party| self.live(party).is_ok());
        match links.owner.map(|owner| self.live(owner)) {
            Some(Ok(owner)) if is_live(links.target) && is_live(links.tie) => Ok(owner.pace),
            None if links.target.is_none() && links.tie.is_none() => Ok(Pace::NORMAL),
            _ => Err(self.first_fault([links.owner, links.target, links.tie])),
        }
    }

    /// Whether a timer with these valid links would pause or hold itself.
    pub(super) fn stops_itself(&self, links: &Links) -> bool {
        let parties = links.restraint.and(links.owner.zip(links.tie));
        parties.is_some_and(|(owner, tie)| self.is_within(owner.handle.index, tie.handle.index))
    }

    /// The owner that a timer pauses or holds.
    #[inline]
    pub(super) fn restrained_by(&self, timer: u32, record: &Record) -> Option<(u32, Restraint)> {
        let bond = (record.is_special() && record.is_bonded()).then(|| &self.bonds[timer])?;
        Some((bond.tie?.index, bond.restraint?))
    }

    /// Lifts the restraint of a timer that has ended, which leaves its tie unsettled.
    pub(super) fn lift_restraint(&mut self, timer: u32, record: &Record) {
        if let Some((tie, restraint)) = self.restrained_by(timer, record) {
            *self.controls_mut(tie).timers_mut(restraint) -= 1;
        }
    }

    #[cold]
    fn first_fault(&self, parties: [Option<Owner>; 3]) -> Error {
        let faults = parties.map(|party| self.live(party?).err());
        [Error::Invalid, Error::DeadOwner]
            .into_iter()
            .find(|&fault| faults.contains(&Some(fault)))
            .unwrap_or(Error::TargetWithoutOwner)
    }

    /// The timer with this key. The owner is live.
    #[inline]
    pub(super) fn keyed(&self, owner: Option<Owner>, key: u64) -> Option<u32> {
        if let Some(owner) = owner {
            let roll = &self.owners[owner.handle.index].roll;
            let has_key = |&timer: &u32| self.bonds[timer].key() == Some(key);
            let inline = roll.likely_holders(key).find(has_key);
            if inline.is_some() || !roll.has_spilled() {
                return inline;
            }
        }
        self.timers_by_key.get(&scoped(handle(owner), key))
    }

    #[inline(always)]
    pub(super) fn pace(&self, owner: Option<Handle>) -> Pace {
        owner.map_or(Pace::NORMAL, |owner| self.owners[owner.index].pace)
    }

    /// Binds a timer to live owners. If another has its key, that one must be detached next. A
    /// restraint leaves the tie unsettled.
    #[inline(always)]
    pub(super) fn attach(&mut self, timer: u32, links: Links) {
        let owner = handle(links.owner);
        if links.any_but_owner() {
            let bond = Bond {
                target: handle(links.target),
                tie: handle(links.tie),
                key: links.key.unwrap_or(0),
                has_key: links.key.is_some(),
                restraint: links.restraint,
            };
            self.attach_bonded(timer, owner, bond);
            if let Some((tie, restraint)) = bond.tie.zip(bond.restraint) {
                *self.controls_mut(tie.index).timers_mut(restraint) += 1;
            }
        } else {
            self.enrol(owner, Mention::new(timer, Party::Owner), None);
        }
    }

    #[inline]
    fn attach_bonded(&mut self, timer: u32, owner: Option<Handle>, bond: Bond) {
        self.bonds.put(timer, bond);
        if !self.enrol(owner, Mention::new(timer, Party::Owner), bond.key())
            && let Some(key) = bond.key()
        {
            self.timers_by_key.insert(scoped(owner, key), timer);
        }
        for (aim, party) in bond.aims() {
            self.enrol(aim, Mention::new(timer, party), None);
        }
    }

    /// Unbinds a timer that has ended. Its [`links`](Self::links) can still be read.
    #[inline(always)]
    pub(super) fn detach(&mut self, timer: u32, record: &Record) {
        if record.is_bonded() {
            self.detach_bonded(timer, record.owner);
        } else {
            self.strike_off(record.owner, Mention::new(timer, Party::Owner));
        }
    }

    fn detach_bonded(&mut self, timer: u32, owner: Option<Handle>) {
        let bond = self.bonds[timer];
        if !self.strike_off(owner, Mention::new(timer, Party::Owner))
            && let Some(key) = bond.key()
        {
            self.timers_by_key.remove(&scoped(owner, key), timer);
        }
        for (aim, party) in bond.aims() {
            self.strike_off(aim, Mention::new(timer, party));
        }
    }

    /// Returns whether the mention is now inline on a roll.
    #[inline(always)]
    fn enrol(&mut self, owner: Option<Handle>, mention: Mention, key: Option<u64>) -> bool {
        let Some(owner) = owner else { return false };
        let roll = &mut self.owners[owner.index].roll;
        roll.add(mention, key, &mut self.spills)
    }

    /// Returns whether the mention was inline on a roll.
    #[inline(always)]
    fn strike_off(&mut self, owner: Option<Handle>, mention: Mention) -> bool {
        let Some(owner) = owner else { return false };
        let roll = &mut self.owners[owner.index].roll;
        roll.remove(mention, &mut self.spills)
    }

    /// What a timer is bound to.
    #[inline(always)]
    pub(super) fn links(&self, timer: u32, record: &Record) -> Links {
        let bond = match record.is_bonded() {
            true => self.bonds[timer],
            false => Bond::default(),
        };
        let party = |handle: Option<Handle>| Some(self.owner(handle?));
        Links {
            owner: party(record.owner),
            target: party(bond.target),
            tie: party(bond.tie),
            key: bond.key(),
            restraint: bond.restraint,
        }
    }

    /// The slot may be anything.
    #[inline(always)]
    pub(super) fn prefetch_bond(&self, timer: u32) {
        self.bonds.prefetch(timer);
    }

    /// Prepares for [`detach`](Self::detach), once the timer's bond has been prefetched.
    #[inline(always)]
    pub(super) fn prefetch_parties(&self, timer: u32, record: &Record) {
        let prefetch = |party: Option<Handle>| party.map(|it| self.owners.prefetch(it.index));
        prefetch(record.owner);
        if record.is_bonded()
            && let Some(bond) = self.bonds.to_prefetch(timer)
        {
            prefetch(bond.target);
            prefetch(bond.tie);
        }
    }

    /// An owner's timers in these roles, in no useful order. One that names it twice comes twice.
    #[inline(always)]
    pub(super) fn timers<'a>(
        &'a self,
        owner: &'a OwnerRecord,
        roles: &'a [Role],
    ) -> impl Iterator<Item = u32> {
        owner.roll.mentions(roles, &self.spills).map(Mention::timer)
    }

    /// [`timers`](Self::timers), for an owner and all below it.
    pub(super) fn timers_within<'a>(
        &'a self,
        root: u32,
        roles: &'a [Role],
    ) -> impl Iterator<Item = u32> {
        (self.downwards(root)).flat_map(move |owner| self.timers(&self.owners[owner], roles))
    }

    pub(super) fn shrink_to_fit(&mut self, is_bonded: impl Fn(u32) -> bool) {
        self.bonds.retain(|timer, _| is_bonded(timer));
        self.owners.shrink_to_fit();
        self.owners_by_key.shrink_to_fit();
        self.timers_by_key.shrink_to_fit();
        self.children_by_name.shrink_to_fit();
        self.unsettled = Vec::new();
        let has_branch = |slot| self.owners.get(slot).is_some_and(|it| it.1.has_branch());
        self.branches.retain(|slot, _| has_branch(slot));
        let old = mem::take(&mut self.spills);
        let large = self.owners.iter().filter(|it| it.1.roll.has_spilled());
        for index in Vec::from_iter(large.map(|(handle, ..)| handle.index)) {
            self.spills.adopt(&mut self.owners[index].roll, &old);
        }
    }
}
