use pulsewheel::Ticks;

use crate::*;

#[test]
fn a_spawned_loop_that_is_cancelled_in_its_sleep_runs_no_more() {
    let mut world = World::running(
        "local patrol = spawn(function() while true do say('step') sleep(2) say('turn') end end)
         say('spawned')
         sleep(3)
         say(tostring(cancel(patrol)) .. '-' .. tostring(cancel(patrol)))",
    );
    assert_eq!(
        world.ticks(9),
        "spawned@0 step@0 turn@2 step@2 true-false@3"
    );
    assert!(world.scheduler.is_empty());
}

#[test]
fn a_sequence_can_be_cancelled_at_any_point_of_its_life() {
    for (source, expected) in [
        (
            "say(tostring(cancel(spawn(function() say('ran') end))))",
            "true@0",
        ),
        (
            "local it = spawn(function() end) sleep(1) say(tostring(cancel(it)))",
            "false@1",
        ),
        (
            "local it = spawn(error) sleep(1) say(tostring(cancel(it)))",
            "false@1",
        ),
        (
            "it = spawn(function() cancel(it) say('last') sleep(1) say('never') end)",
            "last@0",
        ),
        (
            "it = spawn(function() cancel(it) checkpoint() say('never') end)",
            "",
        ),
        (
            "it = spawn(function() wait('x') say('never') end) sleep(1) signal('x') cancel(it)",
            "",
        ),
    ] {
        let mut world = World::running(source);
        assert_eq!(world.ticks(5), expected, "{source}");
        assert_eq!(
            (world.scheduler.len(), world.scripts.stats()[0].timers),
            (0, 0)
        );
    }
}

#[test]
fn a_cancelled_sequence_does_not_run_though_the_host_has_already_pulled_it() {
    let mut world =
        World::running("it = spawn(function() say('never') end) function stop() cancel(it) end");
    let pulled = world.scheduler.next_due().unwrap();
    world.fire("stop", None).unwrap();
    world
        .scripts
        .clone()
        .wake(&mut world, &pulled.event)
        .unwrap();
    assert_eq!(world.ticks(1), "");
}

#[test]
fn a_signal_reaches_every_waiter_in_every_script_in_order_with_its_own_copy() {
    const WAITER: &str =
        "function go() local it = wait('alarm') say(NAME .. it.gate) it.gate = '!' end";
    let mut world = World::running(&format!("NAME = 'mob' {WAITER}"));
    world
        .load_as("quest", &format!("NAME = 'quest' {WAITER} spawn(go)"))
        .unwrap();
    world.fire("go", None).unwrap();
    world.ticks(2);
    world.fire("go", None).unwrap();
    assert_eq!(world.scheduler.next_deadline(), None);
    world
        .load_as(
            "bell",
            "say(signal('alarm', { gate = 1 })) say(signal('alarm'))",
        )
        .unwrap();
    assert_eq!(world.ticks(2), "3@2 0@2 mob1@2 quest1@2 mob1@2");
}

#[test]
fn the_host_signals_and_a_timeout_gives_nil() {
    let mut world = World::running("while true do say(tostring(wait('door', 3))) end");
    let scripts = world.scripts.clone();
    assert_eq!(world.ticks(5), "nil@3");
    assert_eq!(scripts.signal(&mut world, "door", "open"), Ok(1));
    assert_eq!(scripts.signal(&mut world, "door", "lost"), Ok(0));
    assert_eq!(world.ticks(3), "open@5");
    // On the tick of its timeout.
    scripts.signal(&mut world, "door", false).unwrap();
    assert_eq!(world.ticks(1), "false@8");
    scripts.signal(&mut world, "door", None::<i32>).unwrap();
    assert_eq!(world.ticks(1), "true@9");
    assert_fails(scripts.signal(&mut world, "", 1), "1 to 255 bytes");
    assert_fails(
        scripts.signal(&mut world, "door", "x".repeat(70_000)),
        "over the limit of 65536",
    );
}

#[test]
fn a_waiter_follows_its_owner() {
    let mut world = World::running("function go() say(wait('x')) end");
    let (scripts, [paused, dead]) = (
        world.scripts.clone(),
        [1, 2].map(|key| world.scheduler.add_owner(key)),
    );
    world.fire("go", Some(paused)).unwrap();
    world.fire("go", Some(dead)).unwrap();
    world.scheduler.pause_owner(paused).unwrap();
    let _kept = world.scheduler.remove_owner(dead).unwrap();
    assert_eq!(scripts.signal(&mut world, "x", "now"), Ok(1));
    assert_eq!(world.ticks(3), "");
    world.scheduler.resume_owner(paused).unwrap();
    assert_eq!(world.ticks(2), "now@3");
}

#[test]
fn a_long_loop_with_checkpoints_finishes_over_several_ticks() {
    let mut world = World::with_limits(Limits::default().instructions(50_000));
    world.load("local sum = 0 checkpoint() say('at once') for n = 1, 10000 do sum = sum + n checkpoint() end say(sum)").unwrap();
    let log = world.ticks(100);
    let tick = log.strip_prefix("at once@0 50005000@").expect(&log);
    assert!((5..30).contains(&tick.parse().unwrap()), "{log}");
    assert_eq!(world.scripts.stats()[0].errors, 0);
}

#[test]
fn a_repeat_overlaps_its_own_calls_unless_it_is_told_not_to() {
    let source =
        |options| format!("every(2, function() say('in') sleep(3) say('out') end{options})");
    assert_eq!(
        World::running(&source("")).ticks(8),
        "in@2 in@4 out@5 in@6 out@7"
    );
    let mut world = World::running(&source(", { overlap = false }"));
    assert_eq!(world.ticks(11), "in@2 out@5 in@6 out@9 in@10");
    let mut world =
        World::running("every(1, function() say('in') error('x') end, { overlap = false })");
    assert_eq!(world.ticks(3), "in@1 in@2");
}

#[test]
fn a_function_of_the_hosts_or_the_scripts_wins_over_a_new_one_of_ours() {
    for name in ["spawn", "wait", "signal", "checkpoint"] {
        let mut world = World::running(&format!("function go() say({name}()) sleep(1) end"));
        world
            .scripts
            .register(name, |_, (): ()| Ok("host"))
            .unwrap();
        world.fire("go", None).unwrap();
        world
            .load(&format!(
                "say({name}()) function {name}() return 'own' end say({name}())"
            ))
            .unwrap();
        assert_eq!(world.ticks(0), "host@0 host@0 own@0");
    }
}

#[test]
fn a_handle_never_reaches_a_timer_of_a_scheduler_that_took_its_ones_place() {
    let tagged = || Scheduler::with_config(Config::default().tag(7)).unwrap();
    let mut world = World::running(
        "function go() it = after(5, print) wait('x') end function stop() cancel(it) signal('x') end",
    );
    world.scheduler = tagged();
    world.fire("go", None).unwrap();
    let old = std::mem::replace(&mut world.scheduler, tagged());
    // These get the same ids.
    let (_, event) = old.pending().next().unwrap();
    let ids = [(); 2].map(|()| world.scheduler.schedule(Ticks(9), event.clone()).unwrap());
    world.fire("stop", None).unwrap();
    assert_eq!(
        ids.map(|id| world.scheduler.remaining(id)),
        [Some(Ticks(9)); 2]
    );
}

#[test]
fn a_script_that_assigns_to_one_of_the_new_names_never_sees_ours() {
    for name in ["spawn", "wait", "signal", "checkpoint"] {
        let mut world = World::running(&format!(
            "function go() {name} = ({name} or 0) + 1 say({name}) end"
        ));
        world.fire("go", None).unwrap();
        let source =
            format!("local t = {{ {name} = 1 }} t.{name} = '{name} = 2' say(type({name}))");
        world.load(&source).unwrap();
        assert_eq!(world.ticks(0), "1@0 function@0");
    }
}
