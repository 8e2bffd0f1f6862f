//! What every entry point goes through: the checks of pointer and thread, and the stop for panics.

use std::borrow::Cow;
use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};

use pulsewheel::Ticks;

use crate::pw_scheduler;
use crate::pw_status::{self, *};

pub(crate) type Outcome<T = ()> = Result<T, pw_status>;

/// Never reused, as the system's own ids are, and quicker to get than Rust's.
#[inline(always)]
pub(crate) fn this_thread() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    thread_local!(static NUMBER: Cell<u64> = const { Cell::new(0) });
    if NUMBER.get() == 0 {
        NUMBER.set(LAST.fetch_add(1, Ordering::Relaxed) + 1);
    }
    NUMBER.get()
}

/// Not the library's own `catch`, which may quieten the hook: a status cannot say what went wrong.
#[inline(always)]
pub(crate) fn guarded(work: impl FnOnce() -> Outcome) -> pw_status {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.err().unwrap_or(PW_OK),
        Err(_) => PW_INTERNAL,
    }
}

/// # Safety
/// `scheduler` is null or live.
#[inline(always)]
pub(crate) unsafe fn on_its_thread<'a>(scheduler: *mut pw_scheduler) -> Outcome<&'a pw_scheduler> {
    // SAFETY: it is live, and only ever shared. Another thread reads just this field, which never changes.
    let scheduler = unsafe { scheduler.as_ref() }.ok_or(PW_NULL_ARGUMENT)?;
    (scheduler.thread == this_thread())
        .then_some(scheduler)
        .ok_or(PW_WRONG_THREAD)
}

/// # Safety
/// `scheduler` is null or live.
#[inline(always)]
pub(crate) unsafe fn enter(
    scheduler: *mut pw_scheduler,
    work: impl FnOnce(&pw_scheduler) -> Outcome,
) -> pw_status {
    // SAFETY: the caller's promise.
    match unsafe { on_its_thread(scheduler) } {
        Err(status) => status,
        Ok(scheduler) if scheduler.has_panicked.get() => PW_INTERNAL,
        Ok(scheduler) => {
            let status = guarded(|| work(scheduler));
            if status == PW_INTERNAL {
                scheduler.has_panicked.set(true);
            }
            status
        }
    }
}

/// Where to write an answer. The memory may be uninitialized, so it is never borrowed.
pub(crate) struct Out<T>(Option<NonNull<T>>);

impl<T> Out<T> {
    /// # Safety
    /// `place` is null, or can be written for as long as this lasts.
    pub(crate) unsafe fn new(place: *mut T) -> Out<T> {
        Out(NonNull::new(place))
    }

    pub(crate) fn required(self) -> Outcome<Out<T>> {
        self.0.map(|_| self).ok_or(PW_NULL_ARGUMENT)
    }

    #[inline(always)]
    pub(crate) fn set(&self, value: T) {
        if let Some(place) = self.0 {
            // SAFETY: `new` was promised that it can be written.
            unsafe { place.write(value) }
        }
    }
}

/// [`enter`], for a call that has one answer.
///
/// # Safety
/// `scheduler` is null or live, and `answer` is null or can be written.
pub(crate) unsafe fn ask<T>(
    scheduler: *mut pw_scheduler,
    answer: *mut T,
    work: impl FnOnce(&pw_scheduler) -> Outcome<T>,
) -> pw_status {
    // SAFETY: the caller's promise.
    unsafe {
        enter(scheduler, |scheduler| {
            Out::new(answer).required()?.set(work(scheduler)?);
            Ok(())
        })
    }
}

/// # Safety
/// `pointer` is null, or a string that lasts for `'a`.
#[inline(always)]
pub(crate) unsafe fn c_text<'a>(pointer: *const c_char) -> Outcome<&'a CStr> {
    // SAFETY: the caller's promise.
    (!pointer.is_null())
        .then(|| unsafe { CStr::from_ptr(pointer) })
        .ok_or(PW_NULL_ARGUMENT)
}

/// # Safety
/// As [`c_text`].
pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Outcome<Cow<'a, str>> {
    // SAFETY: the caller's promise.
    unsafe { c_text(pointer) }.map(CStr::to_string_lossy)
}

#[inline(always)]
pub(crate) fn ticks(count: i64) -> Outcome<Ticks> {
    u64::try_from(count)
        .map(Ticks)
        .map_err(|_| PW_NEGATIVE_DELAY)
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
            assert_eq!(enter(scheduler, |_| panic!("a bug")), PW_INTERNAL);
            assert_eq!(pw_tick(scheduler, std::ptr::null_mut()), PW_INTERNAL);
            assert_eq!(pw_free(scheduler), PW_OK);
        }
    }
}
