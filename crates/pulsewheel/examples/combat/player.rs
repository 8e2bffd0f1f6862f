//! A player with haste, a stun, charges, damage over time, and buffs that last while offline.

use std::time::Duration;

use pulsewheel::{Error, EventId, Every, Owner, TimeScale, Timer};

use crate::seconds;
use crate::world::{self, RATE, World};

pub(crate) const CHARGES: u32 = 2;

// The names of its parts.
const ACTIONS: u64 = 1;
const EFFECTS: u64 = 2;
const COOLDOWNS: u64 = 3;

/// Each is also the key of its timer, so a player has at most one of each.
#[derive(Clone, Copy)]
pub(crate) enum Action {
    Fireball,
    HasteEnds,
    StunEnds,
    Burn,
    FlaskEnds,
    BlessingEnds,
    Recharge,
}

pub(crate) struct Mage {
    pub(crate) owner: Owner,
    pub(crate) charges: u32,
}

impl Mage {
    pub(crate) fn new(owner: Owner) -> Mage {
        let charges = CHARGES;
        Mage { owner, charges }
    }
}

impl World {
    fn part(&mut self, name: u64) -> Result<Owner, Error> {
        self.scheduler.add_child(self.mage.owner, name)
    }

    fn timer(&mut self, time: Duration, part: u64, action: Action) -> Result<Timer, Error> {
        let timer = Timer::after_duration(time).owner(self.part(part)?);
        Ok(timer.key(action as u64))
    }

    fn find(&self, part: u64, action: Action) -> Option<EventId> {
        let part = self.scheduler.find_child(self.mage.owner, part)?;
        self.scheduler.find(Some(part), action as u64)
    }

    /// Starts an effect, or starts it again.
    fn apply(&mut self, time: Duration, part: u64, ends: Action) -> Result<(), Error> {
        let timer = self.timer(time, part, ends)?;
        self.scheduler.set(timer, world::Action::Mage(ends))?;
        Ok(())
    }

    /// Casts one fireball after another, until the victim dies.
    pub(crate) fn attack(&mut self, victim: Owner) -> Result<(), Error> {
        let cast = self.timer(seconds(2), ACTIONS, Action::Fireball)?;
        let (cast, every) = (
            cast.target(victim).urgent(),
            Every::rate_duration(seconds(2)),
        );
        (self.scheduler).repeat(cast, every, world::Action::Mage(Action::Fireball))?;
        Ok(())
    }

    pub(crate) fn stop_attacking(&mut self) -> Result<(), Error> {
        let actions = self.part(ACTIONS)?;
        self.scheduler.cancel_owned(actions, |_| true).map(drop)
    }

    /// `remaining` is in the mage's own time, which haste makes pass faster. A bar wants `runs_at`.
    pub(crate) fn show_cast_bar(&self) {
        let cast = self.find(ACTIONS, Action::Fireball);
        if let Some(lands) = cast.and_then(|cast| self.scheduler.runs_at(cast)) {
            let wait = RATE.duration(lands - self.scheduler.now());
            self.say(&format!("the cast bar shows {wait:?}"));
        }
    }

    /// The timer that ends it is outside the actions, so haste does not shorten itself.
    pub(crate) fn cast_haste(&mut self) -> Result<(), Error> {
        self.say("the mage is hastened");
        let actions = self.part(ACTIONS)?;
        (self.scheduler).set_time_scale(actions, TimeScale::percent(130))?;
        self.apply(seconds(20), EFFECTS, Action::HasteEnds)
    }

    /// The timer is the stun. If it is dispelled, or the caster dies, the mage acts again.
    pub(crate) fn stun_mage(&mut self, caster: Owner) -> Result<(), Error> {
        self.say("the mage is stunned");
        let stun = self.timer(seconds(1), EFFECTS, Action::StunEnds)?;
        let stun = stun.target(caster).pausing(self.part(ACTIONS)?);
        (self.scheduler).set(stun, world::Action::Mage(Action::StunEnds))?;
        Ok(())
    }

    /// The victim owns it, so it outlasts its caster, and a stun does not stop it.
    pub(crate) fn ignite_mage(&mut self) -> Result<(), Error> {
        let first = self.timer(seconds(1), EFFECTS, Action::Burn)?;
        self.keep_beating(
            first,
            Every::rate_duration(seconds(1)).beats(3),
            Action::Burn,
        )
    }

    pub(crate) fn use_charge(&mut self) -> Result<(), Error> {
        let Some(left) = self.mage.charges.checked_sub(1) else {
            return Ok(());
        };
        self.say(&format!("the mage blinks; charges left: {left}"));
        self.mage.charges = left;
        let first = self.timer(seconds(15), COOLDOWNS, Action::Recharge)?;
        let every = Every::rate_duration(seconds(15)).beats(CHARGES - left);
        self.keep_beating(first, every, Action::Recharge)
    }

    /// A repeat that is already running gets the new count, and keeps its beat.
    fn keep_beating(&mut self, first: Timer, every: Every, action: Action) -> Result<(), Error> {
        let armed = (self.scheduler).repeat(first, every, world::Action::Mage(action));
        match armed.map_err(Error::from) {
            Err(Error::Duplicate(running)) => self.scheduler.set_every(running, every),
            other => other.map(drop),
        }
    }

    pub(crate) fn drink_flask(&mut self) -> Result<(), Error> {
        self.say("the mage drinks a flask and is blessed, each for an hour");
        self.apply(seconds(3_600), EFFECTS, Action::FlaskEnds)?;
        self.apply(seconds(3_600), COOLDOWNS, Action::BlessingEnds)
    }

    pub(crate) fn has_flask(&self) -> bool {
        self.find(EFFECTS, Action::FlaskEnds).is_some()
    }

    /// A game that unloads its players calls `export_owner` here, and `import_owner` in `log_in`.
    pub(crate) fn log_out(&mut self) -> Result<(), Error> {
        self.say("the mage logs out");
        self.scheduler.pause_owner(self.mage.owner)
    }

    pub(crate) fn log_in(&mut self, away: Duration) -> Result<(), Error> {
        self.say(&format!("the mage logs in, {away:?} later"));
        self.scheduler.resume_owner(self.mage.owner)?;
        let cooldowns = self.part(COOLDOWNS)?;
        self.scheduler.elapse(cooldowns, RATE.ticks(away))
    }

    pub(crate) fn mage_acts(&mut self, action: Action, beats: u64) -> Result<(), Error> {
        match action {
            Action::Fireball => self.damage_boss(60)?,
            Action::HasteEnds => {
                self.say("the haste ends");
                let actions = self.part(ACTIONS)?;
                self.scheduler.set_time_scale(actions, TimeScale::NORMAL)?;
            }
            Action::StunEnds => self.say("the stun ends"),
            Action::Burn => self.say(&format!("the mage burns for {}", 5 * beats)),
            Action::FlaskEnds => self.say("the flask wears off"),
            Action::BlessingEnds => self.say("the blessing has worn off"),
            Action::Recharge => {
                self.mage.charges += beats as u32;
                self.say(&format!("charges: {}", self.mage.charges));
            }
        }
        Ok(())
    }
}
