use std::cell::RefCell;
use std::fmt::{Debug, Write};
use std::sync::Once;

use pulsewheel::diagnostics::AnalyticsConfig;
use pulsewheel::{Config, Tick, Ticks};
use tracing::field::Field;
use tracing::subscriber::Interest;
use tracing::{Event, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::support::{Game, ms};

thread_local! {
    static LINES: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Global, as `tracing` caches interest across threads, but it listens only where a test asks.
struct Capture;

impl<S: Subscriber> Layer<S> for Capture {
    fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
        Interest::sometimes()
    }

    fn enabled(&self, _: &Metadata<'_>, _: Context<'_, S>) -> bool {
        LINES.with_borrow(Option::is_some)
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| match field.name() {
            "message" => write!(line, "{value:?}").unwrap(),
            name => write!(line, " {name}={value:?}").unwrap(),
        });
        LINES.with_borrow_mut(|lines| lines.as_mut().unwrap().push(line));
    }
}

fn logged(play: impl FnOnce()) -> Vec<String> {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let subscriber = tracing_subscriber::registry().with(Capture);
        tracing::subscriber::set_global_default(subscriber).unwrap();
    });
    LINES.set(Some(Vec::new()));
    play();
    LINES.take().unwrap()
}

#[test]
fn a_burst_logs_its_start_and_its_end() {
    let mut game = Game::limited(2);
    (0..7).for_each(|_| _ = game.arm(Tick(1), "think", 1));
    assert_eq!(
        logged(|| game.ticks(9)),
        [
            "budget exhausted tick=1 limit=\"events\" ran=2 deferred=5 elapsed=2ms suppressed=0",
            "debt started tick=1 debt=5 suppressed=0",
            "debt repaid tick=4 passes=3 peak=5",
        ]
    );
}

#[test]
fn an_hour_of_overload_logs_few_lines_that_count_the_rest() {
    let mut game = Game::limited(1);
    let lines = logged(|| {
        for _ in 0..14_400 {
            game.arm(Ticks(0), "think", 20);
            game.arm(Ticks(0), "think", 20);
            game.tick();
            game.clock.advance(ms(230));
        }
    });
    assert_eq!(lines.len(), 11 + 11 + 1, "{lines:#?}");
    let budget: Vec<_> = lines
        .iter()
        .filter(|line| line.starts_with("budget"))
        .collect();
    assert!(budget[1].contains("tick=40 ") && budget[1].ends_with("suppressed=39"));
    assert!(budget[2].contains("tick=120 ") && budget[2].ends_with("suppressed=79"));
}

#[test]
fn debt_that_comes_and_goes_is_logged_in_few_pairs() {
    let mut game = Game::limited(1);
    let mut lines = logged(|| {
        for _ in 0..30 {
            game.arm(Ticks(0), "think", 0);
            game.arm(Ticks(0), "think", 0);
            game.ticks(2);
            game.clock.advance(ms(500));
        }
    });
    lines.retain(|line| line.starts_with("debt"));
    assert_eq!(
        lines,
        [
            "debt started tick=0 debt=1 suppressed=0",
            "debt repaid tick=1 passes=1 peak=1",
            "debt started tick=40 debt=1 suppressed=19",
            "debt repaid tick=41 passes=1 peak=1",
        ]
    );
}

#[test]
fn slow_handlers_are_named_without_analytics_and_the_worst_outlasts_a_silence() {
    let mut game = Game::new(Config::default());
    for (tick, kind, cost) in [
        (0, "quick", 1),
        (0, "save", 13),
        (1, "mail", 14),
        (2, "path", 24),
        (3, "save", 13),
    ] {
        game.arm(Tick(tick), kind, cost);
    }
    let lines = logged(|| {
        game.ticks(4);
        game.clock.advance(ms(10_000));
        game.ticks(3);
    });
    assert_eq!(
        lines,
        [
            "slow handler tick=0 kind=\"save\" cost=13ms suppressed=0",
            "slow handler tick=2 kind=\"path\" cost=24ms suppressed=2",
        ]
    );
}

#[test]
fn slow_handlers_need_a_threshold_and_something_that_times_them() {
    let untimed = || Game::new(Config::default().time_budget(ms(0)));
    let analysed = || untimed().analysed(AnalyticsConfig::default());
    for (mut game, threshold, lines) in [
        (untimed(), Some(ms(1)), 0),
        (analysed(), Some(ms(1)), 1),
        (analysed(), Some(ms(50)), 0),
        (analysed(), None, 0),
    ] {
        game.s.set_slow_handler_threshold(threshold);
        game.arm(Tick(0), "save", 50);
        assert_eq!(logged(|| game.ticks(1)).len(), lines);
    }
}

#[test]
fn a_spell_of_debt_counts_the_passes_that_were_run_again() {
    let mut game = Game::limited(2);
    (0..7).for_each(|_| _ = game.arm(Tick(1), "think", 1));
    game.ticks(1);
    let savepoint = game.s.savepoint().unwrap();
    let lines = logged(|| {
        game.ticks(2);
        game.s.roll_back(&savepoint).unwrap();
        game.ticks(9);
    });
    assert_eq!(lines.last().unwrap(), "debt repaid tick=4 passes=5 peak=5");
}
