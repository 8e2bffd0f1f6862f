use std::collections::BTreeSet;

use pulsewheel::{Config, Scheduler, Tick, Ticks, Timer};

use crate::support::{Game, Work, ms};

#[test]
fn health_counts_timers_owners_and_room() {
    let mut game = Game::new(Config::default().max_pending(50));
    let mob = game.s.add_owner(1);
    game.arm(Timer::after(Ticks(5)).owner(mob), "think", 0);
    let gone = game.arm(Ticks(5), "door", 0);
    game.arm(Ticks(6), "door", 0);
    game.s.cancel(gone).unwrap();
    game.s.pause_owner(mob).unwrap();

    let health = game.s.health();
    assert_eq!((health.pending, health.paused, health.owners), (2, 1, 1));
    assert_eq!(
        (health.capacity.slots, health.capacity.max_pending),
        (3, 50)
    );
    assert_eq!((health.last_pass, health.last_check), (None, None));
}

#[test]
fn occupancy_counts_only_ticks_that_still_have_timers() {
    let mut game = Game::new(Config::default());
    let ids = [3, 3, 4, 1 << 30, 1 << 31].map(|tick| game.arm(Tick(tick), "door", 0));
    let in_use = |game: &Game| {
        (
            game.s.health().wheel.near_ticks,
            game.s.health().wheel.far_ticks,
        )
    };
    assert_eq!(in_use(&game), (2, 2));
    for index in [0, 2, 4] {
        game.s.cancel(ids[index]).unwrap();
    }
    assert_eq!(in_use(&game), (1, 1));
}

#[test]
fn debt_inside_a_pass_leaves_out_the_timers_of_that_tick() {
    let mut game = Game::limited(2);
    for tick in [0, 0, 0, 0, 1, 1] {
        game.arm(Tick(tick), "think", 2);
    }
    game.tick();
    let debt = game.s.health().debt;
    assert_eq!(
        (debt.count, debt.estimated_cost, debt.oldest_deadline),
        (2, Some(ms(4)), Some(Tick(0)))
    );

    let mut seen = Vec::new();
    game.s
        .run_tick(|s, _| seen.push((s.health().debt.count, s.health().debt.oldest_deadline)));
    assert_eq!(seen, [(1, Some(Tick(0))), (0, None)]);
    assert_eq!(game.s.health().debt.oldest_deadline, Some(Tick(1)));
}

#[test]
fn totals_add_up_passes_and_skipped_ticks() {
    let mut game = Game::limited(2);
    for cost in [1, 1, 30, 1, 1] {
        game.arm(Tick(0), "think", cost);
    }
    game.s.advance();
    game.ticks(2);
    let last = game.tick();
    game.s.skip_idle(Tick(100));

    let health = game.s.health();
    let totals = health.totals;
    assert_eq!(health.last_pass, Some(last));
    assert_eq!(
        (totals.passes, totals.skipped, totals.ran, totals.deferrals),
        (100, 96, 5, 10)
    );
    assert_eq!(
        (totals.elapsed, totals.worst_pass, totals.mean_pass()),
        (ms(34), ms(30), ms(34) / 4)
    );
    assert_eq!(
        (
            totals.stopped_by_host,
            totals.stopped_by_events,
            totals.stopped_by_time
        ),
        (1, 1, 1)
    );
}

#[test]
fn a_check_from_another_thread_is_remembered_with_its_tick() {
    let mut s = Scheduler::<Work>::new();
    s.advance();
    std::thread::scope(|scope| _ = scope.spawn(|| s.check_invariants().unwrap()));
    s.advance();
    let check = s.health().last_check.unwrap();
    assert_eq!((check.tick, check.problem), (Tick(1), None));
}

#[cfg(feature = "serde")]
#[test]
fn a_restored_scheduler_shows_its_debt() {
    let mut game = Game::limited(1);
    for tick in [0, 0, 0, 1, 2] {
        game.arm(Tick(tick), "think", 1);
    }
    game.ticks(2);
    let restored = Scheduler::<Work>::restore(&game.s.snapshot().unwrap(), Config::default());
    assert_eq!(restored.unwrap().health().debt, game.s.health().debt);
    assert_eq!(game.s.health().debt.count, 2);
}

#[test]
fn occupancy_is_exact_at_every_distance_straight_after_a_cancel() {
    let mut game = Game::new(Config::default());
    let mut ticks = Vec::from_iter((250..260).chain((1..40).map(|step| step << 30)));
    ticks.extend([255, 256, 1 << 30, 7 << 30]);
    let ids = Vec::from_iter(ticks.iter().map(|&tick| game.arm(Tick(tick), "door", 0)));
    for (index, id) in ids.into_iter().enumerate() {
        game.s.cancel(id).unwrap();
        let occupied = BTreeSet::from_iter(&ticks[index + 1..]);
        let wheel = game.s.health().wheel;
        assert_eq!(wheel.near_ticks + wheel.far_ticks, occupied.len() as u64);
    }
}

#[test]
fn the_ring_widens_only_for_a_large_population() {
    let growth = |timers: u64| {
        let mut game = Game::new(Config::default());
        (0..timers).for_each(|_| _ = game.arm(Tick(1), "door", 0));
        let before = game.s.health().wheel.ring_size;
        game.arm(Tick(4_096), "door", 0);
        game.s.health().wheel.ring_size - before
    };
    assert_eq!((growth(10), growth(10_000)), (0, 8_192 - 256));
}

#[test]
fn one_slow_handler_does_not_swing_the_estimate_of_debt() {
    let rates = [4, 20, 1_000].map(|hz| Config::for_rate(pulsewheel::Rate::new(hz).unwrap()));
    let configs = rates.into_iter().chain([Config::default()]);
    for (config, first_slow) in configs.flat_map(|it| [1, 10, 500, 2_999].map(|at| (it, at))) {
        let clock = pulsewheel::ManualClock::new();
        let mut s = pulsewheel::Scheduler::with_clock(config, clock.clone()).unwrap();
        let mut truth = 0;
        for number in 0..30_000 {
            let micros: u64 = if number % 3_000 == first_slow {
                40_000
            } else {
                50
            };
            truth += micros;
            s.schedule(Tick(0), micros).unwrap();
        }
        // Among the last few, one slow handler that is yet to come is most of the truth.
        while s.len() > 3_000 {
            s.run_tick(|_, fired| {
                clock.advance(std::time::Duration::from_micros(fired.event));
                truth -= fired.event;
            });
            let estimate = s.health().debt.estimated_cost.unwrap().as_micros() as f64;
            let ratio = estimate / truth as f64;
            assert!((0.5..=2.0).contains(&ratio), "{ratio} at {}", s.now());
        }
    }
}

#[test]
fn passes_of_one_event_each_teach_the_estimate_of_debt() {
    for (opening, quiet_ticks) in [(0, 5), (0, 13_000), (10, 13_000)] {
        let mut game = Game::new(Config::default());
        for tick in std::iter::repeat_n(0, opening).chain(0..quiet_ticks) {
            game.arm(Tick(tick), "think", 1);
        }
        game.ticks(quiet_ticks as _);
        game.arm(Tick(quiet_ticks), "save", 800);
        for _ in 0..10_000 {
            game.arm(Tick(quiet_ticks), "think", 1);
        }
        game.ticks(1);
        let estimate = game.s.health().debt.estimated_cost.unwrap();
        assert!((ms(9_999)..ms(10_001)).contains(&estimate), "{estimate:?}");
    }
}

#[test]
fn the_estimate_of_debt_soon_follows_a_backlog_of_other_work() {
    let mut game = Game::new(Config::default());
    for _ in 0..3_000 {
        game.arm(Tick(0), "think", 0);
    }
    game.ticks(50);
    for _ in 0..1_000 {
        game.arm(Tick(50), "find path", 10);
    }
    game.ticks(6);
    let debt = game.s.health().debt;
    assert!(debt.estimated_cost > Some(ms(5) * debt.count as u32));
}
