//! Timers whose scripts have no time left on this tick. They wait here, in order, and are never lost.
//!
//! Arming them again for the next tick would put them behind those that did run, on every tick.

use pulsewheel::{Host, Ticks};

use super::state::Engine;
use crate::error::Error;
use crate::share::Work;
use crate::wake::Wake;

impl<H: Host<Event: From<Wake> + Clone>> Engine<H> {
    pub(crate) fn wake(&self, host: &mut H, wake: &Wake) -> Result<(), Error> {
        let (version, tick) = (wake.version(), host.scheduler().now());
        if !version.belongs_with(&self.graveyard) {
            return Ok(());
        }
        self.footprints.borrow().prefetch(host.scheduler());
        // Those who have waited go first, or scripts that are never late could take all the time.
        if !self.backlog.borrow().is_empty() && !self.is_running() {
            self.run_backlog(host);
        }
        if self.catch_up.borrow().is(wake) {
            self.catch_up.take();
        } else if !wake.is_wanted(host.scheduler()) {
            wake.end();
            // A roll back may have brought its timers back, and a repeat would stay for ever.
            if version.is_retired() {
                version.retire(host.scheduler());
            }
        } else if !self.backlog.borrow().has(version)
            && self.admit(version, tick, Work::Timer).is_ok()
        {
            return self.run_timer(host, wake);
        } else if wake.defer() {
            self.backlog.borrow_mut().push(version, wake.clone());
        }
        Ok(())
    }

    /// While there is a backlog, one timer is pending for it. It shows as the script that is
    /// furthest behind. If the scheduler refuses it or loses it, the engine's next call tries again.
    pub(crate) fn keep_catching_up(&self, host: &mut H) {
        let backlog = self.backlog.borrow();
        if backlog.is_empty() || self.catch_up.borrow().upgrade().is_some() {
            return;
        }
        if let Some(wake) = backlog.longest().map(|version| Wake::new(version, None))
            && self
                .schedule(host.scheduler(), &wake, Ticks(1), None)
                .is_ok()
        {
            self.catch_up.replace(wake.downgrade());
        }
    }

    /// The script that has had the least time on this tick goes next.
    fn run_backlog(&self, host: &mut H) {
        let tick = host.scheduler().now();
        let next = || (self.backlog.borrow_mut()).pop(|it| self.admit(it, tick, Work::Timer).ok());
        while let Some((_, wake)) = next() {
            let scheduler = host.scheduler();
            let is_stopped =
                |owner| scheduler.owner_is_paused(owner) || scheduler.owner_is_held(owner);
            if !wake.is_wanted(scheduler) {
                wake.end();
            } else if wake.owner().is_some_and(is_stopped) {
                if !wake.put_back(|| self.schedule(scheduler, &wake, Ticks(0), None).ok()) {
                    // The scheduler is full, but may not be on the next tick.
                    return self.backlog.borrow_mut().push(wake.version(), wake.clone());
                }
            } else {
                // It has been reported.
                _ = self.run_timer(host, &wake);
            }
            self.clean_up(host);
        }
    }
}
