//! Loading bytes that an earlier version of the game saved: at another rate, or with other events.

use serde::de::DeserializeOwned;

use super::envelope::{EXPORT, SNAPSHOT};
use super::events::{LeftOut, Lenient, Strict};
use super::{Imported, SnapshotError};
use crate::scheduler::Rescaling;
use crate::{Clock, Config, Error, Event, Owner, Rate, Scheduler, Tick};

/// Restores snapshots and imports owners after the game has changed. With nothing set, it does what
/// [`Scheduler::restore`] and [`Scheduler::import_owner`] do.
///
/// ```
/// use pulsewheel::{Config, Loader, Rate, Scheduler, Ticks};
/// use std::time::Duration;
///
/// let mut old = Scheduler::with_config(Config::for_rate(Rate::new(20)?))?;
/// let curse = old.schedule(Duration::from_secs(360), String::from("the curse lifts"))?;
/// let bytes = old.snapshot()?;
///
/// let config = Config::for_rate(Rate::new(30)?);
/// let restored = Loader::new().rescale().restore::<String>(&bytes, config)?;
/// assert_eq!(restored.scheduler.remaining(curse), Some(Ticks(360 * 30)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Loader {
    rescale: bool,
    assumed_rate: Option<Rate>,
    skip_undecodable: bool,
}

/// What [`Loader::restore`] made.
#[derive(Debug)]
#[non_exhaustive]
pub struct Restored<E> {
    /// The scheduler.
    pub scheduler: Scheduler<E>,
    /// The timers that [`Loader::skip_undecodable`] left out.
    pub left_out: Vec<LeftOut>,
}

impl Loader {
    /// A loader that restores everything as it was saved, and fails on any event that it cannot read.
    pub fn new() -> Loader {
        Loader::default()
    }

    /// Keeps the real length of remaining times, intervals and jitter if the bytes were saved at
    /// another [rate](Config::rate). Without this they keep their ticks, and a warning is logged.
    ///
    /// The scheduler that loads them must know its rate, or the load fails with
    /// [`Error::NoRate`]. Bytes that record no rate keep their ticks, with a warning, unless one is
    /// [assumed](Self::assume_rate). `now` stays as it was saved, and ticks inside your events
    /// are not touched.
    pub fn rescale(self) -> Loader {
        Loader {
            rescale: true,
            ..self
        }
    }

    /// The rate at which to take bytes to have been saved, if they record none.
    pub fn assume_rate(self, rate: Rate) -> Loader {
        Loader {
            assumed_rate: Some(rate),
            ..self
        }
    }

    /// Leaves out the timers whose events no longer read as the event type, such as those of a
    /// removed variant, and lists them. Without this, one such event fails the load with
    /// [`SnapshotError::Decode`]. An owner that such a timer paused or held runs again.
    pub fn skip_undecodable(self) -> Loader {
        Loader {
            skip_undecodable: true,
            ..self
        }
    }

    /// As [`Scheduler::restore`].
    pub fn restore<E>(self, bytes: &[u8], config: Config) -> Result<Restored<E>, SnapshotError>
    where
        E: Event + DeserializeOwned + Clone,
    {
        self.fill(Scheduler::with_config(config.start_at(Tick(0)))?, bytes)
    }

    /// As [`Scheduler::restore_with_clock`].
    pub fn restore_with_clock<E>(
        self,
        bytes: &[u8],
        config: Config,
        clock: impl Clock + 'static,
    ) -> Result<Restored<E>, SnapshotError>
    where
        E: Event + DeserializeOwned + Clone,
    {
        self.fill(
            Scheduler::with_clock(config.start_at(Tick(0)), clock)?,
            bytes,
        )
    }

    /// As [`Scheduler::import_owner`].
    pub fn import_owner<E>(
        self,
        scheduler: &mut Scheduler<E>,
        owner: Owner,
        bytes: &[u8],
    ) -> Result<Imported<E>, SnapshotError>
    where
        E: Event + DeserializeOwned + Clone,
    {
        scheduler.controls(owner)?;
        match self.skip_undecodable {
            true => scheduler.take_in::<Lenient<E>>(owner, EXPORT.open(bytes)?, self),
            false => scheduler.take_in::<Strict<E>>(owner, EXPORT.open(bytes)?, self),
        }
    }

    fn fill<E>(
        self,
        mut scheduler: Scheduler<E>,
        bytes: &[u8],
    ) -> Result<Restored<E>, SnapshotError>
    where
        E: Event + DeserializeOwned + Clone,
    {
        let left_out = match self.skip_undecodable {
            true => scheduler.load::<Lenient<E>>(SNAPSHOT.open(bytes)?, self),
            false => scheduler.load::<Strict<E>>(SNAPSHOT.open(bytes)?, self),
        }?;
        Ok(Restored {
            scheduler,
            left_out,
        })
    }

    /// What to do to times that were `saved` at one rate, for a scheduler that has `rate`.
    pub(super) fn rescaling(
        self,
        saved: Option<Rate>,
        rate: Option<Rate>,
    ) -> Result<Option<Rescaling>, Error> {
        match (saved.or(self.assumed_rate), rate) {
            (_, None) if self.rescale => return Err(Error::NoRate),
            (Some(from), Some(to)) if from != to && self.rescale => {
                return Ok(Some(Rescaling {
                    from: from.into(),
                    to: to.into(),
                }));
            }
            (Some(from), Some(to)) if from != to => tracing::warn!(
                "timers that were saved at {} ticks a second keep their ticks at {} a second, \
                 which changes their real length; `Loader::rescale` would keep it",
                from.per_second(),
                to.per_second()
            ),
            (None, _) if self.rescale => {
                tracing::warn!(
                    "the saved timers record no rate, so they keep their ticks; see `Loader::assume_rate`"
                );
            }
            _ => {}
        }
        Ok(None)
    }
}
