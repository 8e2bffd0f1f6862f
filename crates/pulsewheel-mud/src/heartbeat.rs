//! What runs when.
//!
//! Work on mobs, objects and rooms is sliced over its period, by rosters that hold only those with
//! something to do. A sweep visits only what is few, such as players, fights, areas or things that
//! decay, and its offset is planned.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::{Context as _, Result};
use pulsewheel::Cadence;
use pulsewheel::Every;
use pulsewheel::jobs::{Cursor, Job};
use pulsewheel::maintenance::Budget;
use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::pulse::{Context, Idle, Priority, Task};

use crate::config::Interval;
use crate::rules::{areas, combat, hour, mobs, objects, players, rooms, triggers};
use crate::store::saving;
use crate::world::{Arrival, World};
use crate::{commands, presence, scripting};

const TIME_FOR_ROOM_SAVING: Duration = Duration::from_millis(10);

pub(crate) fn wire(
    world: &mut World,
    context: &mut Context<World>,
    arrivals: Receiver<Arrival>,
) -> Result<()> {
    add_boot(world, context)?;
    add_tasks(context, arrivals)?;
    add_sweeps(world, context)?;
    add_jobs(world, context)?;
    context.add_idle(Idle::saving(), saving::write_while_idle);
    Ok(())
}

/// A large world is filled over its first pulses, so that none of them overflows.
fn add_boot(world: &World, context: &mut Context<World>) -> Result<()> {
    let weather = Task::once("first weather").priority(Priority::INITIAL);
    context.add_task(weather, |world, _| hour::change_weather(world))?;

    let mut unfilled = VecDeque::from_iter(world.atlas.area_ids());
    let boot = Task::once("boot").priority(Priority::IO_INIT);
    context.add_task(boot, move |world, context| {
        areas::fill_some(world, &mut unfilled);
        if !unfilled.is_empty() {
            context.again_after(Cadence::pulses(1));
        }
    })?;
    Ok(())
}

fn add_tasks(context: &mut Context<World>, arrivals: Receiver<Arrival>) -> Result<()> {
    let each_pulse = |name, priority| Task::each_pulse(name).priority(priority);
    context.add_task(
        each_pulse("arrivals", Priority::IO_INIT),
        move |world, _| {
            arrivals
                .try_iter()
                .for_each(|arrival| presence::arrive(world, arrival));
        },
    )?;
    context.add_task(each_pulse("commands", Priority::IO_READ), commands::read)?;

    let rules: [(_, _, fn(&mut World)); 11] = [
        ("dead mobs", Priority::AUTO, mobs::remove_dead),
        ("lost links", Priority::AUTO, presence::time_out_lost_links),
        ("aggression", Priority::AUTO, mobs::pick_fights),
        // Each of these takes this pulse's share of a roster.
        ("mobiles", Priority::ROUND, mobs::act),
        ("water", Priority::ROUND, objects::act),
        ("rooms", Priority::ROUND, rooms::act),
        ("onArea", Priority::ROUND, triggers::fire_on_area),
        ("script clean-up", Priority::ROUND, |world| {
            world.scripts.clone().clean_up(world)
        }),
        ("script errors", Priority::ROUND, scripting::announce_errors),
        ("output", Priority::IO_WRITE, presence::send_output),
        ("departures", Priority::FINAL, presence::remove_departed),
    ];
    for (name, priority, rule) in rules {
        context.add_task(each_pulse(name, priority), move |world, _| rule(world))?;
    }
    Ok(())
}

fn add_sweeps(world: &World, context: &mut Context<World>) -> Result<()> {
    let every = world.config.every.clone();
    let sweep = |name, Interval(cadence)| Sweep::new(name, cadence);
    let rules: [(_, fn(&mut World)); 5] = [
        (sweep("combat", every.combat), combat::round),
        (sweep("players", every.players), players::count_down),
        (sweep("diving", every.diving), rooms::dive),
        (sweep("tracking", every.tracking), mobs::track),
        (
            sweep("room affects", every.room_affects),
            rooms::update_affects,
        ),
    ];
    for (sweep, rule) in rules {
        context.add_sweep(sweep, move |world, _| rule(world))?;
    }

    let tick = Sweep::new("weather", world.calendar.hour_length().into());
    let tick = tick
        .then("object timers")
        .then("room timers")
        .then("characters");
    context
        .add_sweep(tick, |world, context| match context.stage() {
            0 => hour::turn(world),
            1 => objects::age(world),
            2 => rooms::count_down_affects(world),
            _ => hour::pass_for_characters(world, context),
        })
        .context("the config's `calendar.hour` is too short")?;

    let ageing = sweep("areas", every.areas).wait_for_quiet(Cadence::seconds(10));
    context.add_sweep(ageing, areas::age)?;

    context.add_sweep(sweep("room saving", every.room_saving), |world, _| {
        saving::save_dirty_rooms(world, Budget::time(TIME_FOR_ROOM_SAVING));
    })?;
    Ok(())
}

fn add_jobs(world: &mut World, context: &mut Context<World>) -> Result<()> {
    let mut cursor = Cursor::new();
    let autosave = Job::new("autosave", Every::rate(saving::autosave_interval(world)));
    // What a crash loses must not grow with the load. Only the urgent share passes timers that a
    // script made due before the first pulse.
    context.add_job(world, autosave.keep_up().urgent(), move |world, context| {
        saving::autosave(world, context, &mut cursor)
    })?;

    let mut cursor = Cursor::new();
    let hourly = Job::new(
        "hourly",
        Every::rate(world.config.ticks(world.config.every.hourly)),
    );
    context.jobs_mut().register(world, hourly, move |world| {
        triggers::fire_hourly(world, &mut cursor)
    })?;

    for key in world.config.disabled_jobs.clone() {
        let disabled = context
            .jobs_mut()
            .set_enabled(world, &key.to_lowercase(), false);
        disabled.context("in the config's `disabled_jobs`, which may name autosave and hourly")?;
    }
    Ok(())
}
