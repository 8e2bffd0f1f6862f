//! Importing in steps, for `bevy_pulsewheel`, whose events and owners must be translated first.

use std::fmt;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::envelope::EXPORT;
use super::events::Strict;
use super::format::{self, Export};
use super::{Imported, SnapshotError};
use crate::scheduler::Rescaling;
use crate::time::Tempo;
use crate::{Event, Owner, Scheduler};

/// An export that has been read, and not yet imported.
pub struct OpenExport<E>(Export<Strict<E>>);

impl<E: Event + Clone> OpenExport<E> {
    /// It undoes [`Scheduler::export_owner_as`].
    pub fn new<T: DeserializeOwned>(
        bytes: &[u8],
        mut event: impl FnMut(T) -> Result<E, SnapshotError>,
    ) -> Result<Self, SnapshotError> {
        let saved: Export<T> = EXPORT.open(bytes)?;
        let timers = saved.timers.into_iter();
        let timers = timers.map(|(time, details, it)| Ok((time, details, Strict(event(it)?))));
        Ok(OpenExport(Export {
            key: saved.key,
            pauses: saved.pauses,
            timers: timers.collect::<Result<_, SnapshotError>>()?,
            rate: saved.rate,
            path: saved.path,
            holds: saved.holds,
            scale: saved.scale,
            children: saved.children,
            paths: saved.paths,
        }))
    }

    /// Those of its timers.
    pub fn keys(&self) -> impl Iterator<Item = u64> {
        self.0.timers.iter().filter_map(|it| it.1.as_ref()?.key)
    }

    /// Gives the exported owner the key `own`, and each other that it names the one from `other`.
    pub fn map_owner_keys(&mut self, own: u64, mut other: impl FnMut(u64) -> u64) {
        let saved = std::mem::replace(&mut self.0.key, own);
        let details = self.0.timers.iter_mut().filter_map(|it| it.1.as_mut());
        for key in details.flat_map(|it| it.parties.iter_mut().flatten()) {
            *key = if *key == saved { own } else { other(*key) };
        }
    }

    /// The timers keep the real lengths that they had with ticks of `saved_tick`.
    pub fn import(
        self,
        scheduler: &mut Scheduler<E>,
        owner: Owner,
        saved_tick: Duration,
    ) -> Result<Imported<E>, SnapshotError> {
        let nearest = format::rate(self.0.rate).map_err(SnapshotError::Damaged)?;
        let tempos = (nearest.map(|it| Tempo::of_tick(saved_tick, it))).zip(scheduler.tempo());
        let rescaling =
            tempos.and_then(|(from, to)| (from != to).then_some(Rescaling { from, to }));
        scheduler.take_in_rescaled(owner, self.0, rescaling)
    }
}

impl<E> fmt::Debug for OpenExport<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpenExport").finish_non_exhaustive()
    }
}
