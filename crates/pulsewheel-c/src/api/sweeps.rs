//! Sweeps: the `pulse % N` tests of a heartbeat, staggered so that they seldom share a tick.

use std::ffi::{c_char, c_void};
use std::time::Duration;

use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::{Tick, Ticks};

use super::barrier::{ask, enter};
use crate::abi::pw_status::{self, *};
use crate::abi::{pw_scheduler, pw_sweep_callback, text, ticks};
use crate::engine::SweepWork;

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
            let (mut sweep, mut first) = (Sweep::new(&text(name)?, ticks(every)?.into()), Tick(0));
            if cost_us > 0 {
                sweep = sweep.cost(Duration::from_micros(cost_us.into()));
            }
            match offset {
                PW_PLANNED => {}
                PW_PLANNED_AFTER_PERIOD => {
                    first = scheduler.timers(|it| it.now()) + ticks(every)? - Ticks(1)
                }
                _ => sweep = sweep.offset(offset.try_into().map_err(|_| PW_OUT_OF_RANGE)?),
            }
            scheduler.sweeps.add(
                sweep,
                SweepWork::Whole {
                    callback,
                    payload,
                    first,
                },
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
            let sweep = plan.iter().find(|sweep| sweep.name == name);
            sweep.map(|sweep| sweep.offset as i64).ok_or(PW_NOT_FOUND)
        })
    }
}
