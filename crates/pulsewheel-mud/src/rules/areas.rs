//! Areas age, and a reset puts back the mobs and objects that have gone.

use std::collections::VecDeque;
use std::mem;

use pulsewheel::pulse::Context;

use super::triggers::fire_alone;
use crate::world::{AreaId, Thing, World};

/// In steps of the area sweep.
const DUE_WHEN_LEFT: u32 = 3;
const DUE_WHEN_OCCUPIED: u32 = 15;
const DUE_REGARDLESS: u32 = 31;
const POPULAR_RESTART: u32 = DUE_WHEN_OCCUPIED - 2;

/// Mobs and objects. It is a count and not a time, so that every start goes the same way.
const FILLED_IN_A_SECOND: u32 = 80_000;

pub(crate) fn age(world: &mut World, context: &mut Context<World>) {
    for id in world.atlas.area_ids() {
        fire_alone(world, Thing::Area(id), "onUpdate");
        let area = &mut world.atlas[id];
        area.age += 1;
        let due_at = match (area.is_empty, area.players) {
            (true, _) => DUE_REGARDLESS,
            (false, 0) => DUE_WHEN_LEFT,
            (false, _) => DUE_WHEN_OCCUPIED,
        };
        if area.age >= due_at && !mem::replace(&mut area.awaits_reset, true) {
            context.when_quiet("area reset", move |world, _| reset(world, id));
        }
    }
}

/// Fills this pulse's share of the `unfilled` areas at start-up, and takes out those that are done.
pub(crate) fn fill_some(world: &mut World, unfilled: &mut VecDeque<AreaId>) {
    let rate = world.config.pulse.pulse_rate();
    let mut share = (FILLED_IN_A_SECOND / rate.per_second()) as usize;
    while let Some(&id) = unfilled.front() {
        if !world.atlas[id].has_been_filled {
            share -= world.restock(id, share);
        }
        if !world.atlas[id].has_been_filled {
            return;
        }
        make_young(world, id);
        unfilled.pop_front();
    }
}

pub(crate) fn reset(world: &mut World, id: AreaId) {
    world.restock(id, usize::MAX);
    let area = &mut world.atlas[id];
    area.awaits_reset = false;
    area.is_empty |= area.players == 0 && !area.plan.popular;
    make_young(world, id);
}

fn make_young(world: &mut World, id: AreaId) {
    if world.atlas[id].plan.popular {
        world.atlas[id].age = POPULAR_RESTART;
        world.wake_area(id);
    } else {
        world.atlas[id].age = world.dice.u32(..=3);
    }
}
