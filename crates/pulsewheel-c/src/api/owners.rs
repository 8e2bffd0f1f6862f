//! Adding, finding and removing owners, and cancelling their timers.

use std::ffi::c_char;

use pulsewheel::{Event, Scheduler};

use super::barrier::{ask, enter};
use crate::abi::pw_status::{self, PW_DEAD_OWNER, PW_NOT_FOUND};
use crate::abi::{pw_owner, pw_scheduler, text};
use crate::engine::{State, Work};

/// Registers an entity under your own number for it, such as its id or its address, or gives the
/// live owner that has that number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_add_owner(
    scheduler: *mut pw_scheduler,
    key: u64,
    owner: *mut pw_owner,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, owner, |scheduler| {
            Ok(scheduler.timers(|timers| timers.add_owner(key)).into())
        })
    }
}

/// Finds the live owner with this number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_find_owner(
    scheduler: *mut pw_scheduler,
    key: u64,
    owner: *mut pw_owner,
) -> pw_status {
    let find = |scheduler: &State| {
        scheduler
            .timers(|timers| timers.find_owner(key))
            .map(pw_owner::from)
            .ok_or(PW_NOT_FOUND)
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, owner, find) }
}

/// The number of a live owner. A named child gives that of the nearest owner above it that has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_owner_key(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    key: *mut u64,
) -> pw_status {
    let look = |scheduler: &State| {
        scheduler
            .on_owner(owner, |timers, owner| Ok(timers.owner_key(owner)))?
            .ok_or(PW_DEAD_OWNER)
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, key, look) }
}

/// Removes an owner and all below it, and cancels every timer whose owner, target or tie is one of
/// them, even one that is due later in this tick. Call it before you free the entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_remove_owner(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
) -> pw_status {
    let remove = |scheduler: &State| scheduler.cancel_all(owner, Scheduler::remove_owner);
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, remove) }
}

/// Cancels the timers of one kind, or of any if `kind` is null, of an owner and of all below it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_cancel_owned(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    kind: *const c_char,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let matches = of_kind(text(kind).ok());
            scheduler.cancel_all(owner, |timers, owner| timers.cancel_owned(owner, matches))
        })
    }
}

/// `pw_cancel_owned`, for the timers whose target or tie it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_cancel_aimed_at(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    kind: *const c_char,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let matches = of_kind(text(kind).ok());
            scheduler.cancel_all(owner, |timers, owner| {
                timers.cancel_aimed_at(owner, matches)
            })
        })
    }
}

fn of_kind(kind: Option<impl AsRef<str>>) -> impl Fn(&Work) -> bool {
    move |work| {
        kind.as_ref()
            .is_none_or(|kind| kind.as_ref() == work.kind())
    }
}
