//! The world, its events, and the dungeon that the others are in.

use std::time::Duration;

use pulsewheel::{Config, ConfigError, Error, Event, Fired, Host, Owner, Rate, Scheduler};

use crate::boss::{self, Boss};
use crate::player::{self, Mage};

pub(crate) const RATE: Rate = match Rate::new(20) {
    Ok(rate) => rate,
    Err(_) => panic!("the rate is in range"),
};

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Boss(boss::Action),
    Mage(player::Action),
}

impl Event for Action {}

pub(crate) struct World {
    pub(crate) scheduler: Scheduler<Action>,
    pub(crate) dungeon: Owner,
    pub(crate) boss: Boss,
    pub(crate) mage: Mage,
    /// The ids of the boss's adds, which are also their owners' keys.
    pub(crate) adds: Vec<u64>,
    pub(crate) next_id: u64,
}

impl Host for World {
    type Event = Action;

    fn scheduler(&mut self) -> &mut Scheduler<Action> {
        &mut self.scheduler
    }
}

impl World {
    /// Copies of a dungeon that had one seed would roll the same jitter.
    pub(crate) fn new(seed: u64) -> Result<World, ConfigError> {
        let mut scheduler = Scheduler::with_config(Config::for_rate(RATE).seed(seed))?;
        let [dungeon, boss, mage] = [1, 2, 3].map(|id| scheduler.add_owner(id));
        Ok(World {
            scheduler,
            dungeon,
            boss: Boss::new(boss),
            mage: Mage::new(mage),
            adds: Vec::new(),
            next_id: 4,
        })
    }

    pub(crate) fn run_for(&mut self, time: Duration) -> Result<(), Error> {
        for _ in 0..RATE.ticks(time).0 {
            while let Some(fired) = self.scheduler.next_due() {
                self.handle(&fired)?;
            }
            self.scheduler.advance();
        }
        Ok(())
    }

    fn handle(&mut self, fired: &Fired<Action>) -> Result<(), Error> {
        // Under lag, or after time offline, one run stands for several beats.
        let beats = 1 + fired.missed;
        match fired.event {
            Action::Boss(action) => self.boss_acts(action),
            Action::Mage(action) => self.mage_acts(action, beats),
        }
    }

    pub(crate) fn enter_dungeon(&mut self) -> Result<(), Error> {
        (self.scheduler).set_parent(self.boss.owner, Some(self.dungeon))?;
        (self.scheduler).set_parent(self.mage.owner, Some(self.dungeon))
    }

    pub(crate) fn leave_dungeon(&mut self) -> Result<(), Error> {
        self.say("the mage leaves, and is back to normal speed");
        self.scheduler.set_parent(self.mage.owner, None)
    }

    pub(crate) fn close_dungeon(&mut self) -> Result<(), Error> {
        self.say("the dungeon closes");
        self.despawn(self.dungeon)
    }

    /// Removes an owner with all that is below it, and forgets the adds that were among them.
    pub(crate) fn despawn(&mut self, owner: Owner) -> Result<(), Error> {
        self.scheduler.remove_owner(owner)?;
        (self.adds).retain(|&id| self.scheduler.find_owner(id).is_some());
        Ok(())
    }

    pub(crate) fn say(&self, what: &str) {
        println!(
            "{:6.2} s  {what}",
            self.scheduler.now().0 as f64 / f64::from(RATE.per_second())
        );
    }
}
