use std::time::Duration;

use pulsewheel::pulse::profiler::{Category, ProfilerConfig};

use crate::capture::logged;
use crate::support::{Game, ms};

fn overflows_only() -> Game {
    Game::with(
        ProfilerConfig::default()
            .slow_block(ms(0))
            .slow_sweeps(ms(0))
            .totals_every(0),
    )
}

/// How many occurrences these lines stand for.
fn occurrences(lines: &[String]) -> u64 {
    let suppressed = |line: &String| {
        line.rsplit_once("suppressed=")
            .unwrap()
            .1
            .parse::<u64>()
            .unwrap()
    };
    lines.iter().map(|line| 1 + suppressed(line)).sum()
}

#[test]
fn an_overflow_names_its_excess_and_what_took_the_time() {
    let mut game = overflows_only();
    let lines = logged(|| {
        game.pulse(|game| game.task("exactly the period", 250));
        game.pulse(|game| {
            (0..120).for_each(|_| game.task("think", 1));
            game.around("sweeps", Category::Sweeps, |game| {
                game.span("mobiles", Category::Sweep, ms(170))
            });
            game.now += ms(10);
        });
    });
    let causes = "sweep \"mobiles\" 170.0ms, task \"think\" 120.0ms, elsewhere 10.0ms";
    assert_eq!(
        lines,
        [format!(
            "pulse overflow 50 ms tick=1 work=300ms causes={causes} suppressed=0"
        )]
    );
}

#[test]
fn the_least_overflow_is_one_millisecond() {
    let length = ms(250) + Duration::from_nanos(1);
    let lines = logged(|| overflows_only().pulse(|game| game.span("a", Category::Task, length)));
    assert!(lines[0].starts_with("pulse overflow 1 ms"), "{lines:?}");
}

#[test]
fn blocks_and_sweeps_have_their_thresholds_and_idle_work_has_none() {
    let mut game = Game::new();
    let lines = logged(|| {
        for extra in [0, 1] {
            game.pulse(|game| game.task("save", 100 + extra));
            game.pulse(|game| game.span("sweeps", Category::Sweeps, ms(200 + extra)));
        }
        game.span("sockets", Category::Idle, ms(5_000));
    });
    assert_eq!(
        lines,
        [
            "slow block tick=2 category=task name=\"save\" took=101ms suppressed=0",
            "slow block tick=3 category=sweeps name=\"sweeps\" took=201ms suppressed=0",
        ]
    );
    assert_eq!(game.profiler.totals().slow, 2);
}

#[test]
fn lasting_overload_logs_few_lines_that_count_all_and_show_the_spike() {
    let mut game = overflows_only();
    let lines = logged(|| {
        for pulse in 0..12_000 {
            game.pulse(|game| game.task("think", if pulse == 7_001 { 900 } else { 300 }));
        }
        (0..41).for_each(|_| game.pulse(|_| {}));
    });
    assert!(lines.len() < 20, "{lines:#?}");
    assert_eq!(occurrences(&lines), 12_000);
    assert!(
        lines
            .iter()
            .any(|line| line.starts_with("pulse overflow 650 ms tick=7001"))
    );

    let lone = logged(|| game.pulse(|game| game.task("think", 260)));
    assert!(lone[0].starts_with("pulse overflow 10 ms"), "{lone:?}");
}

#[test]
fn overflows_that_were_held_back_are_logged_at_the_end() {
    let lines = logged(|| {
        let mut game = overflows_only();
        (0..9).for_each(|_| game.pulse(|game| game.task("think", 300)));
    });
    assert_eq!((lines.len(), occurrences(&lines)), (6, 9));
}

#[test]
fn a_task_that_always_panics_neither_floods_nor_hides_another() {
    let mut game = overflows_only();
    let [always, once] = ["always", "on\nce"].map(|name| game.profiler.label(name, Category::Task));
    let lines = logged(|| {
        (0..14_400).for_each(|_| game.pulse(|game| game.profiler.panicked(always, "no")));
        game.pulse(|game| game.profiler.panicked(once, "\x1b[2J"));
    });
    assert!(lines.len() < 20, "{lines:#?}");
    let last = r#"panicked tick=14400 category=task name="on\nce" cause="\u{1b}[2J" suppressed=0"#;
    assert_eq!(lines.last().unwrap(), last);
    assert_eq!(game.profiler.totals().panics, 14_401);
    assert_eq!(
        game.profiler
            .report()
            .label("always", Category::Task)
            .unwrap()
            .panics,
        14_400
    );
}

#[test]
fn totals_come_every_2400_pulses_for_the_labels_that_ran() {
    let mut game = Game::new();
    game.task("boot", 2);
    let mut play = |pulses| logged(|| (0..pulses).for_each(|_| game.pulse(|_| {})));
    assert_eq!(play(2_399), [""; 0]);
    let first = play(1);
    assert!(
        first[0].starts_with("pulse totals pulses=2400 overflows=0"),
        "{first:?}"
    );
    assert!(
        first[1].starts_with("block totals category=task name=\"boot\" calls=1"),
        "{first:?}"
    );
    assert_eq!((first.len(), play(2_400).len()), (3, 2));
}
