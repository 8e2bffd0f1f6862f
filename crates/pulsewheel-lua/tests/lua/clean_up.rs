use crate::*;

const GUARD: &str = "function guard(name, also)
    return setmetatable({}, { __close = function() say(name) if also then also() end end })
end
function spin() while true do end end ";

fn guarded(body: &str) -> (World, Owner) {
    let mut world = World::with_limits(Limits::default().instructions(50_000).memory(4 << 20));
    let go = "function go() local a <close> = guard('outer') local b <close> = guard('inner')";
    world
        .load(&format!("{GUARD} {go} {body} say('end') end"))
        .unwrap();
    let owner = world.scheduler.add_owner(1);
    (world, owner)
}

#[test]
fn a_sleeper_whose_owner_is_removed_never_wakes_and_its_guards_run_once() {
    for body in ["sleep(5)", "wait('x')", "wait('x', 5)", "pcall(sleep, 5)"] {
        let (mut world, owner) = guarded(body);
        world.fire("go", Some(owner)).unwrap();
        world.ticks(2);
        world.scheduler.remove_owner(owner).unwrap();
        world.clean_up();
        world.clean_up();
        assert_eq!(world.ticks(9), "inner@2 outer@2", "{body}");
    }
}

#[test]
fn guards_run_once_however_else_the_sleeper_is_ended() {
    let endings: [fn(&mut World); 5] = [
        |world| world.load("").unwrap(),
        |world| assert!(world.scripts.clone().unload(world, "mob")),
        |world| world.scheduler = Scheduler::new(),
        |world| drop(world.scheduler.next_due()),
        |world| {
            let pulled = world.scheduler.next_due().unwrap();
            world.scheduler.remove_owner(pulled.owner.unwrap()).unwrap();
            world.scripts.clone().wake(world, &pulled.event).unwrap();
            assert_eq!(world.log.len(), 2);
        },
    ];
    for (case, end) in endings.into_iter().enumerate() {
        let (mut world, owner) = guarded("sleep(0)");
        world.fire("go", Some(owner)).unwrap();
        end(&mut world);
        assert_eq!(world.fire("absent", None), Ok(false));
        assert_eq!(world.ticks(3), "inner@0 outer@0", "case {case}");
    }
}

#[test]
fn guards_run_once_when_the_call_fails() {
    for body in [
        "error('x')",
        "local nothing nothing.x = 1",
        "say({})",
        "spin()",
        "pcall(spin)",
        "while true do work(0) end",
        "string.rep('', 1 << 60)",
        "pcall(string.rep, '', 1 << 60)",
        "table.sort({ 2, 1 }, spin)",
        "coroutine.wrap(spin)()",
        "local s = 'x' while true do s = s .. s end",
        "pcall(function() local s = 'x' while true do s = s .. s end end)",
        "local function f() return 1 + f() end f()",
    ] {
        let (mut world, owner) = guarded(body);
        assert!(world.fire("go", Some(owner)).is_err(), "{body}");
        assert_eq!(world.ticks(3), "inner@0 outer@0", "{body}");
    }
}

#[test]
fn a_guard_that_fails_or_spins_or_sleeps_does_not_keep_the_others_from_running() {
    for (also, why) in [
        ("function() error('bad') end", "bad"),
        ("spin", "50000 instructions"),
        (
            "function() pcall(table.sort, { 2, 1 }, spin) end",
            "50000 instructions",
        ),
        ("function() sleep(1) end", "cannot sleep"),
    ] {
        let (mut world, owner) =
            guarded(&format!("local c <close> = guard('bad', {also}) sleep(5)"));
        world.fire("go", Some(owner)).unwrap();
        world.scheduler.remove_owner(owner).unwrap();
        world.clean_up();
        assert_eq!(world.ticks(9), "bad@0 inner@0 outer@0", "{also}");
        assert_fails(Err::<(), _>(world.scripts.take_errors().remove(0).1), why);
    }
}

#[test]
fn guards_that_make_more_guards_come_to_an_end() {
    let (mut world, _) =
        guarded("local function more() local _ <close> = guard('more', more) spin() end more()");
    assert_fails(world.fire("go", None), "instructions");
    world.clean_up();
    assert_eq!(world.ticks(3), ["more@0"; 4].join(" "));
}

#[test]
fn a_cancelled_sequence_is_cleaned_up_when_the_call_that_cancelled_it_is_over() {
    let mut world = World::running(&format!(
        "{GUARD} local it = spawn(function() local _ <close> = guard('closed') sleep(9) end)
         sleep(2) cancel(it) say('cancelled')"
    ));
    assert_eq!(world.ticks(20), "cancelled@2 closed@2");
}

#[test]
fn many_slow_clean_ups_are_spread_over_ticks_until_the_game_stops() {
    let mut world = World::with_limits(Limits::default().tick_time(Duration::from_millis(40)));
    world.load(&format!("{GUARD} function go() local _ <close> = guard('x', function() work(10) end) sleep(99) end")).unwrap();
    (0..100).for_each(|_| _ = world.fire("go", None));
    world.load("").unwrap();
    for tick in 0..2 {
        world.clean_up();
        assert_eq!(world.ticks(1), vec![format!("x@{tick}"); 3].join(" "));
    }
    world.scripts.clone().unload_all(&mut world);
    assert_eq!(world.log.len(), 94);
}

#[test]
fn what_an_old_versions_guards_do_to_saved_is_kept() {
    const SOURCE: &str = "saved.loads = (saved.loads or 0) + 1
        saved.quests = saved.quests or { open = 0 }
        local quests = saved.quests
        function tell() say(saved.loads .. '/' .. quests.open .. '/' .. tostring(saved.busy)) end
        function go()
            saved.busy, quests.open = true, quests.open + 1
            local _ <close> = setmetatable({}, { __close = function() saved.busy, quests.open = nil, quests.open - 1 end })
            sleep(99)
        end";
    let mut world = World::running(SOURCE);
    for unloads in [false, true] {
        (0..2).for_each(|_| _ = world.fire("go", None));
        if unloads {
            world.scripts.clone().unload(&mut world, "mob");
        }
        world.load(SOURCE).unwrap();
        world.fire("tell", None).unwrap();
    }
    assert_eq!(world.ticks(0), "2/0/nil@0 3/0/nil@0");
}

#[test]
fn a_key_that_the_new_version_has_changed_is_not_overwritten() {
    let mut world = World::running(&format!(
        "{GUARD} saved.gold, saved.bag, saved.box = 1, {{ 1 }}, {{ 1 }}
         local _ <close> = guard('x', function() saved.gold, saved.bag, saved.box = 2, nil, nil end)
         sleep(9)"
    ));
    world.load("saved.gold, saved.bag[2] = 1000, 2 sleep(1) say(saved.gold .. #saved.bag .. tostring(saved.box))").unwrap();
    assert_eq!(world.ticks(2), "x@0 10002nil@1");
}

#[test]
fn a_guard_in_a_coroutine_that_a_limit_stops_is_closed() {
    let (mut world, _) =
        guarded("coroutine.wrap(function() local _ <close> = guard('own') spin() end)()");
    assert_fails(world.fire("go", None), "instructions");
    assert_eq!(world.ticks(1), "own@0 inner@0 outer@0");
}

#[test]
fn a_script_that_is_unloaded_in_its_own_call_keeps_what_its_guard_saves() {
    let (mut world, _) = guarded(
        "saved.open = true local _ <close> = guard('x', function() saved.open = nil end) leave()",
    );
    let leave = |world: &mut World, (): ()| Ok(world.scripts.clone().unload(world, "mob"));
    world.scripts.register("leave", leave).unwrap();
    world.fire("go", None).unwrap();
    world.load("assert(not saved.open)").unwrap();
}
