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
            "a@ a@ a@ b@ b@".replace('@', &format!("@{tick}"))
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
        (1_000, false),
        (999, false),
        (999, false),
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
        .total_time(Duration::ZERO)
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
    assert_eq!(
        (world.clean_up(), world.ticks(1)),
        (0, "x@0 x@0 x@0".into())
    );
    assert_eq!(world.fire("go", None), Ok(true));
}
