//! Diagnostics go on counting when time goes back.

use pulsewheel::diagnostics::AnalyticsConfig;
use pulsewheel::{Config, Tick, Ticks};

use crate::support::Game;

#[test]
fn the_window_holds_the_latest_passes_whatever_their_ticks() {
    let mut game = Game::new(Config::default()).analysed(AnalyticsConfig::default().window(10));
    game.arm(Tick(1), "think", 1);
    let start = game.s.savepoint().unwrap();
    game.s.advance();
    game.tick();
    game.s.skip_idle(Tick(1_000));
    let end = game.s.savepoint().unwrap();
    for _ in 0..20 {
        game.s.roll_back(&end).unwrap();
        game.s.roll_back(&start).unwrap();
        game.ticks(2);
    }
    let analytics = game.analytics();
    assert_eq!((analytics.totals.passes, analytics.totals.ran), (10, 5));
    assert_eq!(game.s.health().totals.passes, 1_040);
}

#[test]
fn a_survey_begins_at_the_tick_that_was_rolled_back_to() {
    let mut game = Game::new(Config::default()).analysed(AnalyticsConfig::default());
    game.arm(Tick(1), "think", 1);
    game.arm(Tick(6), "undone", 1);
    game.arm(Ticks(500), "sunrise", 1);
    let savepoint = game.s.savepoint().unwrap();
    game.s.survey();
    game.ticks(5);
    game.s.survey().unwrap();
    game.ticks(3);
    game.s.roll_back(&savepoint).unwrap();
    assert!(game.s.survey().is_none());
    game.ticks(2);

    let survey = game.s.survey().unwrap();
    assert_eq!(survey.ticks, Tick(0)..Tick(2));
    assert_eq!(
        Vec::from_iter(survey.ran.iter().map(|it| it.due)),
        [Tick(1)]
    );
    assert_eq!(survey.census.unwrap().found.len(), 2);
}
