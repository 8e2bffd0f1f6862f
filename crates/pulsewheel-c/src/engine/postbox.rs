//! Where other threads leave timers to arm and cancel.
//!
//! It is not the Rust library's mailbox, which drops a refused event on whichever thread has it. A
//! destructor must run on the game thread.

use std::collections::VecDeque;
use std::ffi::CString;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pulsewheel::EventId;

use super::kinds::LONGEST_NAME;
use crate::abi::pw_status::*;
use crate::abi::{Outcome, c_text, pw_timer};

const MOST_WAITING: usize = 65_536;
const MOST_IN_A_TICK: usize = 4_096;

pub(crate) enum Letter {
    /// With a copy of its kind, as the host's may be gone.
    Schedule(pw_timer, CString),
    Cancel(EventId),
}

// SAFETY: posting a payload is the host's promise that it may go to the game thread.
unsafe impl Send for Letter {}

impl Letter {
    /// # Safety
    /// Its kind is null or a string.
    pub(crate) unsafe fn scheduling(timer: &pw_timer) -> Outcome<Letter> {
        _ = timer.read()?;
        // SAFETY: the caller's promise.
        match unsafe { c_text(timer.kind) }? {
            kind if kind.count_bytes() > LONGEST_NAME => Err(PW_OUT_OF_RANGE),
            kind => Ok(Letter::Schedule(*timer, kind.into())),
        }
    }
}

#[derive(Default)]
struct Letters {
    waiting: VecDeque<Letter>,
    is_closed: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Postbox(Arc<Mutex<Letters>>);

impl Postbox {
    fn letters(&self) -> MutexGuard<'_, Letters> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn post(&self, letter: Letter) -> Outcome {
        match &mut *self.letters() {
            Letters {
                is_closed: true, ..
            } => return Err(PW_CLOSED),
            Letters { waiting, .. } if waiting.len() == MOST_WAITING => return Err(PW_FULL),
            Letters { waiting, .. } => waiting.push_back(letter),
        }
        Ok(())
    }

    /// One tick's letters. They are taken out together, as a destructor may post.
    pub(crate) fn collect(&self) -> Vec<Letter> {
        let waiting = &mut self.letters().waiting;
        Vec::from_iter(waiting.drain(..MOST_IN_A_TICK.min(waiting.len())))
    }

    /// Returns all that were waiting.
    pub(crate) fn close(&self) -> Vec<Letter> {
        let mut letters = self.letters();
        letters.is_closed = true;
        std::mem::take(&mut letters.waiting).into()
    }
}
