//! Running a tick.

use pulsewheel::{Fired, PassReport};

use super::barrier::{ask, enter};
use crate::abi::pw_status::{self, *};
use crate::abi::{Out, pw_bool, pw_id, pw_owner, pw_scheduler};
use crate::engine::Work;

/// What one tick did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_report {
    /// Its number, from 0, or from 1 with `PW_COUNT_FROM_LAST_TICK`.
    pub tick: u64,
    /// Timers and jobs that ran.
    pub ran: u64,
    /// Those that were due, and that a budget left for a later tick.
    pub deferred: u64,
    /// Their time, without that of sweeps.
    pub elapsed_ns: u64,
    /// For later releases.
    pub reserved: [u64; 4],
}

/// The run of a timer.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_fired {
    /// The timer.
    pub id: pw_id,
    /// Zeroed if it has none.
    pub owner: pw_owner,
    /// Zeroed if it has none.
    pub target: pw_owner,
    /// Zeroed if it has none.
    pub tie: pw_owner,
    /// 0 if it has none.
    pub key: u64,
    /// How many ticks after its deadline this is.
    pub late: u64,
    /// Runs that a repeat has skipped for being that late.
    pub missed: u64,
    /// False while a repeat goes on.
    pub last: pw_bool,
    /// For later releases.
    pub reserved: [u64; 4],
}

/// Runs one tick: the mailbox, the timers and jobs that are due and that the budgets allow, and the
/// sweeps. `report` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_tick(
    scheduler: *mut pw_scheduler,
    report: *mut pw_report,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            scheduler.outside_callbacks()?;
            Out::new(report).set(scheduler.tick().into());
            Ok(())
        })
    }
}

impl From<PassReport> for pw_report {
    fn from(pass: PassReport) -> pw_report {
        pw_report {
            tick: pass.tick.0,
            ran: pass.ran,
            deferred: pass.deferred,
            elapsed_ns: pass.elapsed.as_nanos() as u64,
            reserved: [0; 4],
        }
    }
}

impl From<&Fired<Work>> for pw_fired {
    fn from(fired: &Fired<Work>) -> pw_fired {
        pw_fired {
            id: fired.id.into(),
            owner: fired.owner.into(),
            target: fired.target.into(),
            tie: fired.tie.into(),
            key: fired.key.unwrap_or(0),
            late: fired.late.0,
            missed: fired.missed,
            last: fired.last,
            reserved: [0; 4],
        }
    }
}

/// From a timer's callback, says which timer that is and how late.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_current(
    scheduler: *mut pw_scheduler,
    fired: *mut pw_fired,
) -> pw_status {
    // Not through `ask`, where a copy of the answer would cost more than all the rest.
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let out = Out::new(fired).required()?;
            out.set(scheduler.running.fired().ok_or(PW_NOT_IN_CALLBACK)?.into());
            Ok(())
        })
    }
}

/// The tick that is running, or else the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_now(scheduler: *mut pw_scheduler, tick: *mut u64) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, tick, |scheduler| Ok(scheduler.now().0)) }
}

/// How many timers are pending, with the running one and one for each enabled job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_len(scheduler: *mut pw_scheduler, count: *mut usize) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, count, |scheduler| {
            Ok(scheduler.timers(|timers| timers.len()))
        })
    }
}
