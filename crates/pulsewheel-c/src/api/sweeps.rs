//! Sweeps: the `pulse % N` tests of a heartbeat, staggered so that they seldom share a tick.

use std::ffi::{c_char, c_void};
use std::time::Duration;

use super::barrier::{ask, enter};
use crate::abi::pw_status::{self, *};
use crate::abi::{pw_scheduler, pw_sweep_callback, text, ticks};
use crate::engine::{Place, Sweep, SweepWork};

/// The offset that asks for one to be planned.
pub const PW_PLANNED: i64 = -1;
/// `PW_PLANNED`, but the sweep waits out its first period: the first `every - 1` ticks pass without it.
pub const PW_PLANNED_AFTER_PERIOD: i64 = -2;

/// Adds a sweep that runs on the ticks where `tick % every == offset`. With `PW_PLANNED`, it gets the
/// offset that keeps ticks lightest, judging by `cost_us`, a guess at its time; 0 counts as 1,000. Add
/// them all before the first tick. The payload is optional, and must outlast the scheduler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_add_sweep(
    scheduler: *mut pw_scheduler,
    name: *const c_char,
    every: i64,
    offset: i64,
    cost_us: u32,
    callback: pw_sweep_callback,
    payload: *mut c_void,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let callback = callback.ok_or(PW_NULL_ARGUMENT)?;
            let (name, every) = (text(name)?.into(), ticks(every)?);
            let place = match offset {
                PW_PLANNED => Place::Planned,
                PW_PLANNED_AFTER_PERIOD => Place::PlannedAfterPeriod,
                _ => Place::Pinned(offset.try_into().map_err(|_| PW_OUT_OF_RANGE)?),
            };
            let cost = (cost_us > 0).then(|| Duration::from_micros(cost_us.into()));
            let work = SweepWork::Whole { callback, payload };
            scheduler.sweeps.add(
                Sweep {
                    name,
                    every,
                    place,
                    cost,
                    work,
                },
                scheduler.now(),
            )
        })
    }
}

/// A sweep's offset. Any that were not yet planned are planned now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_sweep_offset(
    scheduler: *mut pw_scheduler,
    name: *const c_char,
    offset: *mut i64,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, offset, |scheduler| {
            let (name, plan) = (text(name)?, scheduler.sweeps.plan());
            let found = plan.iter().find(|(added, _)| added.sweep.name == name);
            found.map(|&(_, offset)| offset as i64).ok_or(PW_NOT_FOUND)
        })
    }
}
