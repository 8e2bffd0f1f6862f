//! Moving one owner's timers out of a scheduler, and into the same one or another.

use foldhash::HashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::SnapshotError;
use super::envelope::EXPORT;
use super::format::{self, Details, Export, Repeat};
use crate::scheduler::state::{Links, MAX_ITEMS, Rhythm, Role};
use crate::storage::{Checked, ensure};
use crate::{Durability, Error, Event, EventId, Owner, Scheduler, Tick, Ticks};

/// What [`Scheduler::import_owner`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported<E> {
    /// The timers that were armed, in that order.
    pub timers: Vec<EventId>,
    /// The timers that were not, because their target or tie is not here.
    pub orphans: Vec<Orphan<E>>,
    /// How many pauses the owner is now under. Its timers run after as many calls of
    /// [`resume_owner`](Scheduler::resume_owner).
    pub owner_pauses: u64,
}

/// An imported timer whose target or tie is gone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Orphan<E> {
    /// Its event.
    pub event: E,
    /// The time that it had left.
    pub remaining: Ticks,
    /// The key of the owner that was not found.
    pub missing: u64,
}

/// An imported timer that has passed its own checks.
struct Arrival<E> {
    remaining: Ticks,
    links: Links,
    urgent: bool,
    paused: bool,
    rhythm: Option<Rhythm>,
    event: E,
}

type Sorted<E> = (Vec<Arrival<E>>, Vec<Orphan<E>>);

impl<E: Event> Scheduler<E> {
    /// A copy of one owner's timers with their remaining times, for when a player logs out or an
    /// entity moves to another shard. Events that are not [`Durability::Saved`] are left out.
    ///
    /// The timers go on running here until you [remove](Self::remove_owner) the owner. Unlike a
    /// snapshot, this can be taken from inside a handler.
    ///
    /// ```
    /// use pulsewheel::{Scheduler, Ticks, Timer};
    ///
    /// let mut here = Scheduler::new();
    /// let player = here.add_owner(7);
    /// here.schedule(Timer::after(Ticks(90)).owner(player), String::from("haste ends"))?;
    /// let bytes = here.export_owner(player)?;
    /// here.remove_owner(player)?;
    ///
    /// let mut there = Scheduler::<String>::new();
    /// let player = there.add_owner(7);
    /// let imported = there.import_owner(player, &bytes)?;
    /// assert_eq!(there.remaining(imported.timers[0]), Some(Ticks(90)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn export_owner(&self, owner: Owner) -> Result<Vec<u8>, SnapshotError>
    where
        E: Serialize,
    {
        let owner = self.relations.live(owner)?;
        let owned = self
            .relations
            .timers(owner, Role::Owned)
            .map(|index| self.timers.live(index));
        let mut owned =
            Vec::from_iter(owned.filter(|(.., event)| event.durability() == Durability::Saved));
        // Timers that are due may all land on one tick, so they are armed first, in their order.
        let next_tick = self.now() + Ticks(1);
        owned.sort_by_cached_key(|(_, record, _)| {
            (
                self.agenda.deadline(record).min(next_tick),
                record.sequence(),
            )
        });
        let timers = owned.into_iter().map(|(_, record, event)| {
            let details = self.details(record, |party| {
                self.relations.owners[party.handle.index].key
            });
            (self.agenda.remaining(record).0, details, event)
        });
        EXPORT.seal(&Export {
            key: owner.key,
            pauses: owner.pauses,
            timers: timers.collect(),
        })
    }

    /// Gives `owner` the timers of an [export](Self::export_owner): all of them, or on an error
    /// none. They get new ids, and keep their remaining times, order, keys, pauses and repeats.
    ///
    /// Targets and ties are found by their owner keys, so add those owners first; timers whose
    /// target or tie is not found come back as [`Imported::orphans`]. An owner that was paused is
    /// paused again. A key that `owner` already uses is refused with [`Error::Duplicate`].
    pub fn import_owner(&mut self, owner: Owner, bytes: &[u8]) -> Result<Imported<E>, SnapshotError>
    where
        E: DeserializeOwned + Clone,
    {
        let own_pauses = self.relations.live(owner)?.pauses;
        let export: Export<E> = EXPORT.open(bytes)?;
        let owner_pauses = own_pauses.max(export.pauses);
        let (arrivals, orphans) = self
            .sort_arrivals(owner, export)
            .map_err(SnapshotError::Damaged)?;
        self.admit_all(&arrivals)?;

        if owner_pauses > 0 {
            self.pause_owner(owner)?;
            self.relations.owners[owner.handle.index].pauses = owner_pauses;
        }
        self.clone_event = Some(E::clone);
        let timers = arrivals
            .into_iter()
            .map(|arrival| self.arm_arrival(arrival, owner_pauses > 0))
            .collect();
        Ok(Imported {
            timers,
            orphans,
            owner_pauses,
        })
    }

    fn sort_arrivals(&self, owner: Owner, export: Export<E>) -> Checked<Sorted<E>> {
        let (mut arrivals, mut orphans, mut keys) = (Vec::new(), Vec::new(), HashSet::default());
        for (remaining, details, event) in export.timers {
            let Details {
                urgent,
                paused,
                parties: [_, target, tie],
                key,
                repeat,
            } = *details.unwrap_or_default();
            let remaining = Ticks(format::time(remaining)?);
            let rhythm = repeat.map(Repeat::rhythm).transpose()?;
            ensure!(
                key.is_none_or(|key| keys.insert(key)),
                "two timers share a key"
            );
            // The owner may have a new key here, and a timer aimed at it follows it.
            let find = |key| {
                if key == export.key {
                    Ok(owner)
                } else {
                    self.find_owner(key).ok_or(key)
                }
            };
            match (target.map(find).transpose(), tie.map(find).transpose()) {
                (Ok(target), Ok(tie)) => {
                    let links = Links {
                        owner: Some(owner),
                        target,
                        tie,
                        key,
                    };
                    arrivals.push(Arrival {
                        remaining,
                        links,
                        urgent,
                        paused,
                        rhythm,
                        event,
                    });
                }
                (Err(missing), _) | (_, Err(missing)) => orphans.push(Orphan {
                    event,
                    remaining,
                    missing,
                }),
            }
        }
        Ok((arrivals, orphans))
    }

    fn admit_all(&self, arrivals: &[Arrival<E>]) -> Result<(), Error> {
        let holder = |Arrival { links, .. }: &Arrival<E>| self.find(links.owner, links.key?);
        if let Some(holder) = arrivals.iter().find_map(holder) {
            return Err(Error::Duplicate(holder));
        }
        if arrivals.len() > self.max_pending.saturating_sub(self.len()) {
            return Err(Error::Full);
        }
        if !self.timers.has_room(arrivals.len(), MAX_ITEMS) {
            return Err(Error::Exhausted);
        }
        Ok(())
    }

    fn arm_arrival(&mut self, arrival: Arrival<E>, owner_paused: bool) -> EventId {
        let Arrival {
            remaining,
            links,
            urgent,
            paused,
            rhythm,
            event,
        } = arrival;
        let (index, frozen) = (self.timers.next_index(), paused || owner_paused);
        let mut record = self.new_record(index, links, urgent, paused, rhythm);
        let deadline = (self.now() + remaining)
            .max(self.agenda.floor(frozen))
            .min(Tick::LAST_DEADLINE);
        self.agenda.file(index, &mut record, deadline, frozen);
        let handle = self.timers.insert(record, event);
        self.id(handle)
    }
}
