//! Rosters: a walk over all mobs, a slice on each tick.

use std::ffi::{c_char, c_void};

use super::barrier::enter;
use crate::abi::pw_status::{self, *};
use crate::abi::{pw_owner, pw_roster_callback, pw_scheduler, text, ticks};
use crate::engine::{Roster, Sweep};

/// Adds a sweep that visits each of its members once in `every` ticks, an equal share on each tick.
/// The payload is optional, and must outlast the scheduler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_add_roster(
    scheduler: *mut pw_scheduler,
    name: *const c_char,
    every: i64,
    visit: pw_roster_callback,
    payload: *mut c_void,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let visit = visit.ok_or(PW_NULL_ARGUMENT)?;
            let name = text(name)?.into();
            let roster = Roster::new(ticks(every)?, visit, payload)?;
            scheduler
                .sweeps
                .add(Sweep::sliced(name, roster), scheduler.now())
        })
    }
}

/// Makes an owner a member from the roster's next period, until it leaves or is removed. It is not
/// visited while it is paused or held. Joining again only changes `entity`, which is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_join_roster(
    scheduler: *mut pw_scheduler,
    name: *const c_char,
    owner: pw_owner,
    entity: *mut c_void,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let (name, owner) = (text(name)?, scheduler.live(owner)?);
            scheduler
                .sweeps
                .with_roster(&name, |it| it.join(owner, entity))
        })
    }
}

/// Takes an owner off a roster, if it is on it. It is not visited again, even in this tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_leave_roster(
    scheduler: *mut pw_scheduler,
    name: *const c_char,
    owner: pw_owner,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let (name, owner) = (text(name)?, owner.get()?);
            scheduler.sweeps.with_roster(&name, |it| it.leave(owner))
        })
    }
}
