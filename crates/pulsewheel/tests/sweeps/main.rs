//! Staggered, sliced and quiet sweeps.

mod planning;
mod quiet;
mod roster;
mod running;

use pulsewheel::pulse::sweeps::{Sweep, Sweeps};
use pulsewheel::{Cadence, Rate, Tick};

fn sweep(name: &str, every: u64) -> Sweep {
    Sweep::new(name, Cadence::pulses(every))
}

fn set(sweeps: impl IntoIterator<Item = Sweep>) -> Sweeps<()> {
    let mut set = Sweeps::new(Rate::default());
    for sweep in sweeps {
        set.add(sweep, ()).unwrap();
    }
    set
}

/// The names that run on each tick, joined, with `-` for a pulse that has none.
fn play(sweeps: &mut Sweeps<()>, ticks: impl IntoIterator<Item = u64>) -> String {
    let pulse = |tick| {
        let mut names = String::new();
        while let Some(due) = sweeps.next_due(Tick(tick)) {
            names += due.name;
        }
        if names.is_empty() { "-".into() } else { names }
    };
    ticks.into_iter().map(pulse).collect::<Vec<_>>().join(" ")
}
