//! Owners, and acting on all of one's timers.

use std::ffi::c_char;

use pulsewheel::{Cancelled, Error, Event, Owner, Scheduler};

use crate::barrier::{Outcome, ask, enter, text, ticks};
use crate::pw_status::{self, PW_DEAD_OWNER, PW_NOT_FOUND};
use crate::state::Work;
use crate::{pw_owner, pw_scheduler};

impl pw_scheduler {
    fn on_owner<T>(
        &self,
        owner: pw_owner,
        work: impl FnOnce(&mut Scheduler<Work>, Owner) -> Result<T, Error>,
    ) -> Outcome<T> {
        let owner = owner.get()?;
        Ok(self.timers(|timers| work(timers, owner))?)
    }

    fn cancel_all(
        &self,
        owner: pw_owner,
        cancel: impl FnOnce(&mut Scheduler<Work>, Owner) -> Result<Vec<Cancelled<Work>>, Error>,
    ) -> Outcome {
        let (cancelled, owner) = (self.on_owner(owner, cancel)?, Some(owner.get()?));
        self.dying.borrow_mut().extend(cancelled);
        // A destructor may remove and free another entity. Those of its timers that an outer call has
        // cancelled, and has not yet come to, must go first too.
        let is_linked = |timer: &Cancelled<Work>| {
            [timer.info.owner, timer.info.target, timer.info.tie].contains(&owner)
        };
        let next = || {
            let mut dying = self.dying.borrow_mut();
            let place = dying.iter().position(is_linked)?;
            dying.remove(place)
        };
        while let Some(timer) = next() {
            self.cancelled(timer.id, timer.event);
        }
        Ok(())
    }
}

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
    let find = |scheduler: &pw_scheduler| {
        scheduler
            .timers(|timers| timers.find_owner(key))
            .map(pw_owner::from)
            .ok_or(PW_NOT_FOUND)
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, owner, find) }
}

/// The number of a live owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_owner_key(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    key: *mut u64,
) -> pw_status {
    let look = |scheduler: &pw_scheduler| {
        scheduler
            .on_owner(owner, |timers, owner| Ok(timers.owner_key(owner)))?
            .ok_or(PW_DEAD_OWNER)
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, key, look) }
}

/// Removes an owner, and cancels every timer whose owner, target or tie it is, even one that is due
/// later in this tick. Call it before you free the entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_remove_owner(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
) -> pw_status {
    let remove = |scheduler: &pw_scheduler| scheduler.cancel_all(owner, Scheduler::remove_owner);
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, remove) }
}

/// Cancels an owner's own timers of one kind, or all of them if `kind` is null.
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

/// Freezes an owner's own timers. Pauses nest.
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

/// Adds to the remaining time of each of an owner's own timers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_delay_owner(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    delay: i64,
) -> pw_status {
    let change = |scheduler: &pw_scheduler| {
        let delay = ticks(delay)?;
        scheduler.on_owner(owner, |timers, owner| timers.delay_owner(owner, delay))
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, change) }
}
