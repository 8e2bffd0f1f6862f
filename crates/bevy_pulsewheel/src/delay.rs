//! When a timer fires, and whose it is.

use std::time::Duration;

use bevy_ecs::entity::Entity;
use pulsewheel::Ticks;

/// How long until a timer fires, with the entities that it dies with. [`Ticks`] and [`Duration`]
/// convert into it. A tick is one run of `FixedUpdate`, and the length is in the owner's own time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Delay {
    pub(crate) length: Length,
    pub(crate) owner: Option<Entity>,
    pub(crate) target: Option<Entity>,
    pub(crate) tie: Option<(Entity, Tie)>,
    pub(crate) key: Option<u64>,
    pub(crate) times: Option<u32>,
    pub(crate) is_urgent: bool,
    pub(crate) is_first_at_once: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Length {
    Ticks(Ticks),
    Time(Duration),
}

/// What a timer does to the third entity that it dies with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tie {
    Plain,
    Pausing,
    Holding,
}

impl Delay {
    /// So many fixed steps.
    pub fn ticks(ticks: u64) -> Delay {
        Delay::of(Length::Ticks(Ticks(ticks)))
    }

    /// So much virtual time, in steps of the length that they have when it is scheduled. A timer
    /// fires on the first step that is not early. A repeat keeps the fractions, so it never drifts,
    /// and triggers several times in a step that holds several of its beats.
    pub fn time(time: Duration) -> Delay {
        Delay::of(Length::Time(time))
    }

    /// The timer runs in this entity's time, and is cancelled when it is despawned.
    pub fn owner(mut self, entity: Entity) -> Delay {
        self.owner = Some(entity);
        self
    }

    /// It is cancelled when this one is despawned, too. It needs an owner.
    pub fn target(mut self, entity: Entity) -> Delay {
        self.target = Some(entity);
        self
    }

    /// A stun: `entity` is [paused](crate::Timers::pause_entity) for as long as this timer is
    /// pending, however it ends. The timer dies with that entity, which is its owner if it has no
    /// other. The later of this and [`holding`](Self::holding) wins.
    ///
    /// A timer that pauses or holds its own owner is not stopped by any other timer that does so.
    /// So let the victim own a stun: two fighters who owned their stuns on each other would both
    /// stay stunned.
    pub fn pausing(mut self, entity: Entity) -> Delay {
        self.tie = Some((entity, Tie::Pausing));
        self
    }

    /// A cast: as [`pausing`](Self::pausing), but `entity` is [held](crate::Timers::hold_entity).
    pub fn holding(mut self, entity: Entity) -> Delay {
        self.tie = Some((entity, Tie::Holding));
        self
    }

    /// Names the timer among its owner's, so that it can be [found](crate::Timers::find). It
    /// replaces any that has this key, as inserting a component does. Timers with no owner share
    /// one set of keys.
    pub fn key(mut self, key: u64) -> Delay {
        self.key = Some(key);
        self
    }

    /// It goes before others of its tick, and gets a share of each pass under overload.
    pub fn urgent(mut self) -> Delay {
        self.is_urgent = true;
        self
    }

    /// Ends a repeat after this many triggers.
    pub fn times(mut self, times: u32) -> Delay {
        self.times = Some(times);
        self
    }

    /// A repeat first triggers in the next pass to start, and not after one interval.
    pub fn first_at_once(mut self) -> Delay {
        self.is_first_at_once = true;
        self
    }

    #[inline]
    fn of(length: Length) -> Delay {
        Delay {
            length,
            owner: None,
            target: None,
            tie: None,
            key: None,
            times: None,
            is_urgent: false,
            is_first_at_once: false,
        }
    }

    /// Its owner, if nothing else sets it apart.
    #[inline]
    pub(crate) fn plain_owner(&self) -> Option<Entity> {
        let is_linked = self.target.is_some() || self.tie.is_some() || self.key.is_some();
        self.owner.filter(|_| !is_linked && !self.is_urgent)
    }

    /// Makes `entity` its owner. It still dies with any other that it had, unless it has no link to
    /// spare for that. Says whether it had.
    #[inline]
    pub(crate) fn give_to(&mut self, entity: Entity) -> bool {
        let other = self.owner.replace(entity).filter(|&it| it != entity);
        match (other, self.tie, self.target) {
            (None, ..) => {}
            (Some(other), None, _) => self.tie = Some((other, Tie::Plain)),
            (Some(other), _, None) => self.target = Some(other),
            _ => return false,
        }
        true
    }
}

impl From<Ticks> for Delay {
    #[inline]
    fn from(ticks: Ticks) -> Delay {
        Delay::ticks(ticks.0)
    }
}

impl From<Duration> for Delay {
    #[inline]
    fn from(time: Duration) -> Delay {
        Delay::time(time)
    }
}
