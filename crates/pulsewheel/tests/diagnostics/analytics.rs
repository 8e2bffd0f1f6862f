use std::panic::{AssertUnwindSafe, catch_unwind};

use pulsewheel::diagnostics::{AnalyticsConfig, Query};
use pulsewheel::{Config, ManualClock, Scheduler, Tick, Ticks};

use crate::support::{Game, ms};

fn window(passes: u32) -> AnalyticsConfig {
    AnalyticsConfig::default().window(passes)
}

fn names(game: &Game) -> Vec<String> {
    game.analytics()
        .kinds
        .into_iter()
        .map(|row| row.kind)
        .collect()
}

#[test]
fn costs_go_to_their_kinds_with_or_without_a_time_budget() {
    for config in [Config::default(), Config::unbounded()] {
        let mut game = Game::new(config).analysed(window(9));
        for (kind, cost) in [("think", 1), ("think", 3), ("save", 9), ("think", 2)] {
            game.arm(Tick(0), kind, cost);
        }
        game.tick();
        let report = game.analytics();
        let think = report.kind("think").unwrap();
        assert_eq!(names(&game), ["save", "think"]);
        assert_eq!((think.count, think.total, think.worst), (3, ms(6), ms(3)));
        assert_eq!((report.all.total, report.pending_peak), (ms(15), 4));
    }
}

#[test]
fn lateness_falls_into_its_buckets() {
    let mut game = Game::limited(1).analysed(AnalyticsConfig::default());
    (0..20).for_each(|_| _ = game.arm(Tick(0), "think", 0));
    game.ticks(20);
    let report = game.analytics();
    assert_eq!(
        report.all.lateness.buckets().map(|(_, count)| count),
        [1, 1, 2, 12, 4]
    );
    assert_eq!(report.totals.stopped_by_events, 19);
}

#[test]
fn the_default_window_holds_300_passes() {
    let mut game = Game::new(Config::default()).analysed(AnalyticsConfig::default());
    game.arm(Tick(0), "save", 9);
    game.ticks(300);
    assert_eq!(game.analytics().totals.worst_pass, ms(9));
    game.tick();
    let report = game.analytics();
    assert_eq!(
        (report.totals.passes, report.totals.worst_pass),
        (300, ms(0))
    );
    assert_eq!((report.kinds.len(), report.pending_peak), (0, 0));
}

#[test]
fn skipped_ticks_slide_the_window_but_leave_the_mean_alone() {
    let mut game = Game::new(Config::default()).analysed(window(10));
    game.arm(Tick(0), "save", 8);
    game.tick();
    game.s.skip_idle(Tick(10));
    let totals = game.analytics().totals;
    assert_eq!(
        (totals.passes, totals.skipped, totals.mean_pass()),
        (10, 9, ms(8))
    );
    game.s.skip_idle(Tick(1 << 50));
    let totals = game.analytics().totals;
    assert_eq!(
        (totals.passes, totals.skipped, names(&game).len()),
        (10, 10, 0)
    );
}

#[test]
fn surplus_kinds_count_as_other_until_a_place_is_free() {
    let mut game = Game::new(Config::default()).analysed(window(2).max_kinds(1));
    for (tick, kind, cost) in [(0, "other", 1), (0, "b", 2), (0, "c", 3), (3, "c", 1)] {
        game.arm(Tick(tick), kind, cost);
    }
    game.tick();
    let report = game.analytics();
    assert_eq!(report.kind("other").unwrap().total, ms(1));
    assert_eq!(report.other.unwrap().total, ms(5));
    game.ticks(3);
    assert_eq!(
        (names(&game), game.analytics().other),
        (vec!["c".to_owned()], None)
    );
}

#[test]
fn long_names_are_cut_but_stay_apart() {
    let mut game = Game::new(Config::default()).analysed(window(9));
    let long = ["1", "2"].map(|end| "語".repeat(50_000) + end);
    for (tick, kind) in [(0, &long[0]), (0, &long[1]), (0, &long[1]), (5, &long[1])] {
        game.arm(Tick(tick), kind, 1);
    }
    game.tick();
    assert_eq!(
        long.each_ref()
            .map(|kind| game.analytics().kind(kind).unwrap().count),
        [1, 2]
    );
    let shown = names(&game).remove(0);
    assert!(shown.len() < 150 && shown.starts_with("語語"));
    assert_eq!(game.list(Query::all().kind(&shown))[0].kind, shown);
    assert_eq!(game.list(Query::all().kind(&long[1])).len(), 1);
}

#[test]
fn analytics_started_by_a_handler_begin_with_the_next_pass() {
    let mut game = Game::new(Config::default());
    for tick in [0, 0, 1, 1, 2, 3, 3] {
        game.arm(Tick(tick), "think", 1);
    }
    assert_eq!(game.s.analytics(), None);
    // Off at first, then restarted while on.
    for _ in 0..2 {
        game.s.next_due().unwrap();
        game.s.start_analytics(window(9)).unwrap();
        game.tick();
        assert_eq!(
            (game.analytics().totals.passes, game.analytics().all.count),
            (0, 0)
        );
    }
    game.tick();
    assert_eq!(game.analytics().all.count, 1);
    assert_eq!(game.s.run_tick(|s, _| s.stop_analytics()).ran, 2);
    assert_eq!(game.s.analytics(), None);
}

#[test]
fn a_handler_is_charged_when_it_panics_or_the_host_closes_the_pass() {
    let mut game = Game::new(Config::unbounded()).analysed(window(9));
    for kind in ["panics", "cut", "left"] {
        game.arm(Tick(0), kind, 0);
    }
    catch_unwind(AssertUnwindSafe(|| {
        game.s.run_tick(|_, _| panic!("handler"))
    }))
    .unwrap_err();
    game.clock.advance(ms(3));
    game.s.next_due().unwrap();
    game.clock.advance(ms(4));
    game.s.advance();
    let report = game.analytics();
    assert_eq!(
        ["panics", "cut"].map(|kind| report.kind(kind).unwrap().total),
        [ms(3), ms(4)]
    );
}

#[test]
fn a_setting_out_of_range_is_named_and_changes_nothing() {
    let mut game = Game::new(Config::default()).analysed(window(9));
    game.tick();
    for (config, expected) in [
        (window(0), "window must be at least 1, not 0"),
        (window(1).max_kinds(5_000), "max_kinds must be at most"),
    ] {
        let error = game.s.start_analytics(config).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!(game.analytics().totals.passes, 1);
}

#[test]
fn a_warm_window_never_allocates_even_as_kinds_come_and_go() {
    struct Named<'a>(&'a str);
    impl pulsewheel::Event for Named<'_> {
        fn kind(&self) -> &str {
            self.0
        }
    }
    let kinds: Vec<String> = (0..9_000).map(|n| format!("kind {n}")).collect();
    let mut s = Scheduler::with_clock(Config::default(), ManualClock::new()).unwrap();
    s.start_analytics(window(20).max_kinds(64)).unwrap();
    let mut play = |range: std::ops::Range<usize>| {
        for pass in kinds[range].chunks(3) {
            for kind in pass {
                s.schedule(Ticks(0), Named(kind)).unwrap();
            }
            s.run_tick(|_, _| {});
        }
    };
    play(0..300);
    assert_eq!(
        allocation_counter::measure(|| play(300..9_000)).count_total,
        0
    );
    assert_eq!(s.analytics().unwrap().kinds.len(), 60);
}

#[test]
fn a_window_takes_room_only_for_the_kinds_and_passes_that_it_has_seen() {
    let mut s = Scheduler::with_clock(Config::default(), ManualClock::new()).unwrap();
    let every = pulsewheel::Every::rate(Ticks(1));
    for kind in ["think", "regenerate", "wander"] {
        s.repeat(Ticks(0), every, kind).unwrap();
    }
    (0..1_000).for_each(|_| _ = s.run_tick(|_, _| {}));
    let mut bytes_after = |passes| {
        s.stop_analytics();
        let memory = allocation_counter::measure(|| {
            s.start_analytics(AnalyticsConfig::default()).unwrap();
            (0..passes).for_each(|_| _ = s.run_tick(|_, _| {}));
        });
        memory.bytes_current
    };
    let bytes = [0, 1, 1_000].map(&mut bytes_after);
    let is_small = bytes[0] < 1_000 && bytes[1] < 5_000 && bytes[2] < 70_000;
    assert!(is_small, "{bytes:?}");
}

#[test]
fn the_last_pass_can_be_read_alone() {
    let mut game = Game::new(Config::default()).analysed(window(9));
    for (tick, kind, cost) in [(0, "save", 9), (0, "think", 1), (1, "think", 3)] {
        game.arm(Tick(tick), kind, cost);
    }
    game.ticks(2);
    let last = game.s.last_pass_analytics().unwrap();
    assert_eq!((last.totals.passes, last.kinds.len()), (1, 1));
    assert_eq!(last.kind("think").unwrap().total, ms(3));

    game.s.skip_idle(Tick(6));
    let last = game.s.last_pass_analytics().unwrap();
    assert_eq!((last.totals.passes, last.all.count), (1, 0));
}

#[test]
fn a_name_of_128_bytes_is_kept_whole() {
    let mut game = Game::new(Config::default()).analysed(window(9));
    let longest = "k".repeat(128);
    game.arm(Tick(0), &longest, 1);
    game.tick();
    assert_eq!(names(&game), [longest]);
}
