//! Plays the workloads that a console has measured, and compares them with the games' own logs.

mod game;
mod random;
mod shapes;

use game::{Act, Figures, Game};

use crate::*;

/// A game's workload file, and `simulate`'s report on it.
struct Played {
    file: String,
    report: Value,
}

impl Played {
    fn of(game: &Game) -> Played {
        Played::with(game.workload(), &[])
    }

    fn with(file: String, flags: &[&str]) -> Played {
        let report = World::new(&file).json(flags);
        Played { file, report }
    }

    fn figure(&self, name: &str) -> u64 {
        self.report[name].as_u64().unwrap()
    }

    /// The kinds whose events are off by over 10%, or whose time is off by over 25%.
    fn errors(&self, real: &Figures) -> Vec<String> {
        let error = |(kind, &(events, time)): (&String, &(f64, f64))| {
            let played = ["ran", "time_ms"].map(|it| self.report["kinds"][kind][it].as_f64());
            let [ran, took] = played.map(Option::unwrap_or_default);
            ((ran / events - 1.0).abs() > 0.1 || (took / time - 1.0).abs() > 0.25).then(|| {
                format!("{kind} ran {events} in {time:.1} ms, and plays {ran} in {took:.1} ms")
            })
        };
        real.iter().filter_map(error).collect()
    }

    /// Compares it with as many of the game's latest ticks as it played.
    #[track_caller]
    fn assert_matches(&self, game: &Game) {
        let errors = self.errors(&game.figures(self.figure("pulses")));
        assert!(errors.is_empty(), "{errors:#?}\n{}", self.file);
    }

    #[track_caller]
    fn assert_backlog_of(&self, game: &Game) {
        let (played, real) = (self.figure("max_backlog"), game.deepest_backlog);
        let is_near = real > 0 && played.abs_diff(real) * 5 <= real;
        assert!(is_near, "{played} for {real} in:\n{}", self.file);
    }
}
