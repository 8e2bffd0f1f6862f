//! Catching the host's panics, so that one bad task does not end the server.
//!
//! Whoever calls [`catch`] must report what it returns: after [`silence_caught_panics`] nothing else does.

mod hook;
mod log;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, mem};

pub use hook::silence_caught_panics;
pub(crate) use log::log_panic;
pub use log::{PanicLog, Source};

const NO_MESSAGE: &str = "(no message)";

/// A panic that has been caught. It displays as its message and, if known, its place.
#[derive(Debug)]
pub struct Panic {
    pub(crate) message: String,
    /// File, line and column. Only a hook is told them, so they need [`silence_caught_panics`].
    pub(crate) at: Option<String>,
}

/// Runs `work`, and stops its panic.
#[inline]
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    let scope = hook::Scope::enter();
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(value) => {
            scope.returned();
            Ok(value)
        }
        Err(payload) => Err(Panic::new(scope, payload)),
    }
}

/// For a lock whose contents are in order wherever the host's code can panic under it.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Panic {
    #[cold]
    fn new(scope: hook::Scope, payload: Box<dyn Any + Send>) -> Panic {
        let message = message_of(&*payload).to_owned();
        let at = scope.unwound(&message);
        // A payload is the host's value, and dropping it may panic in turn.
        if let Err(another) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
            mem::forget(another);
        }
        Panic { message, at }
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.at.iter().try_for_each(|at| write!(f, " (at {at})"))
    }
}

fn message_of(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    (owned.or(payload.downcast_ref().copied())).unwrap_or(NO_MESSAGE)
}
