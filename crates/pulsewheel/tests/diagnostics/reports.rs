//! The reports as text and as JSON.

use pulsewheel::diagnostics::{AnalyticsConfig, Health, Query};
use pulsewheel::jobs::{Job, JobRun, Jobs, Outcome};
use pulsewheel::{Every, Scheduler, Tick, Ticks};

use crate::support::Game;

fn busy(kind: &str) -> Game {
    let mut game = Game::limited(2).analysed(AnalyticsConfig::default().max_kinds(1));
    for kind in [kind, "think", kind, kind] {
        game.arm(Tick(0), kind, 2);
    }
    game.tick();
    game.s.check_invariants().unwrap();
    game
}

fn health_with_job(key: &str) -> Health {
    let (mut s, mut jobs) = (Scheduler::<JobRun>::new(), Jobs::new());
    let job = Job::new(key, Every::rate(Ticks(4)));
    jobs.register(&mut s, job, |_| Outcome::Done).unwrap();
    s.health().with_jobs(jobs.list())
}

#[test]
fn health_reads_as_a_few_labelled_lines() {
    let expected = "\
tick       1
timers     2 pending, 0 paused
owners     0
capacity   4 slots, limit 67108864
debt       2 overdue, the oldest from tick 0, about 4.0ms of work
wheel      0 of 512 near ticks in use, 0 far
last pass  tick 0: 2 ran in 4.0ms, 2 deferred, stopped by the event budget
passes     1 (0 skipped), mean 4.0ms, worst 4.0ms
events     2 ran, 2 deferrals
cut short  1 by the event budget, 0 by the time budget, 0 by the host
invariants held at tick 1";
    assert_eq!(busy("cast").s.health().to_string(), expected);
}

#[test]
fn a_kind_cannot_pass_for_the_row_of_the_others() {
    let expected = r#"
    calls    total     mean    worst    late 0    late 1  late 2-3 late 4-15  late 16+  kind
        1    2.0ms    2.0ms    2.0ms         1         0         0         0         0  "(other)"
        1    2.0ms    2.0ms    2.0ms         1         0         0         0         0  (other)
        2    4.0ms    2.0ms    2.0ms         2         0         0         0         0  (all)"#;
    let text = busy("(other)").analytics().to_string();
    assert!(text.ends_with(expected), "{text}");
}

#[test]
fn names_cannot_break_lines_or_steer_a_terminal() {
    let texts = |name| {
        let game = busy(name);
        [
            game.analytics().to_string(),
            game.analytics().kinds[0].to_string(),
            game.s.inspect(&Query::all()).to_string(),
            health_with_job(name).to_string(),
        ]
    };
    for (odd, plain) in texts("boss\x1b[2J\r\n\u{9b}\u{202e}\u{2028}")
        .iter()
        .zip(texts("boss"))
    {
        assert_eq!(odd.lines().count(), plain.lines().count());
        assert!(
            odd.contains(r"boss\u{1b}[2J\r\n\u{9b}\u{202e}\u{2028}"),
            "{odd}"
        );
    }
}

#[cfg(feature = "serde")]
#[test]
fn reports_and_cursors_survive_json() {
    fn copy<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
        serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
    }
    let game = busy("cast");
    for health in [game.s.health(), health_with_job("save")] {
        assert_eq!(copy(&health), health);
    }
    assert_eq!(copy(&game.analytics()), game.analytics());
    let first = game.s.inspect(&Query::all().page_size(1));
    assert_eq!(copy(&first), first);
    let second = game.s.inspect(&copy(&first.next.unwrap()));
    assert_eq!(
        [first.timers, second.timers].concat(),
        game.list(Query::all())
    );
}
