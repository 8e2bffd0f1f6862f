//! The limits that `Limits::for_rate` adds. At 10 a second, a script has 25 ms and all have 50.

use pulsewheel::Rate;

use crate::*;

fn recommended() -> Limits {
    Limits::for_rate(Rate::new(10).unwrap())
}

fn fire_as(world: &mut World, script: &str) -> Result<bool, Error> {
    world.scripts.clone().fire(world, script, "go", None, ())
}

fn suspended(world: &World) -> Vec<String> {
    let stats = world.scripts.stats().into_iter();
    stats.filter(|it| it.suspended).map(|it| it.name).collect()
}

#[test]
fn triggers_are_refused_once_their_scripts_time_or_that_of_all_is_spent() {
    let mut world = World::with_limits(recommended());
    for name in ["a", "b", "c"] {
        world
            .load_as(name, &format!("function go() work(10) say('{name}') end"))
            .unwrap();
    }
    for tick in 0..2 {
        for (name, limit) in [
            ("a", "25 ms in one tick"),
            ("b", "for all"),
            ("c", "for all"),
        ] {
            (0..5).for_each(|_| _ = fire_as(&mut world, name));
            assert_fails(fire_as(&mut world, name), limit);
        }
        assert_eq!(
            world.ticks(1),
            ["a@0 a@0 a@0 b@0 b@0 c@0", "a@1 a@1 a@1 b@1 b@1"][tick]
        );
    }
}

#[test]
fn a_call_is_stopped_by_its_share_but_not_by_one_stall() {
    let mut world = World::with_limits(recommended());
    world.load("function go() while true do work(1) end end function stall() work(500) say('lived') end").unwrap();
    assert_fails(world.fire("go", None), "mob.lua:1: over the limit of 25 ms");
    assert_eq!(world.scripts.stats()[0].worst, Duration::from_millis(26));
    for tick in 1..20 {
        world.ticks(1);
        assert_eq!(world.fire("stall", None), Ok(true));
        assert_fails(world.fire("stall", None), "in one tick");
        assert_eq!(world.ticks(0), format!("lived@{tick}"));
    }
}

#[test]
fn timers_past_the_share_wait_in_order_and_leave_room_for_triggers() {
    let mut world = World::with_limits(recommended());
    world.load("for n = 1, 5 do spawn(function() while true do work(10) say(n) sleep(1) end end) end function go() end").unwrap();
    for expected in ["1@0 2@0", "3@1 4@1", "5@2 1@2", "2@3 3@3", "4@4 5@4"] {
        while let Some(fired) = world.scheduler.next_due() {
            world
                .scripts
                .clone()
                .wake(&mut world, &fired.event)
                .unwrap();
        }
        assert_eq!(world.fire("go", None), Ok(true));
        world.scheduler.advance();
        assert_eq!(world.ticks(0), expected);
    }
    assert_eq!(world.scripts.take_errors(), []);
}

#[test]
fn no_number_of_busy_scripts_starves_a_quiet_one() {
    let mut world = World::with_limits(recommended());
    for name in ["a", "b", "c"] {
        world
            .load_as(
                name,
                "for n = 1, 20 do every(1, function() work(10) end) end",
            )
            .unwrap();
    }
    world
        .load("for n = 1, 50 do after(2, function() say('.') end) end")
        .unwrap();
    assert_eq!(world.ticks(4).split(' ').count(), 50);
    world.ticks(100);
    let calls = Vec::from_iter(world.scripts.stats()[..3].iter().map(|it| it.calls));
    assert!(
        calls.iter().all(|calls| (130..145).contains(calls)),
        "{calls:?}"
    );
}

#[test]
fn a_timer_that_waits_for_time_still_obeys_its_owner_and_cancel() {
    let mut world = World::with_limits(recommended());
    world
        .load(
            "after(0, function() work(20) end)
         function go(name) it = after(0, function() say(name) end) end
         function stop() say(tostring(cancel(it))) end",
        )
        .unwrap();
    let scripts = world.scripts.clone();
    let [_, dead, paused, _] =
        [(1, "free"), (2, "dead"), (3, "paused"), (4, "cancelled")].map(|(key, name)| {
            let owner = world.scheduler.add_owner(key);
            scripts
                .fire(&mut world, "mob", "go", Some(owner), name)
                .unwrap();
            owner
        });
    assert_eq!(world.ticks(1), "");
    world.scheduler.remove_owner(dead).unwrap();
    world.scheduler.pause_owner(paused).unwrap();
    world.fire("stop", None).unwrap();
    assert_eq!(world.ticks(3), "true@1 free@1");
    world.scheduler.resume_owner(paused).unwrap();
    assert_eq!(world.ticks(3), "paused@4");
    assert_eq!((world.scheduler.len(), scripts.stats()[0].timers), (0, 0));
}

#[test]
fn a_checkpoint_yields_before_the_time_is_spent() {
    let mut world = World::with_limits(recommended());
    world
        .load("spawn(function() for n = 1, 7 do work(5) say(n) checkpoint() end end)")
        .unwrap();
    assert_eq!(world.ticks(4), "1@0 2@0 3@0 4@1 5@1 6@1 7@2");
}

#[test]
fn a_script_that_keeps_hitting_limits_is_suspended_until_it_is_reloaded() {
    const SOURCE: &str = "function go() saved.tries = (saved.tries or 0) + 1 local line = 'x' while true do line = line .. line end end
        local _ <close> = setmetatable({}, { __close = function() say('closed') end })
        sleep(9999)";
    let mut world = World::with_limits(recommended().tick_instructions(u64::MAX));
    world.load(SOURCE).unwrap();
    for _ in 0..10 {
        assert_fails(
            world.fire("go", None),
            "4194304 bytes of memory at one stroke",
        );
    }
    assert!(matches!(world.fire("go", None), Err(Error::Suspended(_))));
    assert_eq!(
        (world.ticks(0), world.scheduler.len()),
        ("closed@0".into(), 0)
    );
    let told = world.scripts.take_errors();
    assert!(
        matches!(&told[..], [(_, Error::Limit(_)), (name, Error::Suspended(why))] if name == "mob" && why.contains("10 times")),
        "{told:?}"
    );
    assert_eq!(world.scripts.take_errors(), []);

    assert_fails(world.load("typo("), "mob.lua:1:");
    assert_eq!(suspended(&world), ["mob"]);
    world.load("say(saved.tries)").unwrap();
    assert_eq!((world.ticks(0), suspended(&world)), ("10@0".into(), vec![]));
}

#[test]
fn refused_triggers_are_one_strike_a_tick_and_strikes_are_forgotten() {
    let mut world = World::with_limits(recommended().strikes(3));
    world.load("function go() work(10) end").unwrap();
    for (ticks, is_suspended) in [
        (1, false),
        (100, false),
        (100, false),
        (99, false),
        (1, true),
    ] {
        (0..50).for_each(|_| _ = world.fire("go", None));
        assert_eq!(suspended(&world).len(), is_suspended.into());
        world.ticks(ticks);
    }
}

#[test]
fn when_all_memory_is_gone_the_script_that_holds_most_is_suspended() {
    let mut world = World::with_limits(recommended().total_memory(4 << 20).strikes(2));
    world
        .load_as(
            "hoarder",
            "hoard = {} for n = 1, 30 do hoard[n] = ('x'):rep(100000) end",
        )
        .unwrap();
    world
        .load("function go() say(#('x'):rep(1000000)) end")
        .unwrap();
    for _ in 0..2 {
        assert_fails(
            world.fire("go", None),
            "4194304 bytes of memory for all scripts",
        );
    }
    assert_eq!(
        (world.fire("go", None), suspended(&world)),
        (Ok(true), vec!["hoarder".into()])
    );
}

#[test]
fn a_script_that_holds_most_of_all_memory_can_be_reloaded() {
    let mut world = World::with_limits(recommended().total_memory(4 << 20));
    for _ in 0..3 {
        world
            .load("hoard = {} for n = 1, 30 do hoard[n] = ('x'):rep(100000) end")
            .unwrap();
    }
    assert_fails(
        world.load_as("other", "local s = ('x'):rep(1000000)"),
        "for all scripts",
    );
}

#[test]
fn the_default_has_none_of_these_limits_and_zero_turns_one_off() {
    let off = recommended()
        .tick_time(Duration::ZERO)
        .total_tick_time(Duration::ZERO)
        .allocation(0)
        .strikes(0);
    for limits in [Limits::default(), off] {
        let mut world = World::with_limits(limits.instructions(10_000));
        world.load("function go() work(900) end function spin() while true do end end local s = ('x'):rep(9999):rep(999)").unwrap();
        for _ in 0..20 {
            assert_fails(world.fire("spin", None), "10000 instructions");
            assert_eq!(world.fire("go", None), Ok(true));
        }
    }
}

#[test]
fn a_top_level_has_longer_than_a_share_and_uses_none() {
    let mut world = World::with_limits(recommended());
    world
        .load("for n = 1, 240 do work(1) end function go() end")
        .unwrap();
    assert_eq!(world.fire("go", None), Ok(true));
    assert_fails(world.load("while true do work(1) end"), "250 ms");
}

#[test]
fn clean_ups_that_keep_hitting_limits_are_given_up() {
    let mut world = World::with_limits(recommended().instructions(10_000).strikes(3));
    world.load("function go() local _ <close> = setmetatable({}, { __close = function() say('x') while true do end end }) sleep(9) end").unwrap();
    (0..50).for_each(|_| _ = world.fire("go", None));
    world.load("function go() end").unwrap();
    assert_eq!(world.ticks(1), "x@0 x@0 x@0");
    assert_fails(
        Err::<(), _>(world.scripts.take_errors().remove(1).1),
        "47 sleepers of an old version",
    );
    assert_eq!(world.fire("go", None), Ok(true));
}

#[test]
fn loops_that_are_never_late_do_not_starve_those_that_are() {
    let mut world = World::with_limits(recommended());
    for name in 0..8 {
        let source = "spawn(function() while true do work(6) checkpoint() end end)";
        world.load_as(&format!("heavy{name}"), source).unwrap();
    }
    world.load("every(4, function() say('.') end)").unwrap();
    assert_eq!(world.ticks(202).split(' ').count(), 50);
    let calls = Vec::from_iter(world.scripts.stats()[..8].iter().map(|it| it.calls));
    assert!(calls.iter().all(|&calls| calls > 50), "{calls:?}");
}

#[test]
fn triggers_that_take_all_the_time_shut_out_neither_timers_nor_a_light_script() {
    let mut world = World::with_limits(recommended());
    for name in ["a", "b", "c"] {
        world.load_as(name, "function go() work(18) end").unwrap();
    }
    world.load("function go() work(1) end").unwrap();
    world
        .load_as("timed", "every(1, function() work(5) say('.') end)")
        .unwrap();
    for _ in 0..20 {
        for name in ["a", "b", "c", "mob"] {
            assert_eq!(fire_as(&mut world, name), Ok(true));
        }
        world.run_tick(|world, fired| _ = world.scripts.clone().wake(world, &fired.event));
    }
    assert_eq!(world.log.len(), 19);
}

#[test]
fn fifty_runaway_scripts_do_not_hold_up_a_timer() {
    let mut world = World::with_limits(recommended());
    let names = Vec::from_iter((0..50).map(|number| format!("bad{number}")));
    for name in &names {
        world
            .load_as(name, "function go() while true do work(1) end end")
            .unwrap();
    }
    world.load("every(1, function() say('.') end)").unwrap();
    for _ in 0..20 {
        names.iter().for_each(|name| _ = fire_as(&mut world, name));
        world.run_tick(|world, fired| _ = world.scripts.clone().wake(world, &fired.event));
    }
    assert_eq!(world.log.len(), 19);
}

#[test]
fn a_script_is_not_blamed_for_the_time_of_one_that_it_sets_off() {
    let mut world = World::with_limits(recommended());
    let hit = |world: &mut World, (): ()| Ok(fire_as(world, "bad").is_ok());
    world.scripts.register("hit", hit).unwrap();
    world
        .load_as("bad", "function go() while true do work(1) end end")
        .unwrap();
    world
        .load("function go() hit() for n = 1, 20 do work(1) end end")
        .unwrap();
    for _ in 0..15 {
        assert_eq!(world.fire("go", None), Ok(true));
        world.ticks(1);
    }
    assert_eq!(suspended(&world), ["bad"]);
}

#[test]
fn a_script_that_multiplies_is_suspended_and_its_backlog_shows_meanwhile() {
    let mut world = World::with_limits(recommended().timers(100));
    world
        .load("function go() work(1) spawn(go) spawn(go) end go()")
        .unwrap();
    world.ticks(6);
    // Nineteen have run on each of the last two ticks, and each has made two more.
    let stats = &world.scripts.stats()[0];
    assert_eq!(stats.deferred, stats.timers - 38);
    world.ticks(20);
    assert_eq!(
        (suspended(&world), world.scheduler.len()),
        (vec!["mob".into()], 0)
    );
}

#[test]
fn the_time_is_looked_at_after_each_slow_operation_on_a_long_string() {
    /// A millisecond passes whenever it is read.
    struct Hasty(ManualClock);
    impl pulsewheel::Clock for Hasty {
        fn now(&self) -> Duration {
            self.0.advance(Duration::from_millis(1));
            self.0.now()
        }
    }
    for call in [
        "s:upper()",
        "s:lower()",
        "s:reverse()",
        "('%q'):format(s)",
        "utf8.len(s)",
    ] {
        let scripts = Scripts::with_clock(recommended(), Hasty(ManualClock::new())).unwrap();
        let mut world = World::with_scripts(scripts);
        let source = format!(
            "n, s = 0, ('x'):rep(9999) function go() while true do n = n + 1; {call} end end function tell() say(n) end"
        );
        world.load(&source).unwrap();
        assert_fails(world.fire("go", None), "25 ms");
        world.ticks(1);
        world.fire("tell", None).unwrap();
        let rounds: u32 = world.log[0].strip_suffix("@1").unwrap().parse().unwrap();
        assert!(rounds <= 26, "{call}: {rounds}");
    }
}
