//! Making and freeing a scheduler.

use std::time::Duration;

use pulsewheel::diagnostics::AnalyticsConfig;
use pulsewheel::{Config, Rate, Scheduler};

use crate::barrier::{Out, Outcome, guarded, on_its_thread};
use crate::pw_scheduler;
use crate::pw_status::{self, *};

/// The settings of `pw_new_with`.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum pw_setting_name {
    /// Microseconds that a pass may take, up to a second; 0 is no limit. Half a tick by default.
    PW_TIME_BUDGET_US = 1,
    /// Events that a pass may run, up to 1,000,000; 0, the default, is no limit.
    PW_EVENT_BUDGET = 2,
    /// The most extra microseconds when events are overdue. A tenth of a tick by default.
    PW_CATCH_UP_TIME_US = 3,
    /// The most extra events when events are overdue; 4,000 by default.
    PW_CATCH_UP_EVENTS = 4,
    /// The percent of a pass that goes to urgent timers first, up to 90; 20 by default.
    PW_URGENT_SHARE = 5,
    /// Timers past this many are refused with `PW_FULL`; 2^26 by default.
    PW_MAX_PENDING = 6,
    /// Seeds the jitter.
    PW_SEED = 7,
    /// Measures each kind over this many ticks, up to 100,000, for `PW_KINDS`; 0, the default, is off.
    PW_ANALYTICS_WINDOW = 8,
}

/// One setting.
#[repr(C)]
pub struct pw_setting {
    /// A `pw_setting_name`.
    pub name: u32,
    /// Its value.
    pub value: u64,
}

/// Makes a scheduler for this thread, with the budgets that suit `rate`: 1 to 1,000 ticks a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_new(rate: u32, scheduler: *mut *mut pw_scheduler) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe { pw_new_with(rate, std::ptr::null(), 0, scheduler) }
}

/// `pw_new`, with `count` settings changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_new_with(
    rate: u32,
    settings: *const pw_setting,
    count: usize,
    scheduler: *mut *mut pw_scheduler,
) -> pw_status {
    // SAFETY: the crate's contract.
    guarded(|| unsafe {
        let settings = match count {
            0 => &[],
            _ if settings.is_null() => return Err(PW_NULL_ARGUMENT),
            _ => std::slice::from_raw_parts(settings, count),
        };
        Out::new(scheduler)
            .required()?
            .set(Box::into_raw(Box::new(build(rate, settings)?)));
        Ok(())
    })
}

fn build(rate: u32, settings: &[pw_setting]) -> Outcome<pw_scheduler> {
    use pw_setting_name::*;
    fn narrow<T: TryFrom<u64>>(value: u64) -> Outcome<T> {
        T::try_from(value).map_err(|_| PW_OUT_OF_RANGE)
    }
    let rate = Rate::new(rate).map_err(|_| PW_OUT_OF_RANGE)?;
    let (mut config, mut window) = (Config::for_rate(rate), 0);
    for &pw_setting { name, value } in settings {
        let is = |known: pw_setting_name| name == known as u32;
        match () {
            () if is(PW_TIME_BUDGET_US) => {
                config = config.time_budget(Duration::from_micros(value))
            }
            () if is(PW_EVENT_BUDGET) => config = config.event_budget(narrow(value)?),
            () if is(PW_CATCH_UP_TIME_US) => {
                config = config.catch_up_time(Duration::from_micros(value))
            }
            () if is(PW_CATCH_UP_EVENTS) => config = config.catch_up_events(narrow(value)?),
            () if is(PW_URGENT_SHARE) => config = config.urgent_share(narrow(value)?),
            () if is(PW_MAX_PENDING) => config = config.max_pending(narrow(value)?),
            () if is(PW_SEED) => config = config.seed(value),
            () if is(PW_ANALYTICS_WINDOW) => window = narrow(value)?,
            () => return Err(PW_OUT_OF_RANGE),
        }
    }
    let mut timers = Scheduler::with_config(config).map_err(|_| PW_OUT_OF_RANGE)?;
    if window > 0 {
        timers
            .start_analytics(AnalyticsConfig::default().window(window))
            .map_err(|_| PW_OUT_OF_RANGE)?;
    }
    Ok(pw_scheduler::new(timers, rate))
}

/// Cancels every timer and every letter in the mailbox, with their destructors, and frees the
/// scheduler. Those destructors may still call it, but cannot schedule.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_free(scheduler: *mut pw_scheduler) -> pw_status {
    guarded(|| {
        // SAFETY: the crate's contract.
        let shared = unsafe { on_its_thread(scheduler) }?;
        if shared.depth.get() > 0 {
            return Err(PW_IN_CALLBACK);
        }
        shared.is_closing.set(true);
        shared.postbox.close(shared);
        for id in shared.timers(|timers| Vec::from_iter(timers.pending().map(|(id, _)| id))) {
            // A destructor may have cancelled it.
            if let Ok(work) = shared.timers(|timers| timers.cancel(id)) {
                shared.cancelled(id, work);
            }
        }
        // SAFETY: it came from `Box::into_raw`, and no call on it is under way.
        drop(unsafe { Box::from_raw(scheduler) });
        Ok(())
    })
}
