//! The surveys from which the console describes a game's load.

use pulsewheel::diagnostics::AnalyticsConfig;
use pulsewheel::diagnostics::survey::Pattern;
use pulsewheel::{Config, Every, Tick, Ticks, TimeScale, Timer};

use crate::support::{Game, Work};

fn surveyed(game: Game) -> Game {
    let mut game = game.analysed(AnalyticsConfig::default());
    assert!(game.s.survey().is_none());
    game
}

#[test]
fn runs_are_counted_by_deadline_over_all_passes_since_the_last_survey() {
    let mut game = surveyed(Game::limited(2));
    (0..5).for_each(|_| _ = game.arm(Tick(0), "wake", 3));
    game.ticks(2);

    let survey = game.s.survey().unwrap();
    assert_eq!(survey.ticks, Tick(0)..Tick(2));
    let ran = survey.ran.iter();
    let ran = ran.map(|it| (it.due.0, it.late.0, it.runs.count, it.runs.time));
    assert_eq!(
        Vec::from_iter(ran),
        [(0, 0, 2, 6_000_000), (0, 1, 2, 6_000_000)]
    );
    let backlog = survey.backlog.unwrap();
    assert_eq!(
        (backlog.count, backlog.since, backlog.sample.len()),
        (1, Tick(0), 1)
    );
    assert!(game.s.survey().is_none());
}

#[test]
fn an_interval_is_in_the_schedulers_ticks() {
    let mut game = surveyed(Game::new(Config::default()));
    let hasted = game.s.add_owner(1);
    game.s
        .set_time_scale(hasted, TimeScale::percent(200))
        .unwrap();
    let (timer, every) = (Timer::after(Ticks(0)).owner(hasted), Every::delay(Ticks(9)));
    game.s
        .repeat(timer, every, Work("swing".into(), 0))
        .unwrap();
    game.tick();

    let cohort = &game.s.survey().unwrap().ran[0];
    assert_eq!(cohort.family.pattern, Pattern::Delay(3));
    assert_eq!((cohort.runs.renewed, cohort.runs.intervals), (1, 4.5));
}

#[test]
fn only_a_timer_that_its_own_handler_arms_is_a_successor() {
    let mut game = surveyed(Game::new(Config::default()));
    for kind in ["arrow", "archer", "think"] {
        game.arm(Tick(0), kind, 0);
    }
    game.s.run_tick(|s, fired| {
        let armed: &[&str] = match fired.event.0.as_str() {
            "think" => &["say", "think"],
            "archer" => &["arrow"],
            _ => &[],
        };
        for &kind in armed {
            s.schedule(Ticks(7), Work(kind.into(), 0)).unwrap();
        }
    });

    let ran = game.s.survey().unwrap().ran;
    let intervals = Vec::from_iter(ran.iter().map(|it| it.runs.intervals));
    assert_eq!(intervals, [0.0, 0.0, 7.0]);
}

#[test]
fn a_survey_looks_at_few_timers_and_a_census_at_each_once() {
    let mut game = surveyed(Game::limited(1));
    (0..10_000).for_each(|_| _ = game.arm(Tick(0), "wake", 0));
    (0..1_000).for_each(|_| _ = game.arm(Tick(9_999), "doom", 0));
    let mut dooms = 0;
    loop {
        game.tick();
        let survey = game.s.survey().unwrap();
        let (part, backlog) = (survey.census.unwrap(), survey.backlog.unwrap());
        assert!(part.found.len() <= 128 && (400..=512).contains(&backlog.sample.len()));
        dooms += part.found.iter().filter(|it| it.due == Tick(9_999)).count();
        if part.steps.end == part.of {
            break;
        }
    }
    assert_eq!(dooms, 1_000);
}

#[test]
fn the_counting_stops_if_nobody_comes_for_it() {
    let mut game = surveyed(Game::new(Config::default()));
    let think = Work("think".into(), 0);
    game.s
        .repeat(Ticks(0), Every::rate(Ticks(1)), think)
        .unwrap();
    game.ticks(20_000);
    assert!(game.s.survey().is_none());
    game.tick();
    assert_eq!(game.s.survey().unwrap().ran.len(), 1);
}
