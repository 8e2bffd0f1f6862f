//! A crash loses less than a game hour. After every pulse of an overloaded game, these read what a
//! crash would leave. They let the disk finish what it has been handed, and wait for nothing else.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use pulsewheel::Clock;
use pulsewheel::pulse::{Idle, Priority, Task};

use super::*;
use crate::world::Place;

const SHORT_HOUR: u64 = 32;
const PLAYERS: u8 = 32;
const SCRIPTS: usize = 150;

const REPEATS: &str = "for _ = 1, 1000 do every(1, function() end) end";
const BURST_AT_BOOT: &str = "for _ = 1, 1000 do after(0, function() end) end";
const FIVE_A_PULSE: &str = "pulse.scheduler = { event_budget = 5, catch_up_events = 0 }";

/// In the idle phase, a whole pulse goes by between any two readings. Otherwise it stands still, so
/// that no script reaches a limit of time.
#[derive(Clone, Default)]
struct NoIdleTime {
    time: ManualClock,
    is_idle: Arc<AtomicBool>,
}

impl Clock for NoIdleTime {
    fn now(&self) -> Duration {
        if self.is_idle.load(Relaxed) {
            self.time.advance(Duration::from_millis(250));
        }
        self.time.now()
    }
}

fn overloaded(config: &str, load: &str) -> Rig {
    let config = format!("calendar.hour = {SHORT_HOUR}\n{config}");
    let config = TomlFile::new("config", config).parse().unwrap();
    let atlas = Atlas::read(&TomlFile::new("world", SMALL)).unwrap();
    let (folder, clock) = (TempDir::new().unwrap(), NoIdleTime::default());
    let (database, (arrive, arrivals)) = (Database::open(folder.path()).unwrap(), mpsc::channel());
    let mut rig = Rig {
        game: server::assemble(config, atlas, &database, arrivals, clock.clone()).unwrap(),
        arrive,
        database,
        folder,
    };
    let world = rig.world();
    world.calendar.set(Tick(0), GameTime::default()).unwrap();
    crate::store::saving::save_clock(world);
    let (context, is_idle) = (rig.game.parts().1, clock.is_idle.clone());
    let last = Task::each_pulse("idle begins").priority(Priority::FINAL);
    let begun = context.add_task(last, move |_, _| is_idle.store(true, Relaxed));
    begun.unwrap();
    context.add_idle(Idle::new("idle ends"), move |_, _| {
        clock.is_idle.store(false, Relaxed)
    });
    rig.script("load", load);
    rig
}

/// The most pulses that players, a room, scripts' tables and the date were behind on the disk.
fn worst_losses(mut rig: Rig) -> [u64; 4] {
    let names = Vec::from_iter((0..SCRIPTS).map(|number| format!("diary{number}")));
    for name in &names {
        rig.script(name, "function note(pulse) saved.pulse = pulse end");
    }
    let _links = Vec::from_iter((0..PLAYERS).map(|number| {
        let name = String::from_iter([number / 26, number % 26].map(|it| char::from(b'a' + it)));
        let (name, (link, typed, shown)) = (name.parse().unwrap(), Link::new());
        rig.arrive.send(Arrival { name, link }).unwrap();
        (typed, shown)
    }));
    rig.run(1);
    let world = rig.world();
    let room = world.atlas.areas[0].first_room;
    let mut item = world.objects.values().next().unwrap().item;
    (item.serial, item.life) = (1_000, None);
    let object = world.bring_in(item, Place::Room(room));

    let disk = sql(&rig.folder);
    let mut tables = vec![Vec::new()];
    let mut worst = [0; 4];
    for pulse in 1..=5 * SHORT_HOUR / 2 {
        // The thousands give the pulse, whatever the hours count down.
        let world = rig.world();
        for player in world.players.values_mut() {
            player.sheet.blessed_for = 1_000 * pulse as u32 + 999;
        }
        world.objects[object].item.glows_for = 1_000 * pulse as u32 + 999;
        world.note_change(object);
        for name in &names {
            let scripts = world.scripts.clone();
            assert!(scripts.fire(world, name, "note", None, pulse).unwrap());
        }
        tables.push(table_of(pulse));
        rig.run(1);
        rig.world().saver.wait_for_batch().unwrap();

        // A row that is missing was last saved at the start.
        let oldest = |rows: usize, pulse: &str, table: &str| {
            let query = format!("SELECT iif(count(*) = {rows}, min({pulse}), 0) FROM {table}");
            u64::from(
                disk.query_row(&query, [], |row| row.get::<_, u32>(0))
                    .unwrap(),
            )
        };
        let diary = |name| {
            let query = "SELECT saved FROM scripts WHERE name = ?1";
            let saved = disk.query_row(query, [name], |row| row.get::<_, Vec<u8>>(0));
            let found = tables.iter().position(|it| Ok(it) == saved.as_ref());
            found.unwrap_or(0) as u64
        };
        let date = format!(
            "(saved ->> '$.v1.time.hour') * {SHORT_HOUR} + (saved ->> '$.v1.into_hour') - 1"
        );
        let saved_at = [
            oldest(
                PLAYERS.into(),
                "(sheet ->> 'blessed_for') / 1000",
                "players",
            ),
            oldest(1, "glow / 1000", "items"),
            names.iter().map(diary).min().unwrap(),
            oldest(1, &format!("max({date}, 0)"), "clock"),
        ];
        for (worst, saved_at) in worst.iter_mut().zip(saved_at) {
            *worst = (pulse - saved_at).max(*worst);
        }
    }
    assert!(rig.world().scheduler.len() > 300, "the backlog has gone");
    worst
}

/// The bytes of a diary's table.
fn table_of(pulse: u64) -> Vec<u8> {
    let mut scheduler = pulsewheel::Scheduler::<pulsewheel_lua::Wake>::new();
    let scripts = pulsewheel_lua::Scripts::new(Default::default()).unwrap();
    let source = format!("saved.pulse = {pulse}");
    scripts
        .load(&mut scheduler, "diary", source.as_bytes())
        .unwrap();
    scripts.collect_saved(1).remove(0).1
}

#[track_caller]
fn assert_loses_under_an_hour(config: &str, load: &str) {
    let worst = worst_losses(overloaded(config, load));
    // An eighth of the hour is left for the disk.
    assert!(
        worst.iter().all(|&pulses| pulses <= SHORT_HOUR * 7 / 8),
        "players, a room, scripts and the date were {worst:?} pulses behind"
    );
}

#[test]
fn behind_a_backlog_of_script_timers() {
    assert_loses_under_an_hour(FIVE_A_PULSE, REPEATS);
}

#[test]
fn behind_timers_that_were_due_before_the_first_pulse() {
    assert_loses_under_an_hour(FIVE_A_PULSE, BURST_AT_BOOT);
}

#[test]
fn when_a_slice_fills_a_pass_and_rooms_are_swept_seldom() {
    let config = "every.room_saving = '1h'
        pulse.scheduler = { event_budget = 1, catch_up_events = 0, urgent_share = 0 }";
    assert_loses_under_an_hour(config, REPEATS);
}
