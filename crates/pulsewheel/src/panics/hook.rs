//! The panic hook that keeps quiet inside [`catch`](super::catch).
//!
//! A hook runs before anyone knows where the unwinding will end. So it only holds a panic back,
//! and prints it after all if it turns out not to reach `catch`.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::panic::{self, PanicHookInfo};
use std::sync::Once;

use super::message_of;

/// Stops Rust's panic hook from printing the panics that pulsewheel catches and reports itself:
/// those of handlers, tasks, sweeps and maintenance in a [loop](crate::pulse::PulseLoop), and of
/// jobs, routines, functions called from Lua and the durable worker. A task that panics on every
/// pulse then costs a few [`tracing`] lines an hour, which also gain the panic's file and line.
///
/// Every other panic goes to the hook that was there before, and so do all of them when built with
/// `panic = "abort"`. So call this after setting a hook of your own, and have a `tracing`
/// subscriber to see the lines. It concerns the whole process, and a second call does nothing.
///
/// If your own `catch_unwind` stops a panic inside such work, or the panic ends in an abort, its
/// place and message are printed to stderr a little later, without the earlier hook.
///
/// ```
/// pulsewheel::silence_caught_panics();
/// ```
///
/// # Panics
/// If the first call is made by a thread that is panicking, as [`std::panic::set_hook`] does.
pub fn silence_caught_panics() {
    static INSTALL: Once = Once::new();
    if cfg!(panic = "unwind") {
        INSTALL.call_once_force(|_| {
            let previous = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                if !hold_back(info) {
                    previous(info);
                }
            }));
        });
    }
}

/// Where a thread is, as regards its innermost `catch`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Outside,
    Inside,
    /// Inside, and the last of `SEEN` is its latest panic.
    Panicked,
}

struct Seen {
    message: String,
    at: String,
    is_held_back: bool,
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::Outside) };
    /// A stack, since a destructor may call `catch` during an unwinding.
    static SEEN: RefCell<Vec<Seen>> = const { RefCell::new(Vec::new()) };
}

/// One call of `catch`. It keeps the state of the one around it.
pub(super) struct Scope(State);

impl Scope {
    #[inline]
    pub(super) fn enter() -> Scope {
        Scope(STATE.replace(State::Inside))
    }

    #[inline]
    pub(super) fn returned(self) {
        if STATE.replace(self.0) == State::Panicked {
            release_latest();
        }
    }

    /// Returns the place of the panic with this message, if the hook saw it.
    pub(super) fn unwound(self, message: &str) -> Option<String> {
        if STATE.replace(self.0) != State::Panicked {
            return None;
        }
        let seen = take_latest()?;
        // `resume_unwind` bypasses the hook, so what it saw may have been an earlier panic.
        if seen.message != message {
            seen.release();
            return None;
        }
        Some(seen.at)
    }
}

impl Seen {
    fn release(self) {
        if self.is_held_back {
            _ = writeln!(io::stderr(), "panicked at {}:\n{}", self.at, self.message);
        }
    }
}

fn take_latest() -> Option<Seen> {
    SEEN.try_with(|seen| seen.borrow_mut().pop()).ok()?
}

#[cold]
fn release_latest() {
    if let Some(seen) = take_latest() {
        seen.release();
    }
}

/// Notes a panic for `catch`, and says whether to keep quiet about it.
fn hold_back(info: &PanicHookInfo<'_>) -> bool {
    let is_held_back = match STATE.get() {
        State::Outside => return false,
        State::Inside => can_unwind(info),
        // The first was caught by the host, or is still unwinding and this one will abort.
        State::Panicked => {
            release_latest();
            false
        }
    };
    let seen = Seen {
        message: message_of(info.payload()).to_owned(),
        at: info.location().map(ToString::to_string).unwrap_or_default(),
        is_held_back,
    };
    // It is gone while the thread ends.
    let is_noted = SEEN.try_with(|all| all.borrow_mut().push(seen)).is_ok();
    if is_noted {
        STATE.set(State::Panicked);
    }
    is_noted && is_held_back
}

/// A debug build's checks of unsafe code abort at once. Stable Rust tells of that only in `Debug`.
fn can_unwind(info: &PanicHookInfo<'_>) -> bool {
    !format!("{info:?}").contains("can_unwind: false")
}
