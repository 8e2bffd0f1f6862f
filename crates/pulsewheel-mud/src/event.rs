//! All that the game puts on its scheduler.

use pulsewheel::Fired;
use pulsewheel::jobs::JobRun;
use pulsewheel::pulse::Context;
use pulsewheel_durable::Delivery;
use pulsewheel_lua::Wake;
use serde::{Deserialize, Serialize};

use crate::rules::affects::{self, Affect};
use crate::rules::spells::{self, Spell};
use crate::rules::{auction, daze, regeneration};
use crate::world::World;

/// Only affects are saved, with their player. Renaming that variant would lose the stored ones.
#[derive(Clone, Debug, Serialize, Deserialize, pulsewheel::Event)]
#[event(ephemeral)]
pub(crate) enum Event {
    #[event(kind = Affect::name, saved)]
    Affect(Affect),
    #[serde(skip)]
    Cast(Spell),
    #[serde(skip)]
    #[event(kind = "daze")]
    DazeEnds,
    #[serde(skip)]
    #[event(reconstructible)]
    Regenerate,
    #[serde(skip)]
    Auction(Delivery),
    #[serde(skip)]
    #[event(forward)]
    Script(Wake),
    #[serde(skip)]
    #[event(job, reconstructible)]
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
