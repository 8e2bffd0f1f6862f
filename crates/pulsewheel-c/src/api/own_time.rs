//! Changing how the time of an owner, and of all below it, runs.

use pulsewheel::{Scheduler, TimeScale};

use super::barrier::enter;
use crate::abi::pw_status::{self, PW_OUT_OF_RANGE};
use crate::abi::{pw_owner, pw_scheduler, ticks};
use crate::engine::State;

/// Freezes the timers of an owner and of all below it. Pauses nest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_pause_owner(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            scheduler.on_owner(owner, Scheduler::pause_owner)
        })
    }
}

/// Undoes one `pw_pause_owner`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_resume_owner(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            scheduler.on_owner(owner, Scheduler::resume_owner)
        })
    }
}

/// Adds to the remaining time of each timer of an owner and of all below it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_delay_owner(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    delay: i64,
) -> pw_status {
    let change = |scheduler: &State| {
        let delay = ticks(delay)?;
        scheduler.on_owner(owner, |timers, owner| timers.delay_owner(owner, delay))
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, change) }
}

/// Lets the time of an owner and of all below it run on, but runs none of their timers. Holds nest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_hold_owner(scheduler: *mut pw_scheduler, owner: pw_owner) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            scheduler.on_owner(owner, Scheduler::hold_owner)
        })
    }
}

/// Undoes one `pw_hold_owner`. Timers that fell due meanwhile run in the next pass, late.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_release_owner(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            scheduler.on_owner(owner, Scheduler::release_owner)
        })
    }
}

/// Sets how fast an owner's time runs, from 1 to 1,000,000 thousandths: 1,500 is half as fast again.
/// It multiplies with the scales above and below. Delays and remaining times are in the owner's time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_set_time_scale(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    thousandths: u32,
) -> pw_status {
    let change = |scheduler: &State| {
        let scale = TimeScale::thousandths(thousandths);
        if scale.to_thousandths() != thousandths {
            return Err(PW_OUT_OF_RANGE);
        }
        scheduler.on_owner(owner, |timers, owner| timers.set_time_scale(owner, scale))
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, change) }
}

/// Lets up to 2^40 ticks of an owner's time pass at once, as after a player was offline. Timers that
/// fall due run in the next pass; a repeat runs once, and counts its other beats as missed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_elapse(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    amount: i64,
) -> pw_status {
    let change = |scheduler: &State| {
        let amount = ticks(amount)?;
        scheduler.on_owner(owner, |timers, owner| timers.elapse(owner, amount))
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, change) }
}
