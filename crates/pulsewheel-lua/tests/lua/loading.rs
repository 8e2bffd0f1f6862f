use pulsewheel::{Ticks, Timer};

use crate::*;

#[test]
fn three_reloads_leave_one_timer_that_calls_the_new_code() {
    let version = |name| format!("every(20, function() say('{name}') end)");
    let mut world = World::running(&version("a"));
    ["b", "c", "d"]
        .iter()
        .for_each(|name| world.load(&version(name)).unwrap());
    assert_eq!(world.scheduler.len(), 1);
    assert_eq!(world.ticks(101), "d@20 d@40 d@60 d@80 d@100");
}

#[test]
fn a_load_after_a_roll_back_starts_the_script_afresh() {
    let source =
        "every(2, function() say('beat') end) after(1, function() sleep(2) say('woke') end)";
    for reloads_meanwhile in [false, true] {
        let mut world = World::running(source);
        let savepoint = world.scheduler.savepoint().unwrap();
        let first_time = world.ticks(5);
        assert_eq!(first_time, "beat@2 woke@3 beat@4");
        if reloads_meanwhile {
            world.load(source).unwrap();
        }
        world.scheduler.roll_back(&savepoint).unwrap();
        world.load(source).unwrap();
        assert_eq!(world.ticks(5), first_time);
        assert_eq!(world.scheduler.len(), 1);
    }
}

#[test]
fn a_reload_drops_sleepers_that_others_own() {
    let mut world = World::running("function go() sleep(1) say('old') end");
    let owner = world.scheduler.add_owner(1);
    world.fire("go", Some(owner)).unwrap();
    world.load("").unwrap();
    assert_eq!(
        (world.ticks(3), world.fire("go", None)),
        (String::new(), Ok(false))
    );
}

#[test]
fn a_file_with_an_error_leaves_the_old_version_whole() {
    let mut world = World::running("saved.n = 1 every(1, function() say(saved.n) end)");
    for (bad, why) in [
        ("\n\nfunction (", "mob.lua:3:"),
        ("saved.n = 2 every(1, print)\nerror('no')", "mob.lua:2: no"),
        ("while true do end", "mob.lua:1: over the limit"),
        ("\x1bLuaT", "binary chunk"),
        (&" ".repeat(2 << 20), "over the limit of 1048576"),
    ] {
        assert_fails(world.load(bad), why);
    }
    assert_eq!(
        (world.ticks(3), world.scheduler.len()),
        ("1@1 1@2".into(), 1)
    );
}

#[test]
fn a_file_keeps_its_line_numbers_however_it_was_saved() {
    for start in ["\n", "\r\n", "\u{feff}\r\n", "#!/usr/bin/lua\n"] {
        assert_fails(
            World::running("").load(&format!("{start}error('here')")),
            "mob.lua:2: here",
        );
    }
}

#[test]
fn scripts_share_neither_globals_nor_libraries() {
    let mut world = World::running("function go() say(tostring(secret) .. ('x'):upper()) end");
    world
        .scripts
        .clone()
        .load(&mut world, "vandal", b"secret = 1 string.upper = nil")
        .unwrap();
    world.fire("go", None).unwrap();
    assert_eq!(world.ticks(0), "nilX@0");
}

#[test]
fn unloading_drops_timers_and_triggers() {
    let mut world = World::running("function go() end every(1, print)");
    let scripts = world.scripts.clone();
    assert_eq!(
        [
            scripts.unload(&mut world, "mob"),
            scripts.unload(&mut world, "mob")
        ],
        [true, false]
    );
    assert!(world.scheduler.is_empty() && !scripts.defines("mob", "go"));
}

#[test]
fn a_reload_leaves_the_hosts_timers_whatever_its_keys() {
    let mut world = World::running("every(9, print)");
    let (_, event) = world.scheduler.pending().next().unwrap();
    let event = event.clone();
    let mut keys = Vec::from_iter(world.scheduler.owners().map(|(_, key)| key));
    keys.extend(u64::MAX - 5_000..=u64::MAX);
    for &key in &keys {
        let timer = Timer::after(Ticks(9)).owner(world.scheduler.add_owner(key));
        world.scheduler.schedule(timer, event.clone()).unwrap();
    }
    for _ in 0..3 {
        world.load("every(9, print)").unwrap();
        assert_eq!(world.scheduler.len(), keys.len() + 1);
    }
}
