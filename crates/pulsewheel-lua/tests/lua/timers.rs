use pulsewheel::Tick;

use crate::*;

#[test]
fn sleep_after_every_and_cancel_keep_their_ticks() {
    let mut world = World::running(
        "function go()
            local beat = every(2, function() say('beat') end)
            after(3, function() sleep(1) say('later') end)
            cancel(after(1, function() say('never') end))
            sleep(5)
            say(tostring(cancel(beat)) .. '-' .. tostring(cancel(beat)))
        end",
    );
    assert_eq!(
        (world.fire("go", None), world.fire("absent", None)),
        (Ok(true), Ok(false))
    );
    assert_eq!(world.ticks(20), "beat@2 beat@4 later@4 true-false@5");
    assert!(world.scheduler.is_empty());
}

#[test]
fn thirty_days_are_not_cut_short() {
    let world = World::running("sleep(30 * 24 * 3600 * 20)");
    assert_eq!(world.scheduler.next_deadline(), Some(Tick(51_840_000)));
}

#[test]
fn a_sleeper_is_one_timer_and_dies_with_its_owner() {
    let mut world =
        World::running("function go() sleep(1) say('first') sleep(1) say('second') end");
    let owners = [1, 2].map(|key| world.scheduler.add_owner(key));
    owners
        .iter()
        .for_each(|&owner| _ = world.fire("go", Some(owner)));
    assert_eq!(world.ticks(2), "first@1 first@1");
    assert_eq!(world.scheduler.remove_owner(owners[0]).unwrap().len(), 1);
    assert_eq!(world.scripts.stats()[0].timers, 1);
    assert_eq!(world.ticks(2), "second@2");
}

#[test]
fn a_call_that_removes_its_own_owner_never_wakes() {
    let mut world =
        World::running("function go() die() say('last words') sleep(1) say('ghost') end");
    let owner = world.scheduler.add_owner(1);
    let die = move |world: &mut World, (): ()| {
        world
            .scheduler
            .remove_owner(owner)
            .map(drop)
            .map_err(|e| e.to_string())
    };
    world.scripts.register("die", die).unwrap();
    assert_eq!(world.fire("go", Some(owner)), Ok(true));
    assert_eq!(world.ticks(3), "last words@0");
}

#[test]
fn an_error_ends_that_call_only_and_names_its_line() {
    let mut world = World::running(
        "local n = 0\nevery(1, function()\n n = n + 1\n assert(n ~= 2, 'two')\n say(n) end)",
    );
    assert_eq!(world.ticks(4), "1@1 3@3");
    let stats = &world.scripts.stats()[0];
    assert_eq!(
        (stats.calls, stats.errors, stats.last_error.as_deref()),
        (4, 1, Some("mob.lua:4: two"))
    );
}

#[test]
fn misuse_is_an_error_that_says_what_is_wrong() {
    for (call, why) in [
        ("sleep(-1)", "0 or more whole pulses expected, got -1"),
        ("sleep(0.5)", "whole pulses expected, got 0.5"),
        ("every(0, print)", "1 or more whole pulses"),
        ("after(1, 'soon')", "function expected"),
        ("cancel(7)", "timer expected"),
        ("say({})", "bad call of 'say'"),
        (
            "coroutine.wrap(function() sleep(1) end)()",
            "cannot sleep inside the script's own coroutine",
        ),
        (
            "table.sort({1, 2}, function() sleep(1) end)",
            "cannot sleep inside a function that a library calls",
        ),
        ("coroutine.yield()", "use sleep"),
    ] {
        let mut world = World::running(&format!("function go()\n{call}\nend"));
        assert_fails(world.fire("go", None), why);
        assert_fails(world.fire("go", None), "mob.lua:2:");
        assert!(world.scheduler.is_empty(), "{call}");
    }
}

#[test]
fn a_script_can_sleep_inside_pcall_and_drive_its_own_coroutines() {
    let mut world = World::running(
        "local count = coroutine.wrap(function() for n = 1, 9 do coroutine.yield(n) end end)
         say(select(2, pcall(function() say(count()) sleep(2) error(count(), 0) end)))",
    );
    assert_eq!(world.ticks(3), "1@0 2@2");
}

#[test]
fn a_host_function_may_fire_again_up_to_a_depth_and_may_panic() {
    let mut world =
        World::running("function go() say('in') again() end function bang() boom() end");
    let again =
        |world: &mut World, (): ()| world.fire("go", None).map_err(|error| error.to_string());
    world.scripts.register("again", again).unwrap();
    world
        .scripts
        .register("boom", |_, (): ()| -> Result<(), _> { panic!("a bug") })
        .unwrap();
    assert_fails(world.fire("bang", None), "the host panicked: a bug");
    assert_fails(world.fire("go", None), "4 nested calls");
    assert_eq!(world.ticks(0), "in@0 in@0 in@0 in@0");
}

#[test]
fn a_hundred_thousand_sleepers_fit_and_show_as_their_scripts_kind() {
    let mut world = World::running(
        "woken = 0 function go() sleep(9) woken = woken + 1 end function tell() say(woken) end",
    );
    (0..100_000).for_each(|_| assert_eq!(world.fire("go", None), Ok(true)));
    world.scheduler.start_analytics(Default::default()).unwrap();
    world.ticks(10);
    world.fire("tell", None).unwrap();
    assert_eq!(world.ticks(0), "100000@10");
    assert_eq!(
        world
            .scheduler
            .analytics()
            .unwrap()
            .kind("lua:mob")
            .unwrap()
            .count,
        100_000
    );
}

#[test]
fn the_host_can_ask_whose_call_is_running() {
    let mut world = World::running(
        "function go()
            local _ <close> = setmetatable({}, { __close = function() say(whose()) end })
            say(whose()) sleep(1) say(whose()) sleep(9)
        end",
    );
    let owner = world.scheduler.add_owner(1);
    let whose =
        move |world: &mut World, (): ()| Ok((world.scripts.caller() == Some(owner)).to_string());
    world.scripts.register("whose", whose).unwrap();
    world.fire("go", Some(owner)).unwrap();
    assert_eq!(world.ticks(2), "true@0 true@1");
    world.scheduler.remove_owner(owner).unwrap();
    world.fire("go", None).unwrap();
    assert_eq!(
        (world.ticks(0), world.scripts.caller()),
        ("true@2 false@2".into(), None)
    );
}
