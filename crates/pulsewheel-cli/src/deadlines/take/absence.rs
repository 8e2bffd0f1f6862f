//! Tells the operator once when the store goes away, and again when it is back.

use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use pulsewheel_durable::Error;

use crate::interrupt::GLANCE;
use crate::output;

/// A call that takes this long is stuck. A frozen server gives no error, so only the wait shows it.
const STUCK: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub(super) struct Absence(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    call_began: Option<Instant>,
    is_away: bool,
}

impl Absence {
    pub(super) fn watch() -> Absence {
        let absence = Absence::default();
        let watched = absence.clone();
        thread::spawn(move || {
            loop {
                thread::sleep(GLANCE);
                let mut state = watched.state();
                if state
                    .call_began
                    .is_some_and(|began| began.elapsed() >= STUCK)
                {
                    state.warn(format_args!(
                        "it has not answered for {} s",
                        STUCK.as_secs()
                    ));
                }
            }
        });
        absence
    }

    pub(super) fn during<T>(&self, call: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        self.state().call_began = Some(Instant::now());
        let answer = call();
        let mut state = self.state();
        state.call_began = None;
        match &answer {
            Ok(_) if state.is_away => {
                state.is_away = false;
                output::tell("the store is back");
            }
            Err(error @ Error::Database(_)) => state.warn(error),
            _ => {}
        }
        answer
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn warn(&mut self, why: impl Display) {
        if !self.is_away {
            self.is_away = true;
            output::tell(&format!("warning: waiting for the store: {why}"));
        }
    }
}
