//! What every entry point goes through: the checks of pointer and thread, and the stop for panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::abi::pw_status::{self, *};
use crate::abi::{Out, Outcome, pw_scheduler};
use crate::engine::{State, this_thread};

/// Not the library's own `catch`, which may quieten the hook: a status cannot say what went wrong.
#[inline(always)]
pub(super) fn guarded(work: impl FnOnce() -> Outcome) -> pw_status {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.err().unwrap_or(PW_OK),
        Err(_) => PW_INTERNAL,
    }
}

/// # Safety
/// `scheduler` is null or live.
#[inline(always)]
pub(super) unsafe fn on_its_thread<'a>(scheduler: *mut pw_scheduler) -> Outcome<&'a State> {
    // SAFETY: it is live, and only ever shared. Another thread reads just this field, which never changes.
    let state = unsafe { scheduler.cast::<State>().as_ref() }.ok_or(PW_NULL_ARGUMENT)?;
    (state.thread == this_thread())
        .then_some(state)
        .ok_or(PW_WRONG_THREAD)
}

/// # Safety
/// `scheduler` is null or live.
#[inline(always)]
pub(super) unsafe fn enter(
    scheduler: *mut pw_scheduler,
    work: impl FnOnce(&State) -> Outcome,
) -> pw_status {
    // SAFETY: the caller's promise.
    match unsafe { on_its_thread(scheduler) } {
        Err(status) => status,
        Ok(state) if state.admission.get() != PW_OK => state.admission.get(),
        Ok(state) => {
            let status = guarded(|| work(state));
            if status == PW_INTERNAL {
                state.admission.set(PW_INTERNAL);
            }
            status
        }
    }
}

/// [`enter`], for a call that has one answer.
///
/// # Safety
/// `scheduler` is null or live, and `answer` is null or can be written.
pub(super) unsafe fn ask<T>(
    scheduler: *mut pw_scheduler,
    answer: *mut T,
    work: impl FnOnce(&State) -> Outcome<T>,
) -> pw_status {
    // SAFETY: the caller's promise.
    unsafe {
        enter(scheduler, |state| {
            Out::new(answer).required()?.set(work(state)?);
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{pw_free, pw_new, pw_tick};

    #[test]
    fn a_panic_becomes_a_status_and_then_only_freeing_works() {
        let mut scheduler = std::ptr::null_mut();
        // SAFETY: it is live from the first call until the last.
        unsafe {
            assert_eq!(pw_new(4, &mut scheduler), PW_OK);
            assert_eq!(
                enter(scheduler, |state| state.call_c(|_| panic!("a bug"))),
                PW_INTERNAL
            );
            assert_eq!(pw_tick(scheduler, std::ptr::null_mut()), PW_INTERNAL);
            assert_eq!(pw_free(scheduler), PW_OK);
        }
    }
}
