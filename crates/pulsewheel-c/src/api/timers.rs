//! Arming, replacing and cancelling timers.

use super::barrier::{ask, enter};
use crate::abi::pw_status::{self, *};
use crate::abi::{Out, pw_id, pw_owner, pw_scheduler, pw_timer};
use crate::engine::State;

/// Arms a timer. `id` is optional. If it fails, the payload is still the caller's: no destructor runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_schedule(
    scheduler: *mut pw_scheduler,
    timer: *const pw_timer,
    id: *mut pw_id,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let armed = scheduler.arm(timer.as_ref().ok_or(PW_NULL_ARGUMENT)?)?;
            Out::new(id).set(armed.into());
            Ok(())
        })
    }
}

/// Arms a timer that runs once and may take the key of `old`, and then cancels `old`. If it fails,
/// `old` stays. `id` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_replace(
    scheduler: *mut pw_scheduler,
    old: pw_id,
    timer: *const pw_timer,
    id: *mut pw_id,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let (old, timer) = (old.get()?, timer.as_ref().ok_or(PW_NULL_ARGUMENT)?);
            let (new, replaced) = scheduler.replace(old, timer)?;
            Out::new(id).set(new.into());
            scheduler.cancelled(old, replaced);
            Ok(())
        })
    }
}

/// Cancels a timer, and runs its destructor. If it is the running one, that waits until its callback
/// has returned, and what the callback returns is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_cancel(scheduler: *mut pw_scheduler, id: pw_id) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, |scheduler| scheduler.cancel(id.get()?)) }
}

/// Finds the timer with this key. A zeroed owner stands for the timers that have none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_find(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    key: u64,
    id: *mut pw_id,
) -> pw_status {
    let find = |scheduler: &State| {
        let owner = owner.optional()?;
        scheduler
            .timers(|timers| timers.find(owner, key))
            .map(pw_id::from)
            .ok_or(PW_NOT_FOUND)
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, id, find) }
}
