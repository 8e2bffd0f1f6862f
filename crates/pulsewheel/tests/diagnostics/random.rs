//! Seeded games, played on a watched scheduler and a plain one side by side.

use std::collections::BTreeMap;

use fastrand::Rng;
use pulsewheel::diagnostics::{AnalyticsConfig, Query};
use pulsewheel::{Config, Fired, Tick, Ticks, Timer};

use crate::support::{Game, Work, ms};

const WINDOW: u32 = 12;

/// Plays a tick with arming and cancelling inside the pass, checking the debt after each event.
fn play(game: &mut Game, mut rng: Rng) -> Vec<Fired<Work>> {
    for _ in 0..rng.u32(..70) {
        let timer = Timer::after(Ticks(rng.u64(..4)));
        let timer = if rng.u8(..8) == 0 {
            timer.urgent()
        } else {
            timer
        };
        game.arm(timer, ["a", "b", "c"][rng.usize(..3)], rng.u64(..3));
    }
    let mut handed_out = Vec::new();
    while let Some(fired) = game.s.next_due() {
        game.clock.advance(ms(fired.event.1));
        handed_out.push(fired);
        let mut timers = game.list(Query::all());
        if rng.u8(..4) == 0 && !timers.is_empty() {
            game.s
                .cancel(timers.swap_remove(rng.usize(..timers.len())).id)
                .unwrap();
        }
        timers.retain(|timer| timer.late > Ticks(0));
        let debt = game.s.health().debt;
        assert_eq!(debt.count, timers.len() as u64);
        assert_eq!(
            debt.oldest_deadline,
            timers.iter().map(|timer| timer.deadline).min()
        );
    }
    handed_out
}

#[test]
fn analytics_match_a_plain_log_and_change_nothing() {
    for seed in 0..16 {
        let mut rng = Rng::with_seed(seed);
        let config = Config::default()
            .tag(1)
            .time_budget(ms([0, 22][seed as usize % 2]))
            .event_budget(24)
            .catch_up_events(4)
            .urgent_share(rng.u8(..2) * 20);
        let mut plain = Game::new(config);
        let mut watched = Game::new(config).analysed(AnalyticsConfig::default().window(WINDOW));
        let mut log: Vec<(Tick, Work)> = Vec::new();
        for _ in 0..40 {
            let dice = rng.fork();
            let fired = play(&mut watched, dice.clone());
            assert_eq!(fired, play(&mut plain, dice), "seed {seed}");
            log.extend(
                fired
                    .into_iter()
                    .map(|fired| (watched.s.now(), fired.event)),
            );
            assert_eq!(watched.s.advance(), plain.s.advance(), "seed {seed}");
            assert_eq!(watched.s.health(), plain.s.health(), "seed {seed}");
            #[cfg(feature = "serde")]
            assert_eq!(watched.s.snapshot().unwrap(), plain.s.snapshot().unwrap());

            log.retain(|(tick, _)| watched.s.now() - *tick <= Ticks(WINDOW.into()));
            let mut expected = BTreeMap::new();
            for (_, Work(kind, cost)) in &log {
                let (count, total, worst) =
                    expected.entry(kind.clone()).or_insert((0, ms(0), ms(0)));
                (*count, *total, *worst) = (*count + 1, *total + ms(*cost), ms(*cost).max(*worst));
            }
            let rows = watched.analytics().kinds.into_iter();
            let found = rows.map(|row| {
                (
                    row.kind,
                    (row.calls.count, row.calls.total, row.calls.worst),
                )
            });
            assert_eq!(BTreeMap::from_iter(found), expected, "seed {seed}");
        }
    }
}
