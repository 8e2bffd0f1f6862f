//! Plays random operations on the scheduler and on a plain list, and compares every result.
//!
//! `PULSEWHEEL_SEED` runs one seed, `PULSEWHEEL_SEEDS` sets how many are run, and
//! `PULSEWHEEL_PASSES` sets the length of each run.

mod compare;
mod dice;
mod harness;
mod list;
mod ops;
mod pass;
mod rollback;
mod spec;

use std::ops::RangeInclusive;

use harness::Harness;

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(
        text.parse()
            .unwrap_or_else(|error| panic!("{name}={text}: {error}")),
    )
}

fn seeds(default_count: u64) -> RangeInclusive<u64> {
    match setting("PULSEWHEEL_SEED") {
        Some(seed) => seed..=seed,
        None => 1..=setting("PULSEWHEEL_SEEDS").unwrap_or(default_count),
    }
}

fn passes() -> u64 {
    setting("PULSEWHEEL_PASSES").unwrap_or(300)
}

#[test]
fn the_scheduler_agrees_with_a_plain_list() {
    for seed in seeds(200) {
        Harness::new(seed).play(passes());
    }
    println!("{} operations agreed", harness::OPERATIONS.get());
}

#[test]
fn recorded_cuts_repeat_a_run_under_another_clock() {
    for seed in seeds(60) {
        let cuts = Harness::new(seed).play(passes());
        Harness::new(seed).replaying(cuts).play(passes());
    }
}
