//! Commands for those who run the game. They must be typed in full.

use pulsewheel::diagnostics::Query;
use pulsewheel::pulse::Context;

use super::words::{Outcome, first_word};
use crate::rules::hour;
use crate::rules::sight::show_room;
use crate::text;
use crate::world::{CharacterId, Thing, World};

type Command = fn(&mut World, &mut Context<World>, CharacterId, &str) -> Outcome;

pub(super) const COMMANDS: [(&str, &str, Command); 4] = [
    ("world", "REPORT", report),
    ("reload", "", reload),
    ("reboot", "HOURS|cancel", reboot),
    ("goto", "AREA", goto),
];

const MOST_TIMERS: usize = 30;
/// Each looks at a few thousand timers.
const MOST_PAGES: usize = 256;

fn report(
    world: &mut World,
    context: &mut Context<World>,
    who: CharacterId,
    argument: &str,
) -> Outcome {
    let (subject, rest) = first_word(argument);
    let lines = match (&*subject, rest) {
        ("events", "") => vec![
            world
                .scheduler
                .health()
                .with_jobs(context.jobs().list())
                .to_string(),
        ],
        ("events", "periodic") => periodic(context),
        ("events", "check") => vec![match context.check_invariants(world) {
            Ok(()) => "The scheduler and its jobs are sound.".into(),
            Err(corruption) => corruption.to_string(),
        }],
        ("events", kind) => timers(world, kind),
        ("kinds", "") => world
            .scheduler
            .analytics()
            .iter()
            .map(ToString::to_string)
            .collect(),
        ("profile", "") => vec![context.profiler().report().to_string()],
        ("scripts", "") => world
            .scripts
            .stats()
            .iter()
            .map(|stats| text::plain(&stats.to_string()))
            .collect(),
        _ => {
            return Err(
                "The reports are: events, events periodic, events check, events KIND, kinds, profile and scripts.",
            );
        }
    };
    world.tell(
        who,
        if lines.is_empty() {
            "There are none.".into()
        } else {
            lines.join("\n")
        },
    );
    Ok(())
}

fn periodic(context: &Context<World>) -> Vec<String> {
    let sweeps = context.sweeps().map(|it| {
        format!(
            "sweep {}: every {}, offset {}",
            it.name, it.every, it.offset
        )
    });
    context
        .jobs()
        .list()
        .map(|job| job.to_string())
        .chain(sweeps)
        .collect()
}

fn timers(world: &World, kind: &str) -> Vec<String> {
    let (mut lines, mut next) = (Vec::new(), Some(Query::all().kind(kind)));
    for _ in 0..MOST_PAGES {
        let Some(query) = next.take_if(|_| lines.len() < MOST_TIMERS) else {
            break;
        };
        let page = world
            .scheduler
            .inspect(&query.page_size((MOST_TIMERS - lines.len()) as u32));
        lines.extend(page.timers.iter().map(|timer| {
            let owner = timer
                .owner_key
                .and_then(Thing::from_key)
                .and_then(|thing| world.name_of(thing));
            format!("{}: {timer}", owner.unwrap_or("the world"))
        }));
        next = page.next;
    }
    lines.extend(next.map(|_| "There may be more; the console can list them all.".into()));
    lines
}

fn reload(world: &mut World, _: &mut Context<World>, who: CharacterId, _: &str) -> Outcome {
    // If the channel is full, a reload is on its way already.
    _ = world
        .reread_scripts
        .as_ref()
        .ok_or("There is no script folder.")?
        .try_send(());
    world.tell(who, "The scripts are being read.");
    Ok(())
}

fn reboot(
    world: &mut World,
    context: &mut Context<World>,
    _: CharacterId,
    argument: &str,
) -> Outcome {
    match argument.parse() {
        Ok(0) => context.control().stop(),
        Ok(hours) => {
            world.reboot_in_hours = Some(hours);
            hour::warn_of_reboot(world, hours);
        }
        Err(_) if argument == "cancel" => {
            world.reboot_in_hours.take().ok_or("No reboot is due.")?;
            world.tell_everyone("The reboot is called off.");
        }
        Err(_) => return Err("Give the game hours until the reboot, or `cancel`."),
    }
    Ok(())
}

fn goto(world: &mut World, _: &mut Context<World>, who: CharacterId, word: &str) -> Outcome {
    let area = world
        .atlas
        .areas
        .iter()
        .find(|area| text::names(word, &area.plan.name));
    world.move_to(who, area.ok_or("There is no such area.")?.first_room);
    show_room(world, who);
    Ok(())
}
