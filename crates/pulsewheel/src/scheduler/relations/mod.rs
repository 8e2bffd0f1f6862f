//! Who each timer is bound to, and the other way round: owners, targets, ties and keys.
//!
//! A bound timer has one link on its owner's `Owned` list, and one more on an `Aimed` list for
//! each of its target and its tie. No link outlives the owner whose list it is on.

mod check;

use std::iter;

use super::id::Tag;
use super::timer::Links;
use super::{Error, Owner};
use crate::storage::{Arena, Handle, Key, Missing, Pool, SplitMap, prefetch};

/// An owner's two lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Owned,
    Aimed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct OwnerRecord {
    pub(crate) key: u64,
    pub(crate) pauses: u64,
    first_links: [Option<Key<Link>>; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// `None` for a timer that has only a key; that link is on no list.
    owner: Option<Handle>,
    timer: u32,
    previous: Option<Key<Link>>,
    next: Option<Key<Link>>,
    extras: Option<Key<Extras>>,
}

/// What most owned timers do not have.
#[derive(Clone, Copy, Debug, Default)]
struct Extras {
    key: Option<u64>,
    target: Option<Key<Link>>,
    tie: Option<Key<Link>>,
}

/// An owner's slot and a timer's key.
type ScopedKey = (u32, u64);

fn scoped(owner: Option<Handle>, key: u64) -> ScopedKey {
    (owner.map_or(u32::MAX, |owner| owner.index), key)
}

#[derive(Debug)]
pub(crate) struct Relations {
    pub(crate) tag: Tag,
    pub(crate) owners: Arena<OwnerRecord>,
    owners_by_key: SplitMap<u64, Handle>,
    timers_by_key: SplitMap<ScopedKey, u32>,
    links: Pool<Link>,
    extras: Pool<Extras>,
}

impl Relations {
    pub(crate) fn new(tag: Tag) -> Relations {
        Relations {
            tag,
            owners: Arena::default(),
            owners_by_key: SplitMap::default(),
            timers_by_key: SplitMap::default(),
            links: Pool::default(),
            extras: Pool::default(),
        }
    }

    /// Owners as they were saved, each with its slot and generation, its key and its pauses.
    #[cfg(feature = "serde")]
    pub(crate) fn rebuild(
        tag: Tag,
        owners: &[((u32, u32), u64, u64)],
        unused: &[(u32, u32)],
    ) -> crate::storage::Checked<Relations> {
        let mut relations = Relations {
            owners: Arena::rebuild(owners.len(), unused)?,
            ..Relations::new(tag)
        };
        for &(id, key, pauses) in owners {
            let handle = relations.owners.put(
                id,
                OwnerRecord {
                    key,
                    pauses,
                    first_links: [None; 2],
                },
                (),
            )?;
            crate::storage::ensure!(
                relations.find_owner(key).is_none(),
                "two owners have the key {key}"
            );
            relations.owners_by_key.insert(key, handle);
        }
        Ok(relations)
    }

    #[inline]
    pub(crate) fn owner(&self, handle: Handle) -> Owner {
        Owner {
            handle,
            tag: self.tag,
        }
    }

    pub(crate) fn add_owner(&mut self, key: u64) -> Owner {
        self.find_owner(key).unwrap_or_else(|| {
            let handle = self.owners.insert(
                OwnerRecord {
                    key,
                    pauses: 0,
                    first_links: [None; 2],
                },
                (),
            );
            self.owners_by_key.insert(key, handle);
            self.owner(handle)
        })
    }

    /// Removes a live owner whose lists are empty.
    pub(crate) fn remove_owner(&mut self, owner: Owner) {
        self.owners_by_key
            .remove(&self.owners[owner.handle.index].key);
        self.owners.remove(owner.handle.index);
    }

    pub(crate) fn find_owner(&self, key: u64) -> Option<Owner> {
        self.owners_by_key
            .get(&key)
            .map(|handle| self.owner(handle))
    }

    #[inline]
    pub(crate) fn live(&self, owner: Owner) -> Result<&OwnerRecord, Error> {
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

    /// Whether a timer could be bound so, leaving its key aside.
    #[inline]
    pub(crate) fn validate(&self, links: &Links) -> Result<(), Error> {
        let mut verdict = Ok(());
        for party in [links.owner, links.target, links.tie].into_iter().flatten() {
            match self.live(party) {
                Ok(_) => {}
                Err(Error::Invalid) => return Err(Error::Invalid),
                Err(dead) => verdict = Err(dead),
            }
        }
        verdict?;
        if links.owner.is_none() && (links.target.is_some() || links.tie.is_some()) {
            return Err(Error::TargetWithoutOwner);
        }
        Ok(())
    }

    /// The timer with this key. The owner is live.
    #[inline]
    pub(crate) fn keyed(&self, owner: Option<Owner>, key: u64) -> Option<u32> {
        self.timers_by_key
            .get(&scoped(owner.map(|owner| owner.handle), key))
    }

    #[inline]
    pub(crate) fn owner_is_paused(&self, link: Option<Key<Link>>) -> bool {
        let owner = link.and_then(|link| self.links[link].owner);
        owner.is_some_and(|owner| self.owners[owner.index].pauses > 0)
    }

    /// Binds a timer to live owners. It takes the key over from any timer that has it.
    pub(crate) fn attach(&mut self, timer: u32, links: Links) -> Key<Link> {
        let owner = links.owner.map(|owner| owner.handle);
        let link = self.add_link(timer, owner, Role::Owned);
        if links.any_but_owner() {
            let [target, tie] = [links.target, links.tie].map(|party| {
                party.map(|party| self.add_link(timer, Some(party.handle), Role::Aimed))
            });
            if let Some(key) = links.key {
                self.timers_by_key.insert(scoped(owner, key), timer);
            }
            self.links[link].extras = Some(self.extras.insert(Extras {
                key: links.key,
                target,
                tie,
            }));
        }
        link
    }

    pub(crate) fn detach(&mut self, link: Key<Link>) {
        let link = self.remove_link(link, Role::Owned);
        let Some(extras) = link.extras.map(|extras| self.extras.remove(extras)) else {
            return;
        };
        for aimed in [extras.target, extras.tie].into_iter().flatten() {
            self.remove_link(aimed, Role::Aimed);
        }
        if let Some(key) = extras.key.map(|key| scoped(link.owner, key))
            && let Some(holder) = self.timers_by_key.remove(&key)
            && holder != link.timer
        {
            // A replacement has taken the key over.
            self.timers_by_key.insert(key, holder);
        }
    }

    /// What a timer is bound to.
    #[inline]
    pub(crate) fn links(&self, link: Option<Key<Link>>) -> Links {
        let party = |link: Option<Key<Link>>| Some(self.owner(self.links[link?].owner?));
        let extras = link.and_then(|link| self.links[link].extras);
        let Extras { key, target, tie } =
            extras.map_or_else(Extras::default, |key| self.extras[key]);
        Links {
            owner: party(link),
            target: party(target),
            tie: party(tie),
            key,
        }
    }

    #[inline]
    pub(crate) fn prefetch(&self, link: Key<Link>) {
        prefetch(&self.links[link].owner);
        prefetch(&self.links[link].extras);
    }

    /// For a link that has been prefetched. Ending its timer changes its owner's list.
    #[inline]
    pub(crate) fn prefetch_owner(&self, link: Key<Link>) {
        if let Some(owner) = self.links[link].owner {
            self.owners.prefetch(owner.index);
        }
    }

    /// Whether any timer is bound.
    #[inline]
    pub(crate) fn any_links(&self) -> bool {
        self.links.len() > 0
    }

    /// The timers on one of an owner's lists, in no useful order. One whose target is also its tie
    /// comes twice.
    pub(crate) fn timers(&self, owner: &OwnerRecord, role: Role) -> impl Iterator<Item = u32> {
        iter::successors(owner.first_links[role as usize], |&link| {
            self.links[link].next
        })
        .map(|link| self.links[link].timer)
    }

    #[inline]
    fn add_link(&mut self, timer: u32, owner: Option<Handle>, role: Role) -> Key<Link> {
        let link = self.links.insert(Link {
            owner,
            timer,
            previous: None,
            next: None,
            extras: None,
        });
        if let Some(owner) = owner
            && let Some(next) = self.owners[owner.index].first_links[role as usize].replace(link)
        {
            self.links[link].next = Some(next);
            self.links[next].previous = Some(link);
        }
        link
    }

    #[inline]
    fn remove_link(&mut self, link: Key<Link>, role: Role) -> Link {
        let link = self.links.remove(link);
        if let Some(next) = link.next {
            self.links[next].previous = link.previous;
        }
        match (link.previous, link.owner) {
            (Some(previous), _) => self.links[previous].next = link.next,
            (None, Some(owner)) => self.owners[owner.index].first_links[role as usize] = link.next,
            (None, None) => {}
        }
        link
    }
}
