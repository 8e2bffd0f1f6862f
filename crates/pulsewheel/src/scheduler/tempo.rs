//! Turning durations into game time.

use std::time::Duration;

use super::work::Work;
use super::{Error, Event, Scheduler};
use crate::time::{Rate, Tempo, Ticks};

impl<E: Event> Scheduler<E> {
    /// For `bevy_pulsewheel`, and no part of the API. From now on durations are converted to ticks
    /// of this length, and the [`rate`](Self::rate) is the `nearest`. Pending timers keep their ticks.
    #[doc(hidden)]
    pub fn set_tick_length(&mut self, length: Duration, nearest: Rate) {
        (self.rate, self.tempo) = (Some(nearest), Some(Tempo::of_tick(length, nearest)));
    }

    /// For `bevy_pulsewheel`, and no part of the API. It is rounded up.
    #[doc(hidden)]
    pub fn ticks_in(&self, time: Duration) -> Result<Ticks, Error> {
        Ok(Work::at_least(time, self.tempo().ok_or(Error::NoRate)?).ticks())
    }

    #[inline]
    pub(crate) fn tempo(&self) -> Option<Tempo> {
        self.tempo.or(self.rate.map(Tempo::from))
    }
}
