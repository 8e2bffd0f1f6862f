//! The world's own hours, days, months and years.
//!
//! A calendar reads ticks and never moves them, so setting it leaves every timer where it was.
//!
//! ```
//! use pulsewheel::calendar::{Calendar, CalendarConfig};
//! use pulsewheel::{Rate, Tick};
//!
//! let mut calendar = Calendar::new(CalendarConfig::default(), Rate::default(), Tick(0))?;
//! let mut news = Vec::new();
//! while let Some(hour) = calendar.next_hour(Tick(240 * 12)) {
//!     if hour.sunrise {
//!         news.push(format!("The sun rises at {}.", hour.time.hour));
//!     }
//! }
//! assert_eq!(news, ["The sun rises at 7."]);
//! # Ok::<(), pulsewheel::ConfigError>(())
//! ```

mod config;
mod date;

use std::time::Duration;

pub use config::CalendarConfig;
pub use date::{GameTime, NewHour, NoSuchTime, SavedCalendar};

use crate::ConfigError;
use crate::time::{Rate, Tick, Ticks};

/// The game's time of day and date. It moves on only in [`next_hour`](Self::next_hour), so the
/// world never sees an hour whose rollovers it has not been told of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Calendar {
    config: CalendarConfig,
    rate: Rate,
    hour_length: Ticks,
    /// Whole hours since the first of year 0.
    hours: u64,
    next_hour_at: Tick,
}

impl Calendar {
    /// A calendar on whose tick `now` year 0 begins.
    pub fn new(config: CalendarConfig, rate: Rate, now: Tick) -> Result<Calendar, ConfigError> {
        let hour_length = config.validate(rate)?;
        Ok(Calendar {
            config,
            rate,
            hour_length,
            hours: 0,
            next_hour_at: now + hour_length,
        })
    }

    /// The hour that it is.
    pub fn time(&self) -> GameTime {
        self.config.time_at(self.hours)
    }

    /// The length of a game hour.
    pub fn hour_length(&self) -> Ticks {
        self.hour_length
    }

    /// Whether it is between sunrise and sunset.
    pub fn is_daylight(&self) -> bool {
        let time = self.time();
        self.config.daylight(time.month).contains(&time.hour)
    }

    /// Moves on by one hour if that is due by `now`, and says what the hour brings. Call it until
    /// it returns `None`, early in every pulse.
    pub fn next_hour(&mut self, now: Tick) -> Option<NewHour> {
        if now < self.next_hour_at || self.next_hour_at == Tick(u64::MAX) {
            return None;
        }
        self.next_hour_at += self.hour_length;
        self.hours = self.hours.saturating_add(1);
        let time = self.time();
        let daylight = self.config.daylight(time.month);
        let new_month = (time.day, time.hour) == (0, 0);
        Some(NewHour {
            time,
            new_day: time.hour == 0,
            new_month,
            new_year: new_month && time.month == 0,
            sunrise: time.hour == daylight.start && !daylight.is_empty(),
            sunset: time.hour == daylight.end && !daylight.is_empty(),
        })
    }

    /// Ticks from `now` until `time` begins; zero if it has.
    pub fn ticks_until(&self, now: Tick, time: GameTime) -> Result<Ticks, NoSuchTime> {
        let hours_between = self
            .config
            .hours_at(time)?
            .checked_sub(self.hours.saturating_add(1));
        Ok(hours_between.map_or(Ticks(0), |hours| {
            self.next_hour_at + self.hour_length * hours - now
        }))
    }

    /// Ticks from `now` until this hour of the day next begins, which is never zero. It is right
    /// even if [`next_hour`](Self::next_hour) has not caught up with `now`.
    pub fn ticks_until_hour(&self, now: Tick, hour: u32) -> Result<Ticks, NoSuchTime> {
        let unreported = now.0.checked_sub(self.next_hour_at.0);
        let unreported = unreported.map_or(0, |ticks| ticks / self.hour_length.0 + 1);
        let hours = self.hours.saturating_add(unreported);
        let today = self.config.hours_at(GameTime {
            hour,
            ..self.config.time_at(hours)
        })?;
        let day = if today > hours {
            0
        } else {
            self.config.hours_per_day.into()
        };
        self.ticks_until(now, self.config.time_at(today.saturating_add(day)))
    }

    /// Makes `time` begin on tick `now`. The hours passed over bring no rollovers.
    pub fn set(&mut self, now: Tick, time: GameTime) -> Result<(), NoSuchTime> {
        self.hours = self.config.hours_at(time)?;
        self.next_hour_at = now + self.hour_length;
        Ok(())
    }

    /// Sets it as if the world had been running for `real_time`. For a new world, pass the time since
    /// the Unix epoch: servers that do so agree on the date.
    pub fn set_from_real_time(&mut self, now: Tick, real_time: Duration) {
        let (ticks, hour) = (self.rate.ticks(real_time).0, self.hour_length.0);
        self.hours = ticks / hour;
        self.next_hour_at = now + Ticks(hour - ticks % hour);
    }

    /// Its date and how far the hour has got, for [`restore`](Self::restore).
    pub fn save(&self, now: Tick) -> SavedCalendar {
        SavedCalendar::new(self.time(), self.hour_length - (self.next_hour_at - now))
    }

    /// Goes on from a save, whatever tick it is now. It fails if the date does not fit this config.
    pub fn restore(&mut self, now: Tick, saved: SavedCalendar) -> Result<(), NoSuchTime> {
        let (time, into_hour) = saved.parts();
        self.set(now, time)?;
        self.next_hour_at = now + (self.hour_length - into_hour);
        Ok(())
    }
}
