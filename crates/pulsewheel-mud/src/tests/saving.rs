use std::time::{Duration, Instant};

use super::*;

/// Runs pulses until `client` hears `part`, which depends on the saving thread. Returns all it heard.
#[track_caller]
pub(super) fn wait_for(rig: &mut Rig, client: &mut Client, part: &str) -> String {
    let (limit, mut heard) = (Instant::now() + Duration::from_secs(60), String::new());
    while !heard.contains(part) {
        assert!(Instant::now() < limit, "no {part:?} in:\n{heard}");
        std::thread::sleep(Duration::from_millis(5));
        rig.world().player(client.who).idle_hours = 0;
        rig.run(1);
        heard += &client.heard();
    }
    heard
}

#[test]
fn an_affect_keeps_its_remaining_time_through_a_quit_and_a_restart() {
    let mut rig = Rig::new(SMALL, "");
    let mut bob = rig.join("bob");
    rig.play(&mut bob, "cast haste");
    rig.until(&mut bob, "haste take hold");
    rig.run(99);
    rig.play(&mut bob, "quit");
    rig.run(HOUR);

    let mut rig = Rig::open(rig.close(), SMALL, "");
    let mut bob = rig.join("bob");
    assert_eq!(rig.until(&mut bob, "The haste wears off."), 140);
}

#[test]
fn players_rooms_the_clock_and_scripts_outlast_a_restart() {
    const COUNTER: &str = "function onArea(me) saved.hours = (saved.hours or 0) + 1 tell(me, 'hours ' .. saved.hours) end";
    let mut rig = Rig::new(SMALL, "");
    rig.script("player", COUNTER);
    let mut bob = rig.join("bob");
    rig.until(&mut bob, "Hours 2");
    rig.play(&mut bob, "get sword;hold sword;get flask;east;drop flask");
    let date = rig.world().calendar.time();

    let mut rig = Rig::open(rig.close(), SMALL, "");
    assert!(rig.world().calendar.time() >= date && rig.world().calendar.time().year == date.year);
    rig.script("player", COUNTER);
    let mut bob = rig.join("bob");
    let seen = rig.play(&mut bob, "look;inventory");
    [
        "in forest",
        "A flask of water is here.",
        "You are holding a humming sword.",
    ]
    .iter()
    .for_each(|part| assert_has(&seen, part));
    assert!(rig.until(&mut bob, "Hours 3") <= HOUR);
}

#[test]
fn a_spirit_and_an_items_affect_keep_their_hours_through_a_restart() {
    let mut rig = Rig::new(SMALL, "");
    let mut bob = rig.join("bob");
    rig.play(&mut bob, "get sword;hold sword;cast bless");
    rig.until(&mut bob, "begins to glow");
    rig.play(&mut bob, "cast summon");
    rig.until(&mut bob, "takes shape");
    rig.run(HOUR);
    let hours_left = |world: &mut World| {
        let glowing = world
            .ageing
            .iter()
            .map(|&id| world.objects[id].item.glows_for);
        Vec::from_iter(glowing.chain(world.summoned.values().copied()))
    };
    assert_eq!(hours_left(rig.world()), [1, 1]);

    let mut rig = Rig::open(rig.close(), SMALL, "");
    let mut bob = rig.join("bob");
    rig.run(HOUR);
    let heard = bob.heard();
    assert_has(&heard, "A humming sword stops glowing.");
    assert_has(&heard, "A pale spirit fades away.");

    let mut rig = Rig::open(rig.close(), SMALL, "");
    rig.join("bob");
    assert_eq!(hours_left(rig.world()), [0u32; 0]);
}

#[test]
fn items_in_a_room_that_the_world_has_lost_come_back_with_it() {
    let mut rig = Rig::new(SMALL, "");
    let mut bob = rig.join("bob");
    rig.play(&mut bob, "get flask;east;drop flask");

    let mut rig = Rig::open(
        rig.close(),
        "area = [{ name = 'town', rooms = 1, objects = 4 }]",
        "",
    );
    let mut bob = rig.join("bob");
    assert_has(&rig.play(&mut bob, "get sword;look"), "in town");

    let mut rig = Rig::open(rig.close(), SMALL, "");
    let mut bob = rig.join("bob");
    assert_has(&rig.play(&mut bob, "east"), "A flask of water is here.");
}

#[test]
fn a_write_that_fails_is_made_again_and_only_then_confirmed() {
    let mut rig = Rig::new(SMALL, "");
    let (mut bob, outside) = (rig.join("bob"), sql(&rig.folder));
    outside.execute_batch("CREATE TRIGGER full BEFORE INSERT ON players BEGIN SELECT RAISE(FAIL, 'disk full'); END").unwrap();
    rig.play(&mut bob, "get sword;save");
    for _ in 0..20 {
        std::thread::sleep(Duration::from_millis(5));
        rig.run(1);
    }
    assert!(!bob.heard().contains("Saved."));

    outside.execute_batch("DROP TRIGGER full").unwrap();
    wait_for(&mut rig, &mut bob, "Saved.");
    let holder = outside.query_row("SELECT holder FROM items", [], |row| {
        row.get::<_, String>(0)
    });
    assert_eq!(holder.unwrap(), "Bob");
}

#[test]
fn an_auction_goes_on_after_a_restart_and_pays_those_who_have_left() {
    let mut rig = Rig::new(SMALL, "");
    let (mut bob, mut ann, mut eve) = (rig.join("bob"), rig.join("ann"), rig.join("eve"));
    assert_has(
        &rig.play(&mut bob, "get sword;auction sword;bid 5"),
        "your own item",
    );
    rig.play(&mut eve, "bid 20");
    assert_has(
        &rig.play(&mut ann, "bid 20;bid 101;bid 30"),
        "Ann bids 30 gold",
    );
    let folder = rig.close();
    sql(&folder)
        .execute("UPDATE pulsewheel_deadlines SET due = 0, ready_at = 0", [])
        .unwrap();

    let mut rig = Rig::open(folder, SMALL, "every.auction = 1");
    let mut odin = rig.join("odin");
    wait_for(&mut rig, &mut odin, "going twice");
    wait_for(&mut rig, &mut odin, "sold to Ann for 30 gold");

    let rig = Rig::open(rig.close(), SMALL, "");
    let holdings = |name: &str| {
        let record = &rig.game.world().absent[&name.parse().unwrap()];
        (record.sheet.gold, record.items.len())
    };
    assert_eq!(
        ["bob", "ann", "eve"].map(holdings),
        [(130, 0), (70, 1), (100, 0)]
    );
    assert!(rig.game.world().auction.is_none());
}

#[test]
fn the_version_1_sample_opens_whole() {
    let folder = TempDir::new().unwrap();
    sql(&folder)
        .execute_batch(include_str!("game.v1.sql"))
        .unwrap();
    let mut rig = Rig::open(folder, SMALL, "");
    assert_eq!(rig.world().calendar.time().year, 2_000);
    rig.script(
        "player",
        "function onSpec(me) tell(me, 'visits ' .. saved.visits) end",
    );
    let mut bob = rig.join("bob");
    let seen = rig.play(&mut bob, "look;inventory;score;auction");
    for part in [
        "A flask of water is here.",
        "A pale spirit",
        "You carry a torch.",
        "Your haste ends in",
        "The best bid is 30 gold.",
    ] {
        assert_has(&seen, part);
    }
    rig.until(&mut bob, "Visits 7");
    rig.until(&mut bob, "A flask of water stops glowing.");

    let accounts = crate::store::Accounts::open(&rig.database, &[]).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap();
    let verify = |password: &str| {
        runtime
            .block_on(accounts.verify("bob".parse().unwrap(), password.into()))
            .unwrap()
    };
    assert_eq!(
        [verify("sample password"), verify("another")],
        [true, false]
    );
}

#[test]
fn a_folder_in_use_or_from_a_later_release_is_refused() {
    let rig = Rig::new(SMALL, "");
    let refusal = |folder: &TempDir| format!("{:#}", Database::open(folder.path()).err().unwrap());
    assert_has(&refusal(&rig.folder), "another server is using it");
    let folder = rig.close();
    sql(&folder)
        .execute_batch("PRAGMA user_version = 2")
        .unwrap();
    assert_has(&refusal(&folder), "later release, in version 2");
}

#[test]
fn a_confirmed_save_after_a_drop_has_the_item_in_its_room() {
    let mut rig = Rig::new(SMALL, "every.room_saving = '1000h'");
    let mut bob = rig.join("bob");
    rig.run(HOUR);
    rig.play(&mut bob, "get sword;drop sword;save");
    wait_for(&mut rig, &mut bob, "Saved.");
    let place =
        sql(&rig.folder).query_row("SELECT place FROM items", [], |row| row.get::<_, String>(0));
    assert_eq!(place.unwrap(), "room");
}

#[test]
fn a_room_that_changes_by_itself_is_saved_by_its_sweep() {
    let mut rig = Rig::new(SMALL, "");
    let mut odin = rig.join("odin");
    rig.play(&mut odin, "get sword;goto lake;east;drop sword");
    rig.until(&mut odin, "sinks out of sight");
    rig.run(20);
    rig.play(&mut odin, "save");
    wait_for(&mut rig, &mut odin, "Saved.");
    assert_eq!(
        sql(&rig.folder).query_row("SELECT count(*) FROM items", [], |row| row.get(0)),
        Ok(0)
    );
}

#[test]
fn autosave_keeps_its_beat_behind_a_backlog_and_ends_with_the_clock() {
    let tight = "[pulse.scheduler]\nevent_budget = 5\ncatch_up_events = 0";
    let mut rig = Rig::new(SMALL, tight);
    let bob = rig.join("bob");
    let world = rig.world();
    let timer = pulsewheel::Timer::after(pulsewheel::Ticks(1)).owner(world.owner(bob.who));
    for _ in 0..5_000 {
        let event = crate::world::Event::Regenerate;
        world.scheduler.schedule(timer, event).unwrap();
    }
    rig.run(2 * HOUR);
    assert!(rig.world().scheduler.len() > 2_000);
    let context = rig.game.context();
    assert_eq!(context.jobs().health("autosave").unwrap().completed, 2);
    let labels = context.profiler().report().labels;
    let snapshots = labels.iter().find(|it| it.name == "snapshot").unwrap();
    assert_eq!(snapshots.time.calls, 2);
}
