//! Moving one owner's timers out of a scheduler, and into the same one or another.

use foldhash::HashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::SnapshotError;
use super::envelope::EXPORT;
use super::format::{self, Details, Export};
use crate::scheduler::{TimerState, Timing};
use crate::storage::{Checked, ensure};
use crate::{Durability, Event, EventId, Owner, Scheduler, Ticks};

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

type Sorted<E> = (Vec<(TimerState, E)>, Vec<Orphan<E>>);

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
        let (key, pauses) = self.key_and_pauses(owner)?;
        let owned = self.owned_slots(owner)?.map(|slot| self.describe(slot));
        let mut owned =
            Vec::from_iter(owned.filter(|it| it.event.durability() == Durability::Saved));
        // Importing arms them afresh, so those that are due or late may land on one tick. They are
        // armed first, in their order.
        owned.sort_unstable_by_key(|timer| {
            let timing = timer.state.timing;
            let is_behind = timing.runs_at == self.now() || timing.late > Ticks(0);
            (
                !is_behind,
                is_behind.then(|| timing.deadline()),
                timer.sequence,
            )
        });
        let key_of = |party| self.owner_key(party).expect("no timer outlives its owners");
        let timers = owned.into_iter().map(|timer| {
            let remaining = timer.state.timing.runs_at - self.now();
            (remaining.0, Details::of(&timer.state, key_of), timer.event)
        });
        EXPORT.seal(&Export {
            key,
            pauses,
            timers: timers.collect(),
        })
    }

    /// Gives `owner` the timers of an [export](Self::export_owner): all of them, or on an error
    /// none. They get new ids, and keep their remaining times, order, keys, pauses and repeats.
    ///
    /// Targets and ties are found by their owner keys, so add those owners first; timers whose
    /// target or tie is not found come back as [`Imported::orphans`]. An owner that was paused is
    /// paused again. A key that `owner` already uses is refused with
    /// [`Error::Duplicate`](crate::Error::Duplicate).
    pub fn import_owner(&mut self, owner: Owner, bytes: &[u8]) -> Result<Imported<E>, SnapshotError>
    where
        E: DeserializeOwned + Clone,
    {
        let (_, own_pauses) = self.key_and_pauses(owner)?;
        let export: Export<E> = EXPORT.open(bytes)?;
        let owner_pauses = own_pauses.max(export.pauses);
        let (arrivals, orphans) = self
            .sort_arrivals(owner, owner_pauses > 0, export)
            .map_err(SnapshotError::Damaged)?;
        Ok(Imported {
            timers: self.arm_all((owner, owner_pauses), arrivals)?,
            orphans,
            owner_pauses,
        })
    }

    fn sort_arrivals(
        &self,
        owner: Owner,
        owner_paused: bool,
        export: Export<E>,
    ) -> Checked<Sorted<E>> {
        let (mut arrivals, mut orphans, mut keys) = (Vec::new(), Vec::new(), HashSet::default());
        // The owner may have a new key here, and a timer aimed at it follows it.
        let find = |key| match key == export.key {
            true => Ok(owner),
            false => self.find_owner(key).ok_or(key),
        };
        for (remaining, details, event) in export.timers {
            let (remaining, details) = (
                Ticks(format::time(remaining)?),
                *details.unwrap_or_default(),
            );
            ensure!(
                details.key.is_none_or(|key| keys.insert(key)),
                "two timers share a key"
            );
            let [_, target, tie] = details.parties;
            match (target.map(find).transpose(), tie.map(find).transpose()) {
                (Ok(target), Ok(tie)) => {
                    let timing = Timing::on_time(self.now() + remaining);
                    let frozen = details.paused || owner_paused;
                    arrivals.push((
                        details.state([Some(owner), target, tie], timing, frozen)?,
                        event,
                    ));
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
}
