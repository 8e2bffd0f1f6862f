//! Sweeps: the `pulse % N` tests of a heartbeat, staggered so that they seldom share a tick.

use std::ffi::{c_char, c_void};
use std::time::Duration;

use pulsewheel::pulse::sweeps::{PlanError, Sweep};

use crate::barrier::{ask, enter, text, ticks};
use crate::pw_scheduler;
use crate::pw_status::{self, *};

/// The offset that asks for one to be planned.
pub const PW_PLANNED: i64 = -1;

/// A sweep's work. No budget cuts it short or puts it off.
pub type pw_sweep_callback =
    Option<unsafe extern "C" fn(scheduler: *mut pw_scheduler, payload: *mut c_void)>;

#[derive(Clone, Copy)]
pub(crate) struct SweepCall {
    callback: unsafe extern "C" fn(*mut pw_scheduler, *mut c_void),
    payload: *mut c_void,
}

impl pw_scheduler {
    pub(crate) fn run_sweeps(&self) {
        let now = self.timers(|timers| timers.now());
        let next = || {
            self.sweeps
                .borrow_mut()
                .next_due(now)
                .map(|due| *due.payload)
        };
        while let Some(sweep) = next() {
            // SAFETY: the host gave it with this payload, which must outlast the scheduler.
            self.call_c(|scheduler| unsafe { (sweep.callback)(scheduler, sweep.payload) });
        }
    }
}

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
            let call = SweepCall {
                callback: callback.ok_or(PW_NULL_ARGUMENT)?,
                payload,
            };
            let mut sweep = Sweep::new(&text(name)?, ticks(every)?.into());
            if cost_us > 0 {
                sweep = sweep.cost(Duration::from_micros(cost_us.into()));
            }
            if offset != PW_PLANNED {
                sweep = sweep.offset(offset.try_into().map_err(|_| PW_OUT_OF_RANGE)?);
            }
            match scheduler.sweeps.borrow_mut().add(sweep, call) {
                Ok(_) => Ok(()),
                Err(PlanError::DuplicateName { .. }) => Err(PW_DUPLICATE),
                Err(PlanError::ZeroInterval { .. }) => Err(PW_ZERO_INTERVAL),
                Err(PlanError::Full { .. }) => Err(PW_FULL),
                Err(_) => Err(PW_OUT_OF_RANGE),
            }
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
            let (name, plan) = (text(name)?, scheduler.sweeps.borrow_mut().plan());
            let sweep = plan.sweeps.iter().find(|sweep| sweep.name == name);
            sweep.map(|sweep| sweep.offset as i64).ok_or(PW_NOT_FOUND)
        })
    }
}
