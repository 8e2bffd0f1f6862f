//! What takes the console's place in a build without it. It never runs, so it is never given anything.

use std::ffi::{CStr, c_char};

use pulsewheel::pulse::pacing::Control;

use super::problem::Problem;
use crate::abi::pw_status::PW_UNSUPPORTED;

#[derive(Default)]
pub(crate) struct Console {}

impl Console {
    pub(crate) fn start(
        &self,
        _: Option<&CStr>,
        _: Option<&CStr>,
        _: Option<&CStr>,
    ) -> Result<*const c_char, Problem> {
        Err(Problem {
            status: PW_UNSUPPORTED,
            text: "this library was built without the feature `console`".into(),
        })
    }

    pub(crate) fn is_running(&self) -> bool {
        false
    }

    pub(crate) fn offer_control(&self, _: impl FnOnce() -> Control) {}

    pub(crate) fn publish<Game, Loop, Sweeps>(&self, _: Game, _: Loop, _: Sweeps) {}
}
