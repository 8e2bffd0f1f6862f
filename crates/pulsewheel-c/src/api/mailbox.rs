//! Scheduling and cancelling from other threads.

use super::barrier::{ask, guarded};
use crate::abi::pw_status::{self, *};
use crate::abi::{pw_id, pw_scheduler, pw_timer};
use crate::engine::{Letter, Postbox};

/// A way to a scheduler that any number of threads may use at once. It may outlast the scheduler.
pub struct pw_mailbox(Postbox);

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
        let (mailbox, timer) = mailbox
            .as_ref()
            .zip(timer.as_ref())
            .ok_or(PW_NULL_ARGUMENT)?;
        mailbox.0.post(Letter::scheduling(timer)?)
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
