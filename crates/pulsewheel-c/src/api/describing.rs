//! Diagnostics, as text for an immortal's screen or a log.

use std::ffi::{CString, c_char, c_int};
use std::fmt::Display;

use pulsewheel::diagnostics::Query;

use crate::barrier::{Outcome, ask, enter, text};
use crate::pw_status::{self, *};
use crate::{pw_owner, pw_scheduler};

/// What `pw_describe` can tell of.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum pw_topic {
    /// Counts, debt and the last pass.
    PW_HEALTH = 1,
    /// Each job's state.
    PW_JOBS = 2,
    /// Each sweep's period and offset.
    PW_SWEEPS = 3,
    /// Cost and lateness by kind. It needs `PW_ANALYTICS_WINDOW`.
    PW_KINDS = 4,
}

impl pw_scheduler {
    fn keep(&self, lines: impl IntoIterator<Item = impl Display>) -> *const c_char {
        let text = String::from_iter(lines.into_iter().map(|line| format!("{line}\n")));
        let mut kept = self.description.borrow_mut();
        *kept = CString::new(text).expect("names come from C, so they hold no NUL");
        kept.as_ptr()
    }

    fn describe(&self, topic: c_int) -> Outcome<*const c_char> {
        let is = |known: pw_topic| topic == known as c_int;
        Ok(match () {
            () if is(pw_topic::PW_HEALTH) => self.keep([self.timers(|timers| timers.health())]),
            () if is(pw_topic::PW_JOBS) => {
                self.keep(self.jobs.try_borrow().map_err(|_| PW_IN_CALLBACK)?.list())
            }
            () if is(pw_topic::PW_SWEEPS) => {
                let sweeps = self.sweeps.borrow_mut().plan().sweeps;
                self.keep(
                    sweeps.iter().map(|it| {
                        format!("{:?}: every {}, offset {}", it.name, it.every, it.offset)
                    }),
                )
            }
            () if is(pw_topic::PW_KINDS) => match self.timers(|timers| timers.analytics()) {
                Some(analytics) => self.keep([analytics]),
                None => self.keep(["analytics are off"]),
            },
            () => return Err(PW_OUT_OF_RANGE),
        })
    }
}

/// Lines about a `pw_topic`, for people. They last until the next description, or `pw_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_describe(
    scheduler: *mut pw_scheduler,
    topic: c_int,
    description: *mut *const c_char,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, description, |scheduler| {
            scheduler.describe(topic)
        })
    }
}

/// `pw_describe`, with a line for each of up to `most` pending timers. A null `kind` is any kind, and a
/// zeroed `owner` any owner. Without an owner, it may look at every timer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_describe_timers(
    scheduler: *mut pw_scheduler,
    kind: *const c_char,
    owner: pw_owner,
    most: usize,
    description: *mut *const c_char,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, description, |scheduler| {
            let query = text(kind).into_iter().fold(Query::all(), Query::kind);
            let mut next = Some(owner.optional()?.into_iter().fold(query, Query::owner));
            let pages = std::iter::from_fn(|| {
                let query = next.take()?;
                let page = scheduler.timers(|timers| timers.inspect(&query));
                next = page.next;
                Some(page.timers)
            });
            Ok(scheduler.keep(pages.flatten().take(most)))
        })
    }
}

/// Checks the scheduler against itself, visiting every timer. After `PW_CORRUPT`, `PW_HEALTH` says what
/// is wrong.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_check_invariants(scheduler: *mut pw_scheduler) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            scheduler
                .timers(|timers| timers.check_invariants())
                .map_err(|_| PW_CORRUPT)
        })
    }
}
