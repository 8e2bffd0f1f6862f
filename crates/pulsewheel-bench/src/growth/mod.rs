//! How pulsewheel's costs grow: memory, its slowest single steps, and the cost of an operation as
//! the scheduler fills. There are no peers here.

mod memory;
mod scaling;
mod stalls;

use crate::harness::{Report, Scale};

pub(crate) fn run(scale: Scale) -> Report {
    let timers = scale.of(1_000_000);
    Report::from_iter([
        memory::bytes_per_timer(timers),
        memory::warm_allocations(scale),
        memory::room_after_cancelling(timers),
        stalls::quiet_ticks(timers),
        stalls::slowest_schedule(timers),
        stalls::late_timers_returning(timers),
        stalls::shrinking(timers),
        scaling::pass_behind_backlog(scale),
        scaling::keys_on_one_owner(scale),
        scaling::skipping_idle_time(scale),
    ])
}
