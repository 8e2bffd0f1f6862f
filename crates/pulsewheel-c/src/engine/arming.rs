//! How timers begin, and how they are cancelled.

use pulsewheel::{Error, EventId, Ticks, Timer};

use super::kinds::Behaviour;
use super::postbox::Letter;
use super::state::State;
use super::work::{Call, Work};
use crate::abi::pw_status::*;
use crate::abi::{Outcome, pw_timer, ticks};

impl State {
    /// # Safety
    /// Its kind is null or a string.
    #[inline(always)]
    unsafe fn work(&self, wanted: &pw_timer) -> Outcome<Work> {
        let callback = wanted.callback.filter(|_| !wanted.kind.is_null());
        let behaviour = Behaviour {
            callback: callback.ok_or(PW_NULL_ARGUMENT)?,
            destructor: wanted.destructor,
            repeats: wanted.every != 0,
        };
        if self.is_closing.get() {
            return Err(PW_CLOSED);
        }
        Ok(Work::Call(Call {
            payload: wanted.payload,
            // SAFETY: the caller's promise, and it is not null.
            kind: unsafe { self.kinds.find(wanted.kind, behaviour) }?,
        }))
    }

    /// # Safety
    /// Its kind is null or a string.
    #[inline(always)]
    pub(crate) unsafe fn arm(&self, wanted: &pw_timer) -> Outcome<EventId> {
        let (true, Ok(delay)) = (wanted.is_plain(), ticks(wanted.delay)) else {
            // SAFETY: the caller's promise.
            return unsafe { self.arm_any(wanted) };
        };
        // Two calls, so that each is compiled without the tests that it cannot need.
        // SAFETY: likewise.
        unsafe {
            match wanted.owner.bits {
                [0, 0] => self.arm_plain(wanted, Timer::after(delay)),
                _ => self.arm_plain(wanted, Timer::after(delay).owner(wanted.owner.get()?)),
            }
        }
    }

    #[inline(always)]
    unsafe fn arm_plain(&self, wanted: &pw_timer, timer: Timer) -> Outcome<EventId> {
        // SAFETY: as for `arm`.
        let work = unsafe { self.work(wanted) }?;
        Ok(self.timers(
            #[inline(always)]
            |timers| timers.schedule(timer, work).map_err(Error::from),
        )?)
    }

    #[inline(never)]
    unsafe fn arm_any(&self, wanted: &pw_timer) -> Outcome<EventId> {
        let (timer, every) = wanted.read()?;
        loop {
            // SAFETY: as for `arm`.
            let work = unsafe { self.work(wanted) }?;
            let armed = self.timers(|timers| match every {
                None => timers.schedule(timer, work),
                Some(every) => timers.repeat(timer, every, work),
            });
            match armed.map_err(Error::from) {
                Err(Error::Duplicate(holder)) if self.retire_if_spent(holder) => {}
                result => return Ok(result?),
            }
        }
    }

    /// A callback may schedule its successor under its own key. Its timer is then over.
    fn retire_if_spent(&self, id: EventId) -> bool {
        let is_spent = self.running.is_holding(id) && !self.running.changes().was_moved;
        if is_spent {
            _ = self.timers(|timers| timers.cancel(id));
            self.running.note(id, |it| it.was_removed = true);
        }
        is_spent
    }

    /// Returns the new timer, and the old one's work, for [`cancelled`](Self::cancelled).
    ///
    /// # Safety
    /// The kind of `wanted` is null or a string.
    pub(crate) unsafe fn replace(
        &self,
        old: EventId,
        wanted: &pw_timer,
    ) -> Outcome<(EventId, Work)> {
        let (timer, None) = wanted.read()? else {
            return Err(PW_OUT_OF_RANGE);
        };
        // SAFETY: the caller's promise.
        let work = unsafe { self.work(wanted) }?;
        self.timers(|timers| {
            let replaced = timers.get(old).cloned();
            let new = timers.replace(old, timer, work).map_err(Error::from)?;
            Ok((new, replaced.expect("only a pending timer is replaced")))
        })
    }

    pub(crate) fn cancel(&self, id: EventId) -> Outcome {
        self.cancelled(id, self.timers(|timers| timers.cancel(id))?);
        Ok(())
    }

    /// Says why not, if it is not.
    pub(crate) fn check_pending(&self, id: EventId) -> Outcome {
        Ok(self.timers(|timers| timers.delay_by(id, Ticks(0)))?)
    }

    pub(super) fn deliver(&self, letter: Letter) {
        match letter {
            Letter::Cancel(id) => _ = self.cancel(id),
            Letter::Schedule(timer, kind) => {
                // SAFETY: the kind is our copy.
                let armed = unsafe {
                    self.arm_any(&pw_timer {
                        kind: kind.as_ptr(),
                        ..timer
                    })
                };
                if let (Err(_), Some(destructor)) = (armed, timer.destructor) {
                    // SAFETY: the host gave it with this payload, and no timer has taken that over.
                    self.call_c(|_| unsafe { destructor(timer.payload, true) });
                }
            }
        }
    }

    /// Refuses every letter, and cancels every timer.
    pub(crate) fn close(&self) {
        self.is_closing.set(true);
        self.postbox
            .close()
            .into_iter()
            .for_each(|it| self.deliver(it));
        for id in self.timers(|timers| Vec::from_iter(timers.pending().map(|(id, _)| id))) {
            // A destructor may have cancelled it.
            _ = self.cancel(id);
        }
    }
}
