//! The first and the last stage of the tick, which is one game hour.

use pulsewheel::pulse::Context;

use super::{mobs, players};
use crate::store::saving;
use crate::world::World;

const REBOOT_WARNINGS: [u32; 7] = [15, 10, 5, 4, 3, 2, 1];

pub(crate) fn turn(world: &mut World) {
    while let Some(hour) = world.calendar.next_hour(world.scheduler.now()) {
        for (happened, news) in [
            (hour.new_year, "A new year begins."),
            (hour.new_month, "A new month begins."),
            (
                hour.new_day,
                "A new day begins. The town pays everyone 10 gold.",
            ),
            (hour.sunrise, "The sun rises."),
            (hour.sunset, "The sun sets."),
        ] {
            if happened {
                world.tell_everyone(news);
            }
        }
        if hour.new_day {
            world
                .players
                .values_mut()
                .for_each(|player| player.sheet.gold += 10);
        }
    }
    change_weather(world);
    let hour = world.calendar.time().hour;
    _ = world.scripts.clone().signal(world, "hour", hour);
    saving::save_clock(world);
}

pub(crate) fn change_weather(world: &mut World) {
    if world.dice.u8(..6) == 0 {
        world.is_raining = !world.is_raining;
        world.tell_everyone(if world.is_raining {
            "It starts to rain."
        } else {
            "The rain stops."
        });
    }
}

pub(crate) fn pass_for_characters(world: &mut World, context: &mut Context<World>) {
    for who in world.player_ids() {
        players::pass_hour(world, who);
    }
    mobs::count_down_summoned(world);

    let Some(hours) = &mut world.reboot_in_hours else {
        return;
    };
    *hours = hours.saturating_sub(1);
    match *hours {
        0 => context.control().stop(),
        hours if REBOOT_WARNINGS.contains(&hours) => warn_of_reboot(world, hours),
        _ => {}
    }
}

pub(crate) fn warn_of_reboot(world: &mut World, hours: u32) {
    let plural = if hours == 1 { "" } else { "s" };
    world.tell_everyone(format_args!(
        "The world reboots in {hours} game hour{plural}."
    ));
}
