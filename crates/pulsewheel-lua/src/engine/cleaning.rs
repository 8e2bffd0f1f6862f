//! Closes the `<close>` values of calls that will not go on. It does so only between calls, so no
//! script sees a clean-up in the middle of its own code.

use pulsewheel::Host;

use super::state::Engine;
use crate::rules::Nanos;
use crate::share::Work;
use crate::version::Version;
use crate::wake::Wake;

impl<H: Host<Event: From<Wake> + Clone>> Engine<H> {
    /// Runs the clean-ups that this tick has room for.
    #[inline]
    pub(crate) fn clean_up(&self, host: &mut H) {
        if self.graveyard.is_occupied() && !self.is_running() {
            let tick = host.scheduler().now();
            self.close_graves(host, |version| {
                self.admit(version, tick, Work::CleanUp).ok()
            });
        }
    }

    /// Runs them all, however long that takes.
    pub(super) fn finish_cleaning(&self, host: &mut H) {
        if !self.is_running() {
            self.close_graves(host, |_| Some(0));
        }
    }

    fn close_graves(&self, host: &mut H, rank: impl Fn(&Version) -> Option<Nanos>) {
        while let Some((version, grave)) = self.graveyard.with(|graves| graves.pop(&rank)) {
            self.close(host, &version, grave);
        }
    }
}
