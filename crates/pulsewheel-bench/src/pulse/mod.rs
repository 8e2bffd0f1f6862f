//! The pulse loop: what it costs with nothing to do, how evenly it slices, and how well it keeps time.

mod taping;

use pulsewheel::pulse::{PulseConfig, PulseLoop};

use crate::harness::{Contender, Race, Report, Scale, Tally};
use crate::queues::{OURS, Ours};
use crate::{pacing, slicing};

pub(crate) fn run(scale: Scale) -> Report {
    [
        empty_pulse(scale.of(100_000)),
        slicing::run(scale),
        taping::run(scale),
        pacing::run(scale),
    ]
    .into_iter()
    .collect()
}

/// All the wiring and the profiler, on the system's clock, with no work.
fn empty_pulse(pulses: u64) -> Report {
    let mut server = PulseLoop::new(
        PulseConfig::default(),
        |scheduler| scheduler,
        |_: &mut Ours, _, _| {},
    )
    .expect("the defaults are in range");
    let contender = Contender::new(OURS, move || {
        (0..pulses).for_each(|_| server.pulse());
        Tally::of(pulses)
    });
    Race(vec![contender]).run("empty_pulse", |lead| lead)
}
