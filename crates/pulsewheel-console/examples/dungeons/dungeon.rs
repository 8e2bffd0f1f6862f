//! One dungeon's world and its loop. It runs on whichever thread the pool gives it.

use std::collections::HashMap;
use std::time::Duration;

use pulsewheel::prelude::*;
use pulsewheel::{Config, Error};
use serde::{Deserialize, Serialize};

use crate::Fallible;

pub(crate) const PULSES_A_SECOND: u32 = 20;

const MOBS: u64 = 30;
const FULL_HEALTH: u32 = 100;
const FLASK_LASTS: Duration = Duration::from_secs(3_600);

/// A timer's key is the same in every dungeon, and its id is not.
const FLASK: u64 = 1;

/// An event names nobody: its timer's owner says whose it is, in whatever dungeon it fires.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Action {
    MobThinks,
    Regenerate,
    FlaskEnds,
}

impl Event for Action {
    fn kind(&self) -> &str {
        match self {
            Action::MobThinks => "mob thinks",
            Action::Regenerate => "regenerate",
            Action::FlaskEnds => "flask ends",
        }
    }
}

/// Also the key of the player's owner, so it must differ from every mob's.
pub(crate) type PlayerId = u64;

#[derive(Clone, Debug)]
struct Player {
    health: u32,
    has_flask: bool,
}

/// A player between two dungeons. Its timers stand still meanwhile.
#[derive(Clone, Debug)]
pub(crate) struct Traveller {
    id: PlayerId,
    player: Player,
    timers: Vec<u8>,
}

pub(crate) struct Dungeon {
    scheduler: Scheduler<Action>,
    players: HashMap<PlayerId, Player>,
}

impl Host for Dungeon {
    type Event = Action;

    fn scheduler(&mut self) -> &mut Scheduler<Action> {
        &mut self.scheduler
    }
}

impl Dungeon {
    pub(crate) fn new_loop(seed: u64) -> Fallible<PulseLoop<Dungeon>> {
        // The default budgets suit a loop with a thread to itself. With these, a dungeon in trouble
        // makes its own events late, and its neighbours' pulses hardly so.
        let rate = Rate::new(PULSES_A_SECOND)?;
        let budgets = Config::for_rate(rate)
            .time_budget(Duration::from_millis(2))
            .catch_up_time(Duration::from_millis(1));
        let config = (PulseConfig::default().rate(rate))
            .scheduler(budgets)
            .maintenance_time(Duration::from_millis(1))
            .seed(seed);
        let world = |scheduler| Dungeon {
            scheduler,
            players: HashMap::new(),
        };
        let mut game = PulseLoop::new(config, world, |dungeon, fired, _| dungeon.handle(&fired))?;
        game.parts().0.spawn_mobs()?;
        Ok(game)
    }

    fn spawn_mobs(&mut self) -> Result<(), Error> {
        let thinking = Every::rate(Ticks(40)).jitter(Ticks(5)).spread();
        for key in 0..MOBS {
            let timer = Timer::after(Ticks(0)).owner(self.scheduler.add_owner(key));
            self.scheduler.repeat(timer, thinking, Action::MobThinks)?;
        }
        Ok(())
    }

    fn handle(&mut self, fired: &Fired<Action>) {
        let key = fired.owner.and_then(|it| self.scheduler.owner_key(it));
        match (fired.event, key.and_then(|key| self.players.get_mut(&key))) {
            (Action::MobThinks, _) => {
                if let Some(victim) = self.players.values_mut().next() {
                    victim.health = victim.health.saturating_sub(1);
                }
            }
            (Action::Regenerate, Some(player)) => {
                let gain = if player.has_flask { 14 } else { 7 };
                player.health = (player.health + gain).min(FULL_HEALTH);
            }
            (Action::FlaskEnds, Some(player)) => player.has_flask = false,
            (_, None) => {}
        }
    }

    pub(crate) fn log_in(&mut self, id: PlayerId) -> Fallible {
        let owner = self.scheduler.add_owner(id);
        let beat = Timer::after(Ticks(0)).owner(owner);
        (self.scheduler).repeat(beat, Every::rate(Ticks(10)), Action::Regenerate)?;
        let flask = Timer::after_duration(FLASK_LASTS).owner(owner).key(FLASK);
        self.scheduler.schedule(flask, Action::FlaskEnds)?;
        let player = Player {
            health: FULL_HEALTH,
            has_flask: true,
        };
        self.players.insert(id, player);
        Ok(())
    }

    /// Takes a player out, with its timers. On an error it is still here.
    pub(crate) fn depart(&mut self, id: PlayerId) -> Fallible<Traveller> {
        let owner = self.scheduler.find_owner(id).ok_or("no such player")?;
        let timers = self.scheduler.export_owner(owner)?;
        let player = self.players.remove(&id).ok_or("no such player")?;
        self.scheduler.remove_owner(owner)?;
        Ok(Traveller { id, player, timers })
    }

    /// Lets a player in, with its timers. On an error nothing has changed.
    pub(crate) fn admit(&mut self, traveller: Traveller) -> Fallible {
        if self.scheduler.find_owner(traveller.id).is_some() {
            return Err("that player is here already".into());
        }
        let owner = self.scheduler.add_owner(traveller.id);
        if let Err(error) = self.scheduler.import_owner(owner, &traveller.timers) {
            self.scheduler.remove_owner(owner)?;
            return Err(error.into());
        }
        self.players.insert(traveller.id, traveller.player);
        Ok(())
    }

    pub(crate) fn describe(&self, id: PlayerId) -> Fallible<String> {
        let health = self.players.get(&id).ok_or("no such player")?.health;
        let flask = (self.scheduler.find(self.scheduler.find_owner(id), FLASK))
            .and_then(|timer| self.scheduler.remaining(timer))
            .unwrap_or_default();
        Ok(format!("{health} health and {flask} pulses of flask"))
    }
}
