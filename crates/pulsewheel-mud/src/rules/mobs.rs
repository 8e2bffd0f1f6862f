//! What mobs do of their own accord.

use std::mem;

use super::triggers::fire_alone;
use super::{combat, daze};
use crate::world::content::Temper;
use crate::world::{CharacterId, World};

pub(crate) fn remove_dead(world: &mut World) {
    for mob in mem::take(&mut world.dead) {
        world.remove_character(mob);
    }
}

fn is_free(world: &World, mob: CharacterId) -> bool {
    world.is_alive(mob)
        && world.characters[mob].wait.is_open(world.scheduler.now())
        && !world.fights.contains_key(&mob)
        && !daze::is_dazed(world, mob)
}

/// It starts from the players, who are few, and not from the mobs.
pub(crate) fn pick_fights(world: &mut World) {
    for victim in world.player_ids() {
        let room = world.characters[victim].room;
        let is_fierce = |&mob: &CharacterId| {
            world.mobs[mob].species.temper == Temper::Fierce && is_free(world, mob)
        };
        if let Some(mob) = world.atlas[room].mobs.iter().copied().find(is_fierce)
            && !world.atlas.is_safe(room)
            && !world.players[&victim].is_immortal
            && combat::attack(world, mob, victim).is_ok()
        {
            world.hunts.insert(mob, victim);
        }
    }
}

/// `onSpec` always runs, but built-in behaviour and `postSpec` rest where no player has been.
pub(crate) fn act(world: &mut World) {
    while let Some(mob) = world.rosters.mobs.next(world.scheduler.now()) {
        let species = world.mobs[mob].species;
        if species.script.is_some() {
            fire_alone(world, mob.into(), "onSpec");
        }
        let area = world.atlas.area_of(world.characters[mob].room);
        if area.is_empty {
            if !world.mobs[mob].is_busy_in(area) {
                // Waking the area brings it back.
                world.rosters.mobs.leave(mob);
            }
            continue;
        }
        if species.temper != Temper::Still {
            roam(world, mob);
        }
        if species.script.is_some() {
            fire_alone(world, mob.into(), "postSpec");
        }
    }
}

fn roam(world: &mut World, mob: CharacterId) {
    let (from, roll) = (world.characters[mob].room, world.dice.usize(..16));
    let exit = world.atlas.exits(from).nth(roll);
    if let Some((way, to)) = exit
        && world.atlas[to].area == world.atlas[from].area
        && is_free(world, mob)
        && !world.hunts.contains_key(&mob)
    {
        world.walk(mob, way, to);
    }
}

/// Each hunter takes one step. The trail ends at the edge of its area, and in a safe room.
pub(crate) fn track(world: &mut World) {
    for (hunter, prey) in world.hunts.clone() {
        let (atlas, from) = (&world.atlas, world.characters[hunter].room);
        let goal = world.characters.get(prey).map(|prey| prey.room);
        let Some(goal) =
            goal.filter(|&goal| atlas.distance(from, goal).is_some() && !atlas.is_safe(goal))
        else {
            world.hunts.remove(&hunter);
            continue;
        };
        let is_nearer = |to| {
            atlas
                .distance(to, goal)
                .is_some_and(|steps| Some(steps) < atlas.distance(from, goal))
        };
        let step = atlas.exits(from).find(|&(_, to)| is_nearer(to));
        if let Some((way, to)) = step.filter(|_| is_free(world, hunter)) {
            world.walk(hunter, way, to);
        }
    }
}

pub(crate) fn count_down_summoned(world: &mut World) {
    for (spirit, hours) in world.summoned.clone() {
        if hours > 1 {
            world.summoned.insert(spirit, hours - 1);
            world.mark_dirty(world.characters[spirit].room);
        } else if world.is_alive(spirit) {
            world.announce(spirit, "fades away.");
            world.remove_character(spirit);
        }
    }
}
