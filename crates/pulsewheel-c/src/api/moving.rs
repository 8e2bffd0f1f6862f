//! Looking at a pending timer, and changing when it runs.

use std::ffi::c_void;

use pulsewheel::{EventId, Every, Ticks};

use crate::barrier::{Outcome, ask, enter, ticks};
use crate::pw_status::{self, PW_INVALID_ID};
use crate::state::Work;
use crate::{pw_id, pw_scheduler};

impl pw_scheduler {
    /// The id, if it is pending, or else why not.
    fn pending(&self, id: pw_id) -> Outcome<EventId> {
        let id = id.get()?;
        self.timers(|timers| timers.delay_by(id, Ticks(0)))?;
        Ok(id)
    }
}

/// The ticks until a timer runs; 0 if it is due or late.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_remaining(
    scheduler: *mut pw_scheduler,
    id: pw_id,
    remaining: *mut i64,
) -> pw_status {
    let look = |scheduler: &pw_scheduler| {
        let id = scheduler.pending(id)?;
        Ok(scheduler
            .timers(|timers| timers.remaining(id))
            .unwrap_or_default()
            .0 as i64)
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, remaining, look) }
}

/// The payload of a pending timer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_payload(
    scheduler: *mut pw_scheduler,
    id: pw_id,
    payload: *mut *mut c_void,
) -> pw_status {
    let look = |scheduler: &pw_scheduler| {
        let id = scheduler.pending(id)?;
        scheduler.timers(|timers| match timers.get(id) {
            Some(Work::Call(call)) => Ok(call.payload),
            _ => Err(PW_INVALID_ID),
        })
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, payload, look) }
}

/// Moves a timer to `delay` ticks from now. A callback that moves its own timer re-arms it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_reschedule_after(
    scheduler: *mut pw_scheduler,
    id: pw_id,
    delay: i64,
) -> pw_status {
    let change = |scheduler: &pw_scheduler| {
        let (id, delay) = (id.get()?, ticks(delay)?);
        scheduler.timers(|timers| timers.reschedule_after(id, delay))?;
        scheduler
            .running
            .was_moved
            .update(|was| was || scheduler.running.is(id));
        Ok(())
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, change) }
}

/// Adds to a timer's remaining time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_delay_by(
    scheduler: *mut pw_scheduler,
    id: pw_id,
    delay: i64,
) -> pw_status {
    let change = |scheduler: &pw_scheduler| {
        let (id, delay) = (id.get()?, ticks(delay)?);
        scheduler.timers(|timers| timers.delay_by(id, delay))?;
        scheduler
            .running
            .was_moved
            .update(|was| was || (scheduler.running.is(id) && delay > Ticks(0)));
        Ok(())
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, change) }
}

/// Takes from a timer's remaining time, down to the earliest tick that can still run it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_hasten_by(
    scheduler: *mut pw_scheduler,
    id: pw_id,
    amount: i64,
) -> pw_status {
    let change = |scheduler: &pw_scheduler| {
        let (id, amount) = (id.get()?, ticks(amount)?);
        Ok(scheduler.timers(|timers| timers.hasten_by(id, amount))?)
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, change) }
}

/// Gives a repeat a new fixed rate, and `times` more runs, or no end for 0. Its next run stays where
/// it is, so refreshing a poison does not lose its beat. Once its last run has begun, that is
/// `PW_NOT_REPEATING`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_set_every(
    scheduler: *mut pw_scheduler,
    id: pw_id,
    every: i64,
    times: u32,
) -> pw_status {
    let change = |scheduler: &pw_scheduler| {
        let (id, every) = (id.get()?, Every::rate(ticks(every)?));
        Ok(scheduler.timers(|timers| {
            timers.set_every(id, if times > 0 { every.times(times) } else { every })
        })?)
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, change) }
}

/// Freezes a timer's remaining time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_pause(scheduler: *mut pw_scheduler, id: pw_id) -> pw_status {
    let change = |scheduler: &pw_scheduler| {
        let id = id.get()?;
        scheduler.timers(|timers| timers.pause(id))?;
        scheduler
            .running
            .was_paused
            .update(|was| was || scheduler.running.is(id));
        Ok(())
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, change) }
}

/// Undoes `pw_pause`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_resume(scheduler: *mut pw_scheduler, id: pw_id) -> pw_status {
    let change = |scheduler: &pw_scheduler| {
        let (id, running) = (scheduler.pending(id)?, &scheduler.running);
        running.was_paused.update(|was| was && !running.is(id));
        if !running.is_holding(id) {
            scheduler.timers(|timers| timers.resume(id))?;
        }
        Ok(())
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, change) }
}
