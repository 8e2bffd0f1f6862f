//! Reading C's arguments, and writing its answers.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::ptr::NonNull;

use pulsewheel::Ticks;

use super::status::Outcome;
use super::status::pw_status::*;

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

/// # Safety
/// `first` is null, or has `count` items that last for `'a`.
pub(crate) unsafe fn items<'a, T>(first: *const T, count: usize) -> Outcome<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(PW_NULL_ARGUMENT),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}
