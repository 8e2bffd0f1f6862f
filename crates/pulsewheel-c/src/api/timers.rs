//! Arming, replacing and cancelling timers.

use std::ffi::{CStr, c_char, c_void};

use pulsewheel::{Error, EventId, Every, Ticks, Timer};

use crate::barrier::{Out, Outcome, ask, c_text, enter, ticks};
use crate::kinds::Behaviour;
use crate::pw_status::{self, *};
use crate::state::{Call, Work};
use crate::{pw_id, pw_owner, pw_scheduler};

/// A timer's work. It returns 0 when it is done, or a number of ticks after which to run again with
/// the same id, links and key. For a repeat, 0 keeps the beat, and a number moves its next run if
/// it has one.
pub type pw_callback =
    Option<unsafe extern "C" fn(scheduler: *mut pw_scheduler, payload: *mut c_void) -> i64>;

/// Frees a payload. It runs exactly once for every timer that was accepted, and never while that
/// timer's callback is running. `cancelled` is false only if the timer ended by running. If that
/// callback frees the timer's own entity, this runs after it, so it should touch only the payload.
pub type pw_destructor = Option<unsafe extern "C" fn(payload: *mut c_void, cancelled: bool)>;

/// The bits of `pw_timer.flags`.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum pw_flag {
    /// It goes before others of its tick, and gets a share of each pass under overload.
    PW_URGENT = 1,
    /// `key` is set.
    PW_KEYED = 2,
    /// A repeat counts from when each run happens, and not from when it was due.
    PW_FIXED_DELAY = 4,
    /// Repeats of one interval are dealt over its ticks.
    PW_SPREAD = 8,
}

/// What to schedule. Zero it, and then set `kind`, `callback` and whatever else you need.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_timer {
    /// Its name in diagnostics, of up to 255 bytes. A scheduler keeps up to 65,536 combinations of
    /// kind, callback and destructor.
    pub kind: *const c_char,
    /// What to run.
    pub callback: pw_callback,
    /// Optional.
    pub payload: *mut c_void,
    /// Optional.
    pub destructor: pw_destructor,
    /// Ticks until it runs, a repeat's first run too. From a callback, 0 is the next tick.
    pub delay: i64,
    /// Optional. It dies with its owner, its target or its tie.
    pub owner: pw_owner,
    /// Optional; it needs an owner.
    pub target: pw_owner,
    /// Optional; it needs an owner.
    pub tie: pw_owner,
    /// An owner has at most one timer with each key. It counts if it is not 0, or with `PW_KEYED`.
    pub key: u64,
    /// Ticks between the runs of a repeat, or 0 to run once. `pw_replace` takes only 0.
    pub every: i64,
    /// How many times a repeat runs, or 0 for ever.
    pub times: u32,
    /// Shifts each run of a repeat by up to this many ticks either way.
    pub jitter: u32,
    /// Any of `pw_flag`.
    pub flags: u32,
    /// For later releases. It must be zero.
    pub reserved: [u64; 4],
}

/// A `pw_timer` that has been checked as far as it can be without a scheduler.
pub(crate) struct Order {
    timer: Timer,
    every: Option<Every>,
    pub(crate) behaviour: Behaviour,
    pub(crate) payload: *mut c_void,
}

impl Order {
    /// With its kind.
    ///
    /// # Safety
    /// `wanted` is null or valid, and so is its kind, for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn read<'a>(wanted: *const pw_timer) -> Outcome<(Order, &'a CStr)> {
        // SAFETY: the caller's promise.
        let wanted = unsafe { wanted.as_ref() }.ok_or(PW_NULL_ARGUMENT)?;
        // SAFETY: likewise.
        let (kind, callback) = (
            unsafe { c_text(wanted.kind) }?,
            wanted.callback.ok_or(PW_NULL_ARGUMENT)?,
        );
        let order = Order {
            timer: wanted.timer()?,
            every: wanted.repeat()?,
            behaviour: Behaviour {
                callback,
                destructor: wanted.destructor,
                repeats: wanted.every != 0,
            },
            payload: wanted.payload,
        };
        Ok((order, kind))
    }
}

impl pw_timer {
    fn has(&self, flag: pw_flag) -> bool {
        self.flags & flag as u32 != 0
    }

    #[inline(always)]
    fn timer(&self) -> Outcome<Timer> {
        if self.flags >= 2 * pw_flag::PW_SPREAD as u32 || self.reserved != [0; 4] {
            return Err(PW_OUT_OF_RANGE);
        }
        let mut timer = Timer::after(ticks(self.delay)?);
        timer = self
            .owner
            .optional()?
            .map_or(timer, |owner| timer.owner(owner));
        timer = self
            .target
            .optional()?
            .map_or(timer, |target| timer.target(target));
        timer = self.tie.optional()?.map_or(timer, |tie| timer.tie(tie));
        if self.key != 0 || self.has(pw_flag::PW_KEYED) {
            timer = timer.key(self.key);
        }
        Ok(if self.has(pw_flag::PW_URGENT) {
            timer.urgent()
        } else {
            timer
        })
    }

    #[inline(always)]
    fn repeat(&self) -> Outcome<Option<Every>> {
        let (is_fixed_delay, is_spread) = (
            self.has(pw_flag::PW_FIXED_DELAY),
            self.has(pw_flag::PW_SPREAD),
        );
        let interval = ticks(self.every)?;
        if interval == Ticks(0) {
            let was_meant_to_repeat =
                self.times > 0 || self.jitter > 0 || is_fixed_delay || is_spread;
            return if was_meant_to_repeat {
                Err(PW_ZERO_INTERVAL)
            } else {
                Ok(None)
            };
        }
        let every = if is_fixed_delay {
            Every::delay(interval)
        } else {
            Every::rate(interval)
        };
        let every = if self.times > 0 {
            every.times(self.times)
        } else {
            every
        };
        let every = every.jitter(Ticks(self.jitter.into()));
        Ok(Some(if is_spread { every.spread() } else { every }))
    }
}

impl pw_scheduler {
    #[inline(always)]
    fn work(&self, order: &Order, kind: &CStr) -> Outcome<Work> {
        if self.is_closing.get() {
            return Err(PW_CLOSED);
        }
        Ok(Work::Call(Call {
            payload: order.payload,
            kind: self.kinds.find(kind, &order.behaviour)?,
        }))
    }

    #[inline(always)]
    pub(crate) fn arm(&self, order: &Order, kind: &CStr) -> Outcome<EventId> {
        loop {
            let work = self.work(order, kind)?;
            let armed = self.timers(|timers| match order.every {
                None => timers.schedule(order.timer, work),
                Some(every) => timers.repeat(order.timer, every, work),
            });
            match armed.map_err(|refused| refused.reason) {
                Err(Error::Duplicate(holder)) if self.retire_if_spent(holder) => {}
                result => return Ok(result?),
            }
        }
    }

    /// A callback may schedule its successor under its own key. Its timer is then over.
    #[cold]
    fn retire_if_spent(&self, id: EventId) -> bool {
        let is_spent = self.running.is_holding(id) && !self.running.was_moved.get();
        if is_spent {
            _ = self.timers(|timers| timers.cancel(id));
            self.running.ended.set(Some(false));
        }
        is_spent
    }
}

/// Arms a timer. `id` is optional. If it fails, the payload is still the caller's: no destructor runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_schedule(
    scheduler: *mut pw_scheduler,
    timer: *const pw_timer,
    id: *mut pw_id,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let (order, kind) = Order::read(timer)?;
            Out::new(id).set(scheduler.arm(&order, kind)?.into());
            Ok(())
        })
    }
}

/// Arms a timer that runs once and may take the key of `old`, and then cancels `old`. If it fails,
/// `old` stays. `id` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_replace(
    scheduler: *mut pw_scheduler,
    old: pw_id,
    timer: *const pw_timer,
    id: *mut pw_id,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let (old, (order, kind)) = (old.get()?, Order::read(timer)?);
            if order.every.is_some() {
                return Err(PW_OUT_OF_RANGE);
            }
            let (work, replaced) = (
                scheduler.work(&order, kind)?,
                scheduler.timers(|timers| timers.get(old).cloned()),
            );
            let new = scheduler
                .timers(|timers| timers.replace(old, order.timer, work))
                .map_err(Error::from)?;
            Out::new(id).set(new.into());
            replaced
                .into_iter()
                .for_each(|work| scheduler.cancelled(old, work));
            Ok(())
        })
    }
}

/// Cancels a timer, and runs its destructor. If it is the running one, that waits until its callback
/// has returned, and what the callback returns is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_cancel(scheduler: *mut pw_scheduler, id: pw_id) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, |scheduler| scheduler.cancel(id.get()?)) }
}

impl pw_scheduler {
    pub(crate) fn cancel(&self, id: EventId) -> Outcome {
        self.cancelled(id, self.timers(|timers| timers.cancel(id))?);
        Ok(())
    }
}

/// Finds the timer with this key. A zeroed owner stands for the timers that have none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_find(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    key: u64,
    id: *mut pw_id,
) -> pw_status {
    let find = |scheduler: &pw_scheduler| {
        let owner = owner.optional()?;
        scheduler
            .timers(|timers| timers.find(owner, key))
            .map(pw_id::from)
            .ok_or(PW_NOT_FOUND)
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, id, find) }
}
