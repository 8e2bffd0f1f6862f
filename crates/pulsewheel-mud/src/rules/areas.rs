//! Areas age, and a reset puts back the mobs and objects that have gone.

use std::mem;

use pulsewheel::pulse::Context;

use super::triggers::fire_alone;
use crate::world::{AreaId, Mob, Thing, World};

/// In steps of the area sweep.
const DUE_WHEN_LEFT: u32 = 3;
const DUE_WHEN_OCCUPIED: u32 = 15;
const DUE_REGARDLESS: u32 = 31;
const POPULAR_RESTART: u32 = DUE_WHEN_OCCUPIED - 2;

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

pub(crate) fn reset_all(world: &mut World) {
    world.atlas.area_ids().for_each(|id| reset(world, id));
}

fn reset(world: &mut World, id: AreaId) {
    let theme = world.atlas[id].theme;
    for number in mem::take(&mut world.atlas[id].missing_mobs) {
        let species = &theme.species[number as usize % theme.species.len()];
        let mob = Mob {
            species,
            planned: Some((id, number)),
        };
        let who = world.spawn_mob(mob, world.atlas[id].room_for(number));
        world.announce(who, "arrives.");
    }
    for number in mem::take(&mut world.atlas[id].missing_objects) {
        let kind = theme.items[number as usize % theme.items.len()];
        world.spawn_object(kind, world.atlas[id].room_for(number), (id, number));
    }

    let area = &mut world.atlas[id];
    area.awaits_reset = false;
    if area.plan.popular {
        (area.age, area.is_empty) = (POPULAR_RESTART, false);
    } else {
        (area.age, area.is_empty) = (world.dice.u32(..=3), area.players == 0);
    }
}
