//! 1,000 dungeons at 20 pulses a second, each a loop of its own, against the other ways to hold them.

mod flat_out;
mod hosts;
mod lateness;
mod memory;
// The threads are driven as the example tells users to drive them.
#[path = "../../../pulsewheel-console/examples/dungeons/pool.rs"]
mod pool;
mod workload;

pub(crate) use hosts::Design;
pub(crate) use memory::weigh_once;

use crate::harness::{Report, Scale};

pub(crate) fn run(scale: Scale) -> Report {
    // Two at least, so that each thread has one.
    let dungeons = scale.of(1_000).max(2);
    [
        flat_out::run(dungeons),
        lateness::run(dungeons),
        memory::run(dungeons),
    ]
    .into_iter()
    .collect()
}
