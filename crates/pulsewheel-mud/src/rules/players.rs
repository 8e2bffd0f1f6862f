//! Players' own timers: the short ones of the player sweep, and those of the game hour.

use super::triggers::fire_alone;
use super::wounds;
use crate::world::content::Purpose;
use crate::world::{CharacterId, World};

/// In game hours.
const HUNGRY_AT: u32 = 12;
const STARVING_AT: u32 = 24;
const DISSOLVE_AT: u32 = 12;

/// Returns whether this took it to zero.
pub(super) fn runs_out(timer: &mut u32) -> bool {
    let was = *timer;
    *timer = was.saturating_sub(1);
    was == 1
}

pub(crate) fn count_down(world: &mut World) {
    for who in world.player_ids() {
        fire_alone(world, who.into(), "onSpec");
        if world.is_link_dead(who) {
            continue;
        }
        if runs_out(&mut world.player(who).sheet.ghost_for) {
            world.tell(who, "You are flesh again.");
        }
        if runs_out(&mut world.player(who).sheet.outlaw_for) {
            world.tell(who, "You are no longer an outlaw.");
        }
        if let Some(light) = world.held(who, Purpose::Light)
            && world.objects[light]
                .item
                .life
                .as_mut()
                .is_some_and(runs_out)
        {
            world.remove_object(light);
            world.tell(who, "Your light burns out.");
        }
    }
}

pub(super) fn pass_hour(world: &mut World, who: CharacterId) {
    if world.players[&who].is_immortal {
        // Their blessing is granted for good, and they neither hunger nor idle.
        world.player(who).sheet.blessed_for = 1;
    } else {
        if runs_out(&mut world.player(who).sheet.blessed_for) {
            world.tell(who, "Your blessing fades.");
        }
        grow_hungry(world, who);
        idle(world, who);
    }
    fire_alone(world, who.into(), "onArea");
}

fn grow_hungry(world: &mut World, who: CharacterId) {
    let sheet = &mut world.player(who).sheet;
    sheet.hunger = STARVING_AT.min(sheet.hunger + 1);
    sheet.thirst = STARVING_AT.min(sheet.thirst + 1);
    for (hours, feeling) in [(sheet.hunger, "hungry"), (sheet.thirst, "thirsty")] {
        if hours == STARVING_AT {
            world.tell(who, format_args!("You are so {feeling} that it hurts."));
            wounds::hurt(world, who, 3, None);
        } else if hours >= HUNGRY_AT {
            world.tell(who, format_args!("You are {feeling}."));
        }
    }
}

fn idle(world: &mut World, who: CharacterId) {
    world.player(who).idle_hours += 1;
    let hours = world.players[&who].idle_hours;
    if hours == DISSOLVE_AT {
        world.tell(who, "You dissolve into the air.");
        world.announce(who, "dissolves into the air.");
    }
    if hours > world.config.limits.idle_hours.get() {
        world.tell(
            who,
            "You have been idle for too long. Your character is saved.",
        );
        world.departing.insert(who);
    }
}
