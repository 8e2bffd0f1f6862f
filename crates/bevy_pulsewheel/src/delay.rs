//! When a timer fires, and whose it is.

use std::time::Duration;

use bevy_ecs::entity::Entity;
use pulsewheel::{Rate, Ticks};

/// How long until a timer fires, with the entities that it dies with. [`Ticks`] and [`Duration`]
/// convert into it. A tick is one run of `FixedUpdate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Delay {
    length: Length,
    pub(crate) owner: Option<Entity>,
    pub(crate) target: Option<Entity>,
    /// The owner that was asked for, when `EntityCommands` has taken that place.
    pub(crate) tie: Option<Entity>,
    pub(crate) is_urgent: bool,
    pub(crate) times: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Length {
    Ticks(Ticks),
    Time(Duration),
}

impl Delay {
    /// So many fixed steps.
    pub fn ticks(ticks: u64) -> Delay {
        Delay::of(Length::Ticks(Ticks(ticks)))
    }

    /// So much virtual time, rounded up to whole steps of the length that they have when it is scheduled.
    pub fn time(time: Duration) -> Delay {
        Delay::of(Length::Time(time))
    }

    /// The timer is cancelled when this entity is despawned.
    pub fn owner(mut self, entity: Entity) -> Delay {
        self.owner = Some(entity);
        self
    }

    /// It is cancelled when this one is despawned, too. It needs an owner.
    pub fn target(mut self, entity: Entity) -> Delay {
        self.target = Some(entity);
        self
    }

    /// It goes before others of its tick, and gets a share of each pass under overload.
    pub fn urgent(mut self) -> Delay {
        self.is_urgent = true;
        self
    }

    /// Ends a repeat after this many runs.
    pub fn times(mut self, times: u32) -> Delay {
        self.times = Some(times);
        self
    }

    fn of(length: Length) -> Delay {
        Delay {
            length,
            owner: None,
            target: None,
            tie: None,
            is_urgent: false,
            times: None,
        }
    }

    pub(crate) fn in_ticks(self, step: Duration) -> Ticks {
        let time = match self.length {
            Length::Ticks(ticks) => return ticks,
            Length::Time(time) => time,
        };
        match nearest_rate(step) {
            // Bevy rounds a step to the nanosecond, so a second at 30 Hz would be just over 30 steps.
            rate if rate.period().abs_diff(step).as_nanos() <= 1 => rate.ticks(time),
            _ => Ticks(
                time.as_nanos()
                    .div_ceil(step.as_nanos())
                    .try_into()
                    .unwrap_or(u64::MAX),
            ),
        }
    }
}

pub(crate) fn nearest_rate(step: Duration) -> Rate {
    let per_second = step.as_secs_f64().recip().round().clamp(1.0, 1_000.0);
    Rate::new(per_second as u32).expect("it has been brought into range")
}

impl From<Ticks> for Delay {
    fn from(ticks: Ticks) -> Delay {
        Delay::ticks(ticks.0)
    }
}

impl From<Duration> for Delay {
    fn from(time: Duration) -> Delay {
        Delay::time(time)
    }
}
