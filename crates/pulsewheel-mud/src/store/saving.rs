//! Turning the world into records, and back. Saving a thing only copies it; the idle phase hands the
//! copies to the saving thread.

use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context as _, Result};
use pulsewheel::Ticks;
use pulsewheel::jobs::{Cursor, Outcome};
use pulsewheel::maintenance::{Budget, Maintenance};
use pulsewheel::pulse::Context;

use super::keeper::Occupied;
use crate::text::Name;
use crate::world::records::{Change, PlayerRecord, RoomRecord, Saved};
use crate::world::{CharacterId, Place, RoomId, Sheet, World};

const SCRIPTS_AT_A_TIME: usize = 4;
const TIME_FOR_LAST_SAVE: Duration = Duration::from_secs(60);

pub(crate) fn restore(world: &mut World, saved: Saved) -> Result<()> {
    let now = world.scheduler.now();
    match saved.clock {
        Some(clock) => world
            .calendar
            .restore(now, clock)
            .context("the saved date does not fit the config's [calendar]")?,
        None => world
            .calendar
            .set_from_real_time(now, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()),
    }
    save_clock(world);
    (world.absent, world.auction, world.next_serial) =
        (saved.players, saved.auction, saved.last_serial + 1);
    for (address, record) in saved.rooms {
        // What is in a room that this world lacks stays in the file, for when it is back.
        let Some(room) = world.atlas.find(&address) else {
            continue;
        };
        for item in record.items {
            world.bring_in(item, Place::Room(room));
        }
        for hours in record.spirits {
            world.summon(room, hours);
        }
    }
    for (script, table) in saved.scripts {
        world.scripts.restore(&script, &table).with_context(|| {
            format!("the `scripts` row {script:?} in game.db does not fit the config's [scripts]")
        })?;
    }
    watch_rooms(world)
}

/// Gives each room a task, so that any number of changes to it make one save.
fn watch_rooms(world: &mut World) -> Result<()> {
    let mut dirty_rooms = Maintenance::new();
    for room in world.atlas.room_ids() {
        let task = dirty_rooms.add(move |world, _| save_room(world, room));
        world.atlas[room].dirty = Some(dirty_rooms.marker(task)?);
    }
    world.dirty_rooms = Some(dirty_rooms);
    Ok(())
}

/// Rooms are saved at a cadence of their own, so their maintenance is not the loop's.
pub(crate) fn save_dirty_rooms(world: &mut World, budget: Budget) {
    if let Some(mut dirty_rooms) = world.dirty_rooms.take() {
        _ = dirty_rooms.run_some(world, budget);
        world.dirty_rooms = Some(dirty_rooms);
    }
}

pub(crate) fn save_room(world: &mut World, room: RoomId) {
    let objects = world.atlas[room]
        .objects
        .iter()
        .map(|&id| &world.objects[id]);
    let items = objects
        .filter(|object| object.planned.is_none())
        .map(|object| object.item);
    let mobs = world.atlas[room].mobs.iter();
    let record = RoomRecord {
        items: items.collect(),
        spirits: Vec::from_iter(mobs.filter_map(|mob| world.summoned.get(mob).copied())),
    };
    world
        .saver
        .push(Change::Room(world.atlas.address(room), record));
}

pub(crate) fn save_player(world: &mut World, who: CharacterId) -> PlayerRecord {
    let owner = world.owner(who);
    let (character, player) = (&world.characters[who], &world.players[&who]);
    let record = PlayerRecord {
        name: player.name.clone(),
        room: world.atlas.address(character.room),
        vitals: character.vitals,
        sheet: Sheet {
            held: player.held.map(|id| world.objects[id].item.serial),
            ..player.sheet.clone()
        },
        items: player
            .inventory
            .iter()
            .map(|&id| world.objects[id].item)
            .collect(),
        timers: world
            .scheduler
            .export_owner(owner)
            .expect("the owner is live, and affects serialize"),
    };
    world.saver.push(Change::Player(record.clone()));
    record
}

pub(crate) fn save_absent(world: &mut World, name: &Name) {
    world.saver.push(Change::Player(world.absent[name].clone()));
}

pub(crate) fn save_auction(world: &mut World) {
    let (pulses, rate) = (
        world.config.ticks(world.config.every.auction),
        world.config.pulse.pulse_rate(),
    );
    let step = Duration::from_secs(pulses.0) / rate.per_second();
    world
        .saver
        .push(Change::Auction(world.auction.clone(), step));
}

pub(crate) fn save_clock(world: &mut World) {
    world
        .saver
        .push(Change::Clock(world.calendar.save(world.scheduler.now())));
}

/// Three quarters of an hour. A scan takes up to an eighth, which leaves the rest for the disk, so a
/// crash loses less than an hour.
pub(crate) fn autosave_interval(world: &World) -> Ticks {
    Ticks(world.calendar.hour_length().0 * 3 / 4)
}

pub(crate) fn autosave(
    world: &mut World,
    context: &mut Context<World>,
    cursor: &mut Cursor<CharacterId>,
) -> Outcome {
    // Under overload, a slice may run only on every second pulse.
    let slices = (world.calendar.hour_length().0 as usize / 16).max(1);
    for who in cursor.slice(&world.players, world.players.len().div_ceil(slices).max(8)) {
        save_player(world, who);
    }
    if cursor.outcome() == Outcome::Done {
        context.request_snapshot(|world, _| {
            // Their own sweep may be set to come less often than this.
            save_dirty_rooms(world, Budget::unlimited());
            save_clock(world);
        });
    }
    cursor.outcome()
}

pub(crate) const FAILING: &str = "Saving is failing. The game will keep trying.";

pub(crate) fn write_while_idle(world: &mut World, context: &mut Context<World>) {
    save_scripts(world, context);
    let was_failing = world.saver.is_failing;
    let confirmed = world.saver.poll();
    for news in world.saver.news() {
        world.tell_immortals(news);
    }
    for who in confirmed {
        world.tell(who, "Saved.");
    }
    match (was_failing, world.saver.is_failing) {
        (false, true) => world.tell_everyone(FAILING),
        (true, false) => world.tell_everyone("Saving works again."),
        _ => {}
    }
}

/// However little time there is, every script gets its turn within half an hour.
fn save_scripts(world: &mut World, context: &Context<World>) {
    while save_some_scripts(world, SCRIPTS_AT_A_TIME) {
        if !context.has_time() {
            let pulses = (world.calendar.hour_length().0 as usize / 2).max(1);
            let share = world.scripts.stats().len().div_ceil(pulses);
            save_some_scripts(world, share.saturating_sub(SCRIPTS_AT_A_TIME));
            return;
        }
    }
}

/// Returns whether any had changed.
fn save_some_scripts(world: &mut World, most: usize) -> bool {
    let tables = world.scripts.collect_saved(most);
    let any = !tables.is_empty();
    tables
        .into_iter()
        .for_each(|(script, table)| world.saver.push(Change::Script(script, table)));
    any
}

/// For when the players have left and the pulses are over.
pub(crate) fn write_everything(world: &mut World) -> Result<()> {
    save_dirty_rooms(world, Budget::unlimited());
    save_some_scripts(world, usize::MAX);
    save_clock(world);
    let start = Instant::now();
    while let Err(error) = world.saver.write_and_wait() {
        if error.is::<Occupied>() || start.elapsed() >= TIME_FOR_LAST_SAVE {
            return Err(error);
        }
        std::thread::sleep(Duration::from_secs(1));
    }
    Ok(())
}
