//! Scheduling and cancelling from other threads.
//!
//! It is not the Rust library's mailbox, which drops a refused event on whichever thread has it. A
//! destructor must run on the game thread.

use std::collections::VecDeque;
use std::ffi::CString;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pulsewheel::EventId;

use crate::barrier::{Outcome, ask, guarded};
use crate::kinds::LONGEST_NAME;
use crate::pw_status::{self, *};
use crate::timers::Order;
use crate::{pw_id, pw_scheduler, pw_timer};

const MOST_WAITING: usize = 65_536;
const MOST_IN_A_TICK: usize = 4_096;

enum Letter {
    Schedule(Order, CString),
    Cancel(EventId),
}

// SAFETY: posting a payload is the host's promise that it may go to the game thread.
unsafe impl Send for Letter {}

#[derive(Default)]
struct Letters {
    waiting: VecDeque<Letter>,
    is_closed: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Postbox(Arc<Mutex<Letters>>);

/// A way to a scheduler that any number of threads may use at once. It may outlast the scheduler.
pub struct pw_mailbox(Postbox);

impl Postbox {
    fn letters(&self) -> MutexGuard<'_, Letters> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(&self, letter: Letter) -> Outcome {
        match &mut *self.letters() {
            Letters {
                is_closed: true, ..
            } => return Err(PW_CLOSED),
            Letters { waiting, .. } if waiting.len() == MOST_WAITING => return Err(PW_FULL),
            Letters { waiting, .. } => waiting.push_back(letter),
        }
        Ok(())
    }

    pub(crate) fn deliver(&self, scheduler: &pw_scheduler) {
        self.deliver_up_to(MOST_IN_A_TICK, scheduler);
    }

    /// The scheduler is closing, so it refuses them all.
    pub(crate) fn close(&self, scheduler: &pw_scheduler) {
        self.letters().is_closed = true;
        self.deliver_up_to(MOST_WAITING, scheduler);
    }

    fn deliver_up_to(&self, most: usize, scheduler: &pw_scheduler) {
        // Taken out first, as a destructor may post.
        let batch = {
            let waiting = &mut self.letters().waiting;
            Vec::from_iter(waiting.drain(..most.min(waiting.len())))
        };
        for letter in batch {
            match letter {
                Letter::Cancel(id) => _ = scheduler.cancel(id),
                Letter::Schedule(order, kind) => {
                    if let (Err(_), Some(destructor)) =
                        (scheduler.arm(&order, &kind), order.behaviour.destructor)
                    {
                        // SAFETY: the host gave it with this payload, and no timer has taken that over.
                        scheduler.call_c(|_| unsafe { destructor(order.payload, true) });
                    }
                }
            }
        }
    }
}

/// Makes a mailbox, on the scheduler's thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_mailbox_new(
    scheduler: *mut pw_scheduler,
    mailbox: *mut *mut pw_mailbox,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, mailbox, |scheduler| {
            Ok(Box::into_raw(Box::new(pw_mailbox(
                scheduler.postbox.clone(),
            ))))
        })
    }
}

/// Frees a mailbox, on any thread, once no other is using it. What it has posted still arrives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_mailbox_free(mailbox: *mut pw_mailbox) -> pw_status {
    if mailbox.is_null() {
        return PW_NULL_ARGUMENT;
    }
    guarded(|| {
        // SAFETY: the crate's contract; it came from `Box::into_raw`.
        drop(unsafe { Box::from_raw(mailbox) });
        Ok(())
    })
}

/// From any thread, has a timer armed at the start of a tick. Each tick takes 4,096 letters, and 65,536
/// can wait. If this fails, the payload is still the caller's. If the scheduler refuses the timer later,
/// as when its owner has gone, the destructor runs on the scheduler's thread as for a cancel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_post(mailbox: *const pw_mailbox, timer: *const pw_timer) -> pw_status {
    // SAFETY: the crate's contract.
    guarded(|| unsafe {
        let (mailbox, (order, kind)) = (
            mailbox.as_ref().ok_or(PW_NULL_ARGUMENT)?,
            Order::read(timer)?,
        );
        if kind.count_bytes() > LONGEST_NAME {
            return Err(PW_OUT_OF_RANGE);
        }
        mailbox.0.post(Letter::Schedule(order, kind.into()))
    })
}

/// From any thread, has a timer cancelled at the start of a tick, if it is still pending.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_post_cancel(mailbox: *const pw_mailbox, id: pw_id) -> pw_status {
    // SAFETY: the crate's contract.
    let mailbox = unsafe { mailbox.as_ref() };
    guarded(|| {
        mailbox
            .ok_or(PW_NULL_ARGUMENT)?
            .0
            .post(Letter::Cancel(id.get()?))
    })
}
