//! Making and freeing a scheduler.

use std::ffi::c_char;
use std::time::Duration;

use pulsewheel::pulse::pacing::Overrun;
use pulsewheel::{Config, Rate, Tick};

use super::barrier::{guarded, on_its_thread};
use crate::abi::pw_status::{self, *};
use crate::abi::{Out, Outcome, items, pw_scheduler};
use crate::engine::{Settings, State};

const MOST_OWED: u64 = 10_000;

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
    /// With 1, time is counted as in a Diku. Ticks are numbered from 1, and a call between ticks
    /// counts from the tick that has just run, so a delay of 1 runs in the coming tick. With 0, the
    /// default, such a call counts from the coming tick.
    PW_COUNT_FROM_LAST_TICK = 9,
    /// The most ticks that `pw_pace` owes after a stall, from 1 to 10,000; 5 by default. The rest
    /// are dropped, and game time falls behind by them.
    PW_MAX_OWED = 10,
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
        let (settings, out) = (items(settings, count)?, Out::new(scheduler).required()?);
        let state = State::new(read_settings(rate, settings)?).map_err(|_| PW_OUT_OF_RANGE)?;
        out.set(Box::into_raw(Box::new(state)).cast());
        Ok(())
    })
}

fn read_settings(rate: u32, settings: &[pw_setting]) -> Outcome<Settings> {
    use pw_setting_name::*;
    fn narrow<T: TryFrom<u64>>(value: u64) -> Outcome<T> {
        T::try_from(value).map_err(|_| PW_OUT_OF_RANGE)
    }
    let rate = Rate::new(rate).map_err(|_| PW_OUT_OF_RANGE)?;
    let (mut config, mut window) = (Config::for_rate(rate), 0);
    let (mut counts_from_last_tick, mut overrun) = (false, Overrun::default());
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
            () if is(PW_COUNT_FROM_LAST_TICK) && value <= 1 => counts_from_last_tick = value == 1,
            () if is(PW_MAX_OWED) && (1..=MOST_OWED).contains(&value) => {
                overrun = Overrun::CatchUp(narrow(value)?)
            }
            () => return Err(PW_OUT_OF_RANGE),
        }
    }
    Ok(Settings {
        rate,
        config: config.start_at(Tick(counts_from_last_tick.into())),
        window,
        counts_from_last_tick,
        overrun,
    })
}

/// Cancels every timer and every letter in the mailbox, with their destructors, and frees the
/// scheduler. Those destructors may still call it, but cannot schedule.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_free(scheduler: *mut pw_scheduler) -> pw_status {
    guarded(|| {
        // SAFETY: the crate's contract.
        let state = unsafe { on_its_thread(scheduler) }?;
        state.outside_callbacks()?;
        state.close();
        // SAFETY: it came from `Box::into_raw`, and no call on it is under way.
        drop(unsafe { Box::from_raw(scheduler.cast::<State>()) });
        Ok(())
    })
}

/// The version of the library that is running, such as "0.1.1". `PW_VERSION` is the header's.
#[unsafe(no_mangle)]
pub extern "C" fn pw_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
