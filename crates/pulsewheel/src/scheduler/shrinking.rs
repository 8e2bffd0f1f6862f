//! Giving memory back.

use super::{Event, Scheduler};

impl<E: Event> Scheduler<E> {
    /// Gives back the room that a spike of timers or owners left unused, which also makes
    /// snapshots small again. Pending timers keep their ids and their order, and old ids stay
    /// refused.
    ///
    /// It takes time in proportion to the room held, so call it after a spike and not on every
    /// tick. It changes which ids are issued next, so a replay must make the same call.
    ///
    /// ```
    /// use pulsewheel::{Scheduler, Ticks};
    ///
    /// let mut scheduler = Scheduler::new();
    /// let sunrise = scheduler.schedule(Ticks(900), "sunrise")?;
    /// for _ in 0..3_000 {
    ///     scheduler.schedule(Ticks(0), "a spark fades")?;
    /// }
    /// while scheduler.len() > 1 {
    ///     scheduler.run_tick(|_, _| {});
    /// }
    /// scheduler.shrink_to_fit();
    /// assert_eq!(scheduler.health().capacity.slots, 1);
    /// assert_eq!(scheduler.get(sunrise), Some(&"sunrise"));
    /// # Ok::<(), pulsewheel::Error>(())
    /// ```
    pub fn shrink_to_fit(&mut self) {
        self.timers.shrink_to_fit();
        self.agenda.shrink_to_fit(&mut self.timers);
        let record = |slot| self.timers.get(slot).map(|(_, record, _)| record);
        (self.rhythms).retain(|slot, _| record(slot).is_some_and(|it| it.repeats()));
        (self.fines).retain(|slot, _| record(slot).is_some_and(|it| it.is_special()));
        (self.watches).retain(|slot, _| record(slot).is_some_and(|it| it.is_routine()));
        (self.relations).shrink_to_fit(|slot| record(slot).is_some_and(|it| it.is_bonded()));
        (self.scratch, self.paced, self.moves) = Default::default();
        self.unresumed.shrink_to_fit();
        for wakes in self.wakes.iter_mut().flat_map(|lanes| lanes.iter_mut()) {
            wakes.shrink_to_fit();
        }
    }
}
