//! A boss with three phases, a cast that holds its other abilities, adds and an enrage.

use pulsewheel::{Error, Every, Owner, Ticks, TimeScale, Timer};

use crate::seconds;
use crate::world::{self, World};

pub(crate) const HEALTH: u64 = 900;

// The names of its parts.
const FIGHT: u64 = 1;
const ABILITIES: u64 = 2;
const PHASE: u64 = 3;

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Cleave,
    BeginMeteor,
    MeteorLands,
    Summon,
    AddBites,
    Stomp,
    Enrage,
}

pub(crate) struct Boss {
    pub(crate) owner: Owner,
    pub(crate) health: u64,
}

impl Boss {
    pub(crate) fn new(owner: Owner) -> Boss {
        let health = HEALTH;
        Boss { owner, health }
    }

    fn phase(&self) -> u64 {
        1 + (HEALTH - self.health) * 3 / HEALTH
    }
}

impl World {
    /// `add_child` gives the child that is there, or makes one, so the world need not store them.
    fn fight(&mut self) -> Result<Owner, Error> {
        self.scheduler.add_child(self.boss.owner, FIGHT)
    }

    fn abilities(&mut self) -> Result<Owner, Error> {
        let fight = self.fight()?;
        self.scheduler.add_child(fight, ABILITIES)
    }

    pub(crate) fn pull_boss(&mut self) -> Result<(), Error> {
        // It is outside the abilities, so no cast holds it and no frenzy hastens it.
        let enrage = Timer::after_duration(seconds(30)).owner(self.fight()?);
        (self.scheduler).schedule(enrage, world::Action::Boss(Action::Enrage))?;

        let abilities = self.abilities()?;
        self.use_every(3, abilities, Action::Cleave)?;
        self.begin_phase()?;
        self.attack(self.boss.owner)
    }

    fn begin_phase(&mut self) -> Result<(), Error> {
        self.say(&format!("phase {} begins", self.boss.phase()));
        let abilities = self.abilities()?;
        if let Some(last_phase) = self.scheduler.find_child(abilities, PHASE) {
            self.scheduler.remove_owner(last_phase)?;
        }
        let phase = self.scheduler.add_child(abilities, PHASE)?;
        match self.boss.phase() {
            1 => self.use_every(5, phase, Action::BeginMeteor),
            2 => self.use_every(4, phase, Action::Summon),
            _ => {
                (self.scheduler).set_time_scale(abilities, TimeScale::percent(150))?;
                self.use_every(4, phase, Action::Stomp)
            }
        }
    }

    fn use_every(&mut self, interval: u64, owner: Owner, action: Action) -> Result<(), Error> {
        let first = Timer::after_duration(seconds(interval)).owner(owner);
        let every = Every::delay_duration(seconds(interval)).jitter(Ticks(4));
        (self.scheduler).repeat(first, every, world::Action::Boss(action))?;
        Ok(())
    }

    pub(crate) fn boss_acts(&mut self, action: Action) -> Result<(), Error> {
        match action {
            Action::Cleave => self.say("the boss cleaves"),
            Action::BeginMeteor => {
                self.say("the boss begins a meteor");
                let cast = Timer::after_duration(seconds(2)).owner(self.fight()?);
                let cast = cast.holding(self.abilities()?);
                (self.scheduler).schedule(cast, world::Action::Boss(Action::MeteorLands))?;
            }
            Action::MeteorLands => {
                self.say("the meteor lands, and sets the mage on fire");
                self.ignite_mage()?;
            }
            Action::Summon => self.summon()?,
            Action::AddBites => self.say("an add bites"),
            Action::Stomp => self.stun_mage(self.boss.owner)?,
            Action::Enrage => {
                self.say("the boss enrages: a wipe, and it resets");
                self.stop_attacking()?;
                self.boss.health = HEALTH;
                let fight = self.fight()?;
                self.despawn(fight)?;
            }
        }
        Ok(())
    }

    fn summon(&mut self) -> Result<(), Error> {
        self.say("the boss summons an add");
        let (add, fight) = (self.scheduler.add_owner(self.next_id), self.fight()?);
        self.scheduler.set_parent(add, Some(fight))?;
        self.adds.push(self.next_id);
        self.next_id += 1;
        self.use_every(5, add, Action::AddBites)
    }

    pub(crate) fn damage_boss(&mut self, damage: u64) -> Result<(), Error> {
        let phase = self.boss.phase();
        self.boss.health = self.boss.health.saturating_sub(damage);
        if self.boss.health == 0 {
            self.say(&format!(
                "the boss dies; adds that die with it: {}",
                self.adds.len()
            ));
            self.despawn(self.boss.owner)
        } else if self.boss.phase() > phase {
            self.begin_phase()
        } else {
            Ok(())
        }
    }
}
