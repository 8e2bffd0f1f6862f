//! All that the game puts on its scheduler.

use pulsewheel::jobs::{JobEvent, JobRun};
use pulsewheel::pulse::Context;
use pulsewheel::{Durability, Fired};
use pulsewheel_durable::Delivery;
use pulsewheel_lua::Wake;
use serde::{Deserialize, Serialize};

use crate::rules::affects::{self, Affect};
use crate::rules::spells::{self, Spell};
use crate::rules::{auction, daze, regeneration};
use crate::world::World;

/// Only affects are saved, with their player. Renaming that variant would lose the stored ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Event {
    Affect(Affect),
    #[serde(skip)]
    Cast(Spell),
    #[serde(skip)]
    DazeEnds,
    #[serde(skip)]
    Regenerate,
    #[serde(skip)]
    Auction(Delivery),
    #[serde(skip)]
    Script(Wake),
    #[serde(skip)]
    Job(JobRun),
}

/// The keys of timers that a character has at most one of.
pub(crate) mod key {
    pub(crate) const CAST: u64 = 1;
    pub(crate) const REGENERATE: u64 = 2;
    pub(crate) const HASTE: u64 = 3;
    pub(crate) const POISON: u64 = 4;
    pub(crate) const DAZE: u64 = 5;
}

/// A timer dies with its owner and its target, so neither needs checking here.
pub(crate) fn handle(world: &mut World, fired: Fired<Event>, _: &mut Context<World>) {
    let [owner, target] = [fired.owner, fired.target].map(|party| world.character_of(party?));
    match (fired.event, owner) {
        (Event::Affect(affect), Some(bearer)) => {
            affects::act(world, bearer, affect, fired.missed, fired.last)
        }
        (Event::Cast(spell), Some(caster)) => {
            spells::land(world, caster, target.unwrap_or(caster), spell)
        }
        (Event::DazeEnds, Some(who)) => daze::end(world, who),
        (Event::Regenerate, Some(who)) => regeneration::step(world, who, fired.id),
        (Event::Auction(delivery), _) => auction::step(world, &delivery),
        // The engine logs and counts a script's errors.
        (Event::Script(wake), _) => _ = world.scripts.clone().wake(world, &wake),
        (event, _) => unreachable!("{event:?} has lost its owner, or is the loop's to run"),
    }
}

impl pulsewheel::Event for Event {
    fn kind(&self) -> &str {
        match self {
            Event::Affect(affect) => affect.name(),
            Event::Cast(_) => "cast",
            Event::DazeEnds => "daze",
            Event::Regenerate => "regenerate",
            Event::Auction(_) => "auction",
            Event::Script(wake) => wake.kind(),
            Event::Job(run) => run.kind(),
        }
    }

    fn durability(&self) -> Durability {
        match self {
            Event::Affect(_) => Durability::Saved,
            Event::Regenerate | Event::Job(_) => Durability::Reconstructible,
            Event::Cast(_) | Event::DazeEnds | Event::Auction(_) | Event::Script(_) => {
                Durability::Ephemeral
            }
        }
    }
}

impl JobEvent for Event {
    fn as_job(&self) -> Option<&JobRun> {
        match self {
            Event::Job(run) => Some(run),
            _ => None,
        }
    }
}

impl From<JobRun> for Event {
    fn from(run: JobRun) -> Event {
        Event::Job(run)
    }
}

impl From<Wake> for Event {
    fn from(wake: Wake) -> Event {
        Event::Script(wake)
    }
}
