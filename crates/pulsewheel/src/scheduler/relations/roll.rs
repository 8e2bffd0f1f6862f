//! The timers that name one owner, as its owner, its target or its tie.
//!
//! The first eight are in the owner's own record, so a despawn learns all their slots from one
//! cache line. The rest spill into lists, and each of those timers remembers its place there.

use super::Marks;
use crate::storage::{Key, Pool, RoomyVec, Table, clone_by_fields, set_bits};

pub(super) const INLINE: usize = 8;

/// A list starts with a cache line, so that those of owners which only just spill never grow.
const FIRST_ROOM: usize = 16;

/// The room that the lists of a removed owner keep for the next large one.
const SPARE_ROOM: usize = 256;

/// What an owner is to a timer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Party {
    Owner,
    Target,
    Tie,
}

/// Which of an owner's timers are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::scheduler) enum Role {
    Owned,
    Aimed,
}

/// A timer's slot, above the [`Party`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Mention(u32);

impl Mention {
    #[inline(always)]
    pub(super) fn new(timer: u32, party: Party) -> Mention {
        Mention(timer << 2 | party as u32)
    }

    #[inline(always)]
    pub(super) fn timer(self) -> u32 {
        self.0 >> 2
    }

    #[inline(always)]
    fn party(self) -> usize {
        self.0 as usize & 3
    }

    #[inline(always)]
    fn role(self) -> Role {
        match self.party() == Party::Owner as usize {
            true => Role::Owned,
            false => Role::Aimed,
        }
    }
}

/// One byte of a key, so that looking for a key reads only the timers that are likely to have it.
/// It is 0 for no key.
#[inline(always)]
fn fingerprint(key: Option<u64>) -> u8 {
    key.map_or(0, |key| {
        ((key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8).max(1)
    })
}

/// A bit for each item that equals `wanted`. It has no branch to mispredict.
#[inline(always)]
fn matching<T: PartialEq>(items: &[T; INLINE], wanted: T) -> u8 {
    (0..INLINE).fold(0, |bits, at| bits | u8::from(items[at] == wanted) << at)
}

/// A list for each [`Role`].
type Spill = [RoomyVec<Mention>; 2];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Roll {
    mentions: [Mention; INLINE],
    fingerprints: [u8; INLINE],
    /// Once it has one, it keeps it.
    spill: Option<Key<Spill>>,
    /// A bit for each of `mentions` that is in use.
    used: u8,
    /// They are the owner's, and are here because they fit in what would be padding.
    pub(super) marks: Marks,
}

impl Roll {
    /// Returns false if the mention spilled.
    #[inline(always)]
    pub(super) fn add(&mut self, mention: Mention, key: Option<u64>, spills: &mut Spills) -> bool {
        let at = self.used.trailing_ones() as usize;
        if at >= INLINE {
            spills.add(self, mention);
            return false;
        }
        self.used |= 1 << at;
        (self.mentions[at], self.fingerprints[at]) = (mention, fingerprint(key));
        true
    }

    /// Returns false if the mention had spilled.
    #[inline(always)]
    pub(super) fn remove(&mut self, mention: Mention, spills: &mut Spills) -> bool {
        let found = matching(&self.mentions, mention) & self.used;
        if found == 0 {
            spills.remove(self, mention);
        }
        self.used &= !found;
        found != 0
    }

    /// The timers that may have this key, of those that have not spilled.
    #[inline(always)]
    pub(super) fn likely_holders(&self, key: u64) -> impl Iterator<Item = u32> {
        let likely = matching(&self.fingerprints, fingerprint(Some(key))) & self.used;
        self.inline(likely).map(Mention::timer)
    }

    #[inline(always)]
    pub(super) fn has_spilled(&self) -> bool {
        self.spill.is_some()
    }

    #[inline(always)]
    fn inline(&self, bits: u8) -> impl Iterator<Item = Mention> {
        set_bits(bits.into()).map(|at| self.mentions[at as usize % INLINE])
    }

    /// The mentions in these roles, in no useful order.
    #[inline(always)]
    pub(super) fn mentions<'a>(
        &'a self,
        roles: &'a [Role],
        spills: &'a Spills,
    ) -> impl Iterator<Item = Mention> {
        let inline = self.inline(self.used);
        let lists = self.spill.into_iter().flat_map(move |spill| {
            let lists = &spills.lists[spill];
            roles
                .iter()
                .flat_map(move |&role| lists[role as usize].iter())
        });
        let wanted = inline.filter(|mention| roles.contains(&mention.role()));
        wanted.chain(lists.copied())
    }

    /// Whether the mention is where [`remove`](Self::remove) would look for it: `Some(true)` if
    /// that is inline.
    pub(super) fn locate(&self, mention: Mention, spills: &Spills) -> Option<bool> {
        if matching(&self.mentions, mention) & self.used != 0 {
            return Some(true);
        }
        let list = &spills.lists.get(self.spill?)?[mention.role() as usize];
        let place = spills.places.get(mention.timer())?[mention.party()];
        (list.get(place as usize) == Some(&mention)).then_some(false)
    }
}

/// The lists of all the owners that have outgrown their records.
#[derive(Debug, Default)]
pub(super) struct Spills {
    lists: Pool<Spill>,
    /// For a timer that has spilled, its place in the list of each party.
    places: Table<[u32; 3]>,
}

clone_by_fields!(Spills { lists, places });

impl Spills {
    pub(super) fn len(&self) -> usize {
        self.lists.len()
    }

    #[cold]
    fn add(&mut self, roll: &mut Roll, mention: Mention) {
        let spill = *roll.spill.get_or_insert_with(|| self.lists.acquire());
        let list = &mut self.lists[spill][mention.role() as usize];
        let mut places = self
            .places
            .get(mention.timer())
            .copied()
            .unwrap_or_default();
        places[mention.party()] = list.len() as u32;
        self.places.put(mention.timer(), places);
        let missing_room = FIRST_ROOM.saturating_sub(list.len());
        list.reserve(missing_room);
        list.push(mention);
    }

    #[cold]
    fn remove(&mut self, roll: &Roll, mention: Mention) {
        let spill = roll
            .spill
            .expect("a mention that is not inline has spilled");
        let list = &mut self.lists[spill][mention.role() as usize];
        let place = self.places[mention.timer()][mention.party()];
        list.swap_remove(place as usize);
        if let Some(moved) = list.get(place as usize) {
            self.places[moved.timer()][moved.party()] = place;
        }
    }

    /// Takes back the lists of an empty roll.
    #[inline]
    pub(super) fn release(&mut self, roll: &Roll) {
        if let Some(spill) = roll.spill {
            for list in &mut self.lists[spill] {
                list.shrink_to(SPARE_ROOM);
            }
            self.lists.release(spill);
        }
    }

    /// Moves what a roll has spilled from `old` to here, in no more room than it needs.
    pub(super) fn adopt(&mut self, roll: &mut Roll, old: &Spills) {
        if let Some(spill) = roll.spill.take() {
            for &mention in old.lists[spill].iter().flat_map(|list| list.iter()) {
                self.add(roll, mention);
            }
        }
    }
}
