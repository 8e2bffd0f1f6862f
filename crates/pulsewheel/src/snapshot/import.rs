//! Giving an owner the parts and the timers of an export.

use foldhash::{HashMap, HashSet};
use serde::de::DeserializeOwned;

use super::events::{LeftOut, Reading};
use super::format::{self, Export, Paths};
use super::{Loader, SnapshotError};
use crate::scheduler::{Arrival, Controls, Party, Rescaling};
use crate::storage::{Checked, ensure};
use crate::{Event, EventId, Owner, Scheduler, Ticks, TimeScale};

/// What [`Scheduler::import_owner`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported<E> {
    /// The timers that were armed, in that order.
    pub timers: Vec<EventId>,
    /// The timers that were not, because their target or tie is not here.
    pub orphans: Vec<Orphan<E>>,
    /// The timers that [`Loader::skip_undecodable`] left out.
    pub left_out: Vec<LeftOut>,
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
    /// The key of the owner that was not found, or whose named child was not.
    pub missing: u64,
}

/// The owner that was exported, and the one that takes its place.
struct Root<'a> {
    key: u64,
    path: &'a [u64],
    here: Owner,
}

impl<E: Event> Scheduler<E> {
    /// Gives `owner` the named children and the timers of an [export](Self::export_owner): all of
    /// them, or on an error none. The timers get new ids, and keep their remaining times, order,
    /// keys, pauses and repeats. A [`Loader`] can also rescale them, or leave some out.
    ///
    /// Targets and ties are found by their owner keys, so add those owners first; timers whose
    /// target or tie is not found come back as [`Imported::orphans`]. An owner that was paused,
    /// held or scaled is so again. A key that is already in use is refused with
    /// [`Error::Duplicate`](crate::Error::Duplicate).
    pub fn import_owner(&mut self, owner: Owner, bytes: &[u8]) -> Result<Imported<E>, SnapshotError>
    where
        E: DeserializeOwned + Clone,
    {
        Loader::new().import_owner(self, owner, bytes)
    }

    pub(super) fn take_in<R: Reading<Event = E>>(
        &mut self,
        owner: Owner,
        export: Export<R>,
        loader: Loader,
    ) -> Result<Imported<E>, SnapshotError>
    where
        E: Clone,
    {
        let saved_rate = format::rate(export.rate).map_err(SnapshotError::Damaged)?;
        let rescaling = loader.rescaling(saved_rate, self.rate())?;
        self.take_in_rescaled(owner, export, rescaling)
    }

    pub(super) fn take_in_rescaled<R: Reading<Event = E>>(
        &mut self,
        owner: Owner,
        export: Export<R>,
        rescaling: Option<Rescaling>,
    ) -> Result<Imported<E>, SnapshotError>
    where
        E: Clone,
    {
        let root = Root {
            key: export.key,
            path: &export.path,
            here: owner,
        };
        let own = (Vec::new(), export.pauses, export.holds, export.scale);
        let parts = Vec::from_iter([&own].into_iter().chain(&export.children).map(
            |&(ref path, pauses, holds, scale)| {
                let controls = Controls {
                    pauses: pauses.try_into().unwrap_or(u32::MAX),
                    holds,
                    scale: scale.map_or(TimeScale::NORMAL, TimeScale::thousandths),
                    ..Controls::default()
                };
                (self.party(owner, path), controls)
            },
        ));
        let paths = HashMap::from_iter(export.paths);
        let (arrivals, mut imported) = self
            .sort_arrivals(&root, export.timers, &paths, rescaling)
            .map_err(SnapshotError::Damaged)?;
        imported.timers = self.import(&parts, arrivals)?;
        imported.owner_pauses = self.controls(owner)?.pauses.into();
        Ok(imported)
    }

    /// Those that are to be armed, and a report of the rest.
    fn sort_arrivals<'a, R: Reading<Event = E>>(
        &self,
        root: &Root,
        timers: Vec<format::SavedTimer<R>>,
        paths: &'a HashMap<u32, Paths>,
        rescaling: Option<Rescaling>,
    ) -> Checked<(Vec<Arrival<'a, E>>, Imported<E>)> {
        let (mut orphans, mut left_out) = (Vec::new(), Vec::new());
        let (mut arrivals, mut keys) = (Vec::new(), HashSet::default());
        for (position, (remaining, details, event)) in (0..).zip(timers) {
            let details = *details.unwrap_or_default();
            let path = |party: usize| paths.get(&position).map_or(&[][..], |it| &it[party]);
            let own_path = path(0).strip_prefix(root.path);
            let own_path = own_path.ok_or("a timer is not of the exported owner")?;
            ensure!(
                details.key.is_none_or(|key| keys.insert((own_path, key))),
                "two timers share a key"
            );
            let (mut work, mut rhythm) = (details.work(remaining)?, details.rhythm()?);
            if let Some(rescaling) = rescaling {
                (work, rhythm) = (rescaling.work(work), rhythm.map(|it| rescaling.rhythm(it)));
            }
            let find = |party: usize| {
                let key = details.parties[party];
                (key.map(|key| self.find_party(root, key, path(party)).ok_or(key))).transpose()
            };
            match (event.event(), find(1), find(2)) {
                (Err(event), ..) => {
                    let owner_key = self.owner_key(root.here);
                    left_out.push(event.left_out(work.ticks(), owner_key, details.key));
                }
                (Ok(event), Err(missing), _) | (Ok(event), _, Err(missing)) => {
                    orphans.push(Orphan {
                        event,
                        remaining: work.ticks(),
                        missing,
                    });
                }
                (Ok(event), Ok(target), Ok(tie)) => arrivals.push(Arrival {
                    work,
                    owner: self.party(root.here, own_path),
                    target,
                    tie,
                    restraint: details.restraint()?,
                    key: details.key,
                    urgent: details.urgent,
                    paused: details.paused,
                    rhythm,
                    event,
                }),
            }
        }
        if rescaling.is_some() {
            // Timers of different ticks may now share one, and must keep their order there.
            arrivals.sort_by_key(|it| it.work.max(Default::default()));
        }
        let imported = Imported {
            timers: Vec::new(),
            orphans,
            left_out,
            owner_pauses: 0,
        };
        Ok((arrivals, imported))
    }

    /// What was exported may be made. Any other owner must be here.
    fn find_party<'a>(&self, root: &Root, key: u64, path: &'a [u64]) -> Option<Party<'a>> {
        // The entity may have a new key here, and a timer aimed at it follows it.
        let key = match path.strip_prefix(root.path) {
            Some(below) if key == root.key => return Some(self.party(root.here, below)),
            None if key == root.key => self.owner_key(root.here)?,
            _ => key,
        };
        Some(self.party(self.find_owner(key)?, path)).filter(|party| party.missing.is_empty())
    }
}
