use std::time::Duration;

use pulsewheel::pulse::profiler::{Category, ProfilerConfig};

use crate::support::{Game, ms};

#[test]
fn statistics_agree_with_a_sorted_list() {
    for seed in 0..20 {
        let (mut dice, mut game) = (fastrand::Rng::with_seed(seed), Game::new());
        let mut draw = |_| {
            let scale = dice.u32(1..35);
            Duration::from_nanos(dice.u64(..1 << scale))
        };
        let mut lengths: Vec<_> = (0..1_001).map(&mut draw).collect();
        lengths
            .iter()
            .for_each(|&length| game.span("a", Category::Block, length));
        lengths.sort();
        let time = game.profiler.report().labels[0].time;
        assert_eq!(
            (time.calls, time.total, time.worst),
            (1_001, lengths.iter().sum(), lengths[1_000])
        );
        for (found, exact) in [
            (time.p50, lengths[500]),
            (time.p90, lengths[900]),
            (time.p99, lengths[990]),
        ] {
            let tolerance = (exact / 100).max(Duration::from_nanos(16));
            assert!(
                found.abs_diff(exact) <= tolerance,
                "seed {seed}: {found:?} for {exact:?}"
            );
        }
    }
}

#[test]
fn names_past_the_limit_are_pooled_by_category() {
    let mut game = Game::with(ProfilerConfig::default().max_labels(1));
    game.task("(other)", 9);
    (0..4).for_each(|n| game.task(&n.to_string(), 1));
    game.span("wait", Category::Idle, ms(500));
    let report = game.profiler.report();
    let rows: Vec<_> = report
        .labels
        .iter()
        .map(|row| (row.category, row.pooled, row.time.calls))
        .collect();
    assert_eq!(
        rows,
        [
            (Category::Task, false, 1),
            (Category::Task, true, 4),
            (Category::Idle, true, 1)
        ]
    );
    assert_eq!(report.totals.slow, 0);
}

#[test]
fn long_names_are_cut_and_stay_apart() {
    let mut game = Game::new();
    for end in ["a", "b", "a"] {
        game.task(&("ж".repeat(5_000) + end), 1);
    }
    let rows = game.profiler.report().labels;
    assert_eq!(
        rows.iter().map(|row| row.time.calls).collect::<Vec<_>>(),
        [2, 1]
    );
    assert!(rows.iter().all(|row| row.name.len() < 150));
}

#[test]
fn an_unknown_label_is_pooled() {
    let foreign = Game::new().profiler.label("elsewhere", Category::Job);
    let mut game = Game::new();
    game.profiler.enter(foreign, ms(0));
    game.profiler.exit(ms(1));
    assert!(game.profiler.report().labels[0].pooled);
}

#[test]
fn a_report_prints_as_a_table() {
    let mut game = Game::new();
    game.pulse(|game| game.task("com\nbat", 20));
    assert_eq!(
        game.profiler.report().to_string(),
        r#"pulses 1, overflows 0, slow blocks 0, panics 0
     calls     total       p50       p90       p99     worst panics  what
         1    20.0ms    20.0ms    20.0ms    20.0ms    20.0ms      0  whole pulses
         1    20.0ms    20.0ms    20.0ms    20.0ms    20.0ms      0  task "com\nbat"
         1   230.0ms   230.0ms   230.0ms   230.0ms   230.0ms      0  idle "sockets""#
    );
}

#[cfg(feature = "serde")]
#[test]
fn reports_and_timelines_survive_json() {
    let mut game = Game::new();
    game.pulse(|game| game.task("combat", 20));
    let data = (
        game.profiler.report(),
        game.profiler.recent().collect::<Vec<_>>(),
    );
    let json = serde_json::to_string(&data).unwrap();
    assert!(json.contains(r#""category":"task""#));
    assert_eq!(data, serde_json::from_str(&json).unwrap());
}

#[test]
fn nothing_is_allocated_once_every_label_has_run() {
    let mut game = Game::with(ProfilerConfig::default().watchdog(ms(60_000)));
    let long = "x".repeat(500);
    game.pulse(|game| game.task(&long, 300));
    let allocated = allocation_counter::measure(|| {
        for pulse in 0..700 {
            game.pulse(|game| (0..pulse).for_each(|_| game.task(&long, 1)));
        }
    });
    assert_eq!(allocated.count_total, 0);
}
