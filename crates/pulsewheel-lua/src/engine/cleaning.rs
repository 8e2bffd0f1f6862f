//! Closes the `<close>` values of calls that will not go on. It does so only between calls, so no
//! script sees a clean-up in the middle of its own code.

use std::sync::Arc;

use pulsewheel::Host;

use super::state::Engine;
use crate::share::Work;
use crate::version::Version;
use crate::wake::Wake;

impl<H: Host<Event: From<Wake> + Clone>> Engine<H> {
    /// Runs the clean-ups that this tick has room for.
    #[inline]
    pub(crate) fn clean_up(&self, host: &mut H) {
        if self.graveyard.is_occupied() && !self.is_running() {
            self.empty_graveyard(host);
        }
    }

    pub(crate) fn waiting_clean_ups(&self) -> usize {
        self.graveyard.with(|graves| graves.len())
    }

    fn empty_graveyard(&self, host: &mut H) {
        let tick = host.scheduler().now();
        let rank = |version: &Version| self.admit(version, tick, Work::CleanUp).ok();
        let next = || self.graveyard.with(|graves| graves.pop(rank));
        let mut retired = Vec::<Arc<Version>>::new();
        while let Some((version, grave)) = next() {
            self.close(host, &version, grave);
            if version.is_retired() && !retired.iter().any(|it| Arc::ptr_eq(it, &version)) {
                retired.push(version);
            }
        }
        let mut shelf = self.shelf.borrow_mut();
        for version in retired {
            if let Err(error) = shelf[version.script].inherit(&version, self.limits().saved_size) {
                shelf.report(version.script, &error);
            }
        }
    }
}
