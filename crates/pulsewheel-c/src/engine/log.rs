//! Carries the library's `tracing` events to the host's callback.
//!
//! An event comes while the timers are borrowed, or on a thread of the console's, and the host's code
//! may run in neither place. So lines are kept, and handed over as a call ends.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_int, c_void};
use std::fmt::{Debug, Write};
use std::mem::{self, ManuallyDrop};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::subscriber::Interest;
use tracing::{Event, Level, Metadata, Subscriber, span};

use super::text::ascii;
use crate::abi::pw_log_callback;
use crate::abi::pw_log_level::{self, *};

/// If no scheduler with a log takes them, the later ones are lost.
const MOST_FROM_CONSOLES: usize = 64;

pub(crate) struct Line(pw_log_level, CString);

/// Present during a call on a scheduler that has a log.
fn heard<T>(work: impl FnOnce(&mut Option<Vec<Line>>) -> T) -> T {
    // With no destructor it is still there for a host that calls from `atexit`.
    thread_local! {
        static HEARD: ManuallyDrop<RefCell<Option<Vec<Line>>>> = const { ManuallyDrop::new(RefCell::new(None)) };
    }
    HEARD.with(|heard| work(&mut heard.borrow_mut()))
}

static FROM_CONSOLES: Mutex<Vec<Line>> = Mutex::new(Vec::new());

fn from_consoles() -> MutexGuard<'static, Vec<Line>> {
    FROM_CONSOLES.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub(crate) struct Log {
    callback: Cell<pw_log_callback>,
    payload: Cell<*mut c_void>,
}

impl Log {
    pub(crate) fn set(&self, callback: pw_log_callback, payload: *mut c_void) {
        static INSTALL: Once = Once::new();
        // The library has its own copy of `tracing`, unless a Rust host has it too, and then that
        // host's subscriber gets the lines.
        INSTALL.call_once(|| _ = tracing::subscriber::set_global_default(Listener));
        self.callback.set(callback);
        self.payload.set(payload);
    }

    /// Returns the lines that `work` logs, and any from the consoles' threads if `has_console`.
    #[inline]
    pub(crate) fn listen<T>(&self, has_console: bool, work: impl FnOnce() -> T) -> (T, Vec<Line>) {
        let outer = heard(|it| mem::replace(it, self.callback.get().map(|_| Vec::new())));
        let result = work();
        let mut lines = heard(|it| mem::replace(it, outer));
        if let Some(lines) = lines.as_mut().filter(|_| has_console) {
            lines.append(&mut from_consoles());
        }
        (result, lines.unwrap_or_default())
    }

    pub(crate) fn hand_over(&self, Line(level, text): Line) {
        if let Some(callback) = self.callback.get() {
            // SAFETY: the host gave it with this payload.
            unsafe { callback(self.payload.get(), level as c_int, text.as_ptr()) };
        }
    }
}

fn line_of(event: &Event<'_>) -> Line {
    let (mut message, mut fields) = (String::new(), String::new());
    event.record(&mut |field: &Field, value: &dyn Debug| {
        _ = match field.name() {
            "message" => write!(message, "{value:?}"),
            name => write!(fields, " {name}={value:?}"),
        }
    });
    let level = match *event.metadata().level() {
        Level::ERROR => PW_LOG_ERROR,
        Level::WARN => PW_LOG_WARNING,
        _ => PW_LOG_INFO,
    };
    let text = CString::new(ascii(&(message + &fields))).expect("a NUL would have been escaped");
    Line(level, text)
}

struct Listener;

impl Subscriber for Listener {
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        match metadata.target().starts_with("pulsewheel") {
            true => Interest::sometimes(),
            false => Interest::never(),
        }
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::INFO)
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        is_from_console(metadata) || heard(|it| it.is_some())
    }

    fn event(&self, event: &Event<'_>) {
        let line = line_of(event);
        if !is_from_console(event.metadata()) {
            heard(|it| it.as_mut().map(|lines| lines.push(line)));
        } else if let mut lines = from_consoles()
            && lines.len() < MOST_FROM_CONSOLES
        {
            lines.push(line);
        }
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}

fn is_from_console(metadata: &Metadata<'_>) -> bool {
    metadata.target().starts_with("pulsewheel_console")
}
