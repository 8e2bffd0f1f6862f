//! Hands each event that falls due to its rule.

use pulsewheel::Fired;
use pulsewheel::pulse::Context;

use crate::rules::{affects, auction, daze, regeneration, spells};
use crate::world::{Event, World};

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
        (Event::Script(wake), _) => _ = world.scripts.clone().wake(world, &wake),
        (event, _) => unreachable!("{event:?} has lost its owner, or is the loop's to run"),
    }
}
