//! Changing how an owner's time runs: pauses, holds, scales and jumps. Each reaches all that is
//! below the owner, and costs in proportion to that.

use super::relations::Controls;
use super::{Error, Event, Owner, Scheduler};
use crate::time::{Ticks, TimeScale};

const MOST_ELAPSED: Ticks = Ticks(1 << 40);

impl<E: Event> Scheduler<E> {
    /// Freezes the timers of an owner and of all below it, and any that they are given meanwhile.
    /// Pauses nest: each needs its own [`resume_owner`](Self::resume_owner).
    ///
    /// For a pause that ends by itself, such as a stun, use [`Timer::pausing`](crate::Timer::pausing).
    pub fn pause_owner(&mut self, owner: Owner) -> Result<(), Error> {
        self.control(owner, |it| it.pauses = it.pauses.saturating_add(1))
    }

    /// Undoes one [`pause_owner`](Self::pause_owner) of this owner. Does nothing if there is none.
    pub fn resume_owner(&mut self, owner: Owner) -> Result<(), Error> {
        self.control(owner, |it| it.pauses = it.pauses.saturating_sub(1))
    }

    /// How many calls of [`pause_owner`](Self::pause_owner) on a live owner have yet to be undone.
    /// Pauses from above it, and from timers, are not counted.
    pub fn owner_pauses(&self, owner: Owner) -> Option<u64> {
        Some(self.controls(owner).ok()?.pauses.into())
    }

    /// Lets the time of an owner and of all below it run on, but hands out none of their timers.
    /// Those that fall due wait, and are no burden on the budget. Holds nest: each needs its own
    /// [`release_owner`](Self::release_owner).
    ///
    /// For a hold that ends by itself, such as a cast, use [`Timer::holding`](crate::Timer::holding).
    pub fn hold_owner(&mut self, owner: Owner) -> Result<(), Error> {
        self.control(owner, |it| it.holds = it.holds.saturating_add(1))
    }

    /// Undoes one [`hold_owner`](Self::hold_owner) of this owner. Does nothing if there is none.
    /// The timers keep their deadlines, so those that fell due run first, and are
    /// [late](crate::Fired::late).
    pub fn release_owner(&mut self, owner: Owner) -> Result<(), Error> {
        self.control(owner, |it| it.holds = it.holds.saturating_sub(1))
    }

    /// [`owner_pauses`](Self::owner_pauses), for calls of [`hold_owner`](Self::hold_owner).
    pub fn owner_holds(&self, owner: Owner) -> Option<u64> {
        Some(self.controls(owner).ok()?.holds.into())
    }

    /// Makes an owner's time run faster or slower from now on, for the timers that it has and those
    /// that it is given. It replaces the owner's scale, and multiplies with those above and below.
    ///
    /// Every [`Ticks`] given for such a timer, and its [`remaining`](Self::remaining), is in its
    /// owner's time. Every [`Tick`](crate::Tick) is the scheduler's. Fractions of a tick are kept,
    /// so no rounding piles up.
    ///
    /// ```
    /// use pulsewheel::{Scheduler, Tick, Ticks, TimeScale, Timer};
    ///
    /// let mut scheduler = Scheduler::new();
    /// let mage = scheduler.add_owner(7);
    /// let cast = scheduler.schedule(Timer::after(Ticks(60)).owner(mage), "fireball")?;
    /// scheduler.set_time_scale(mage, TimeScale::percent(150))?;
    /// assert_eq!(scheduler.remaining(cast), Some(Ticks(60)));
    /// assert_eq!(scheduler.runs_at(cast), Some(Tick(40)));
    /// # Ok::<(), pulsewheel::Error>(())
    /// ```
    pub fn set_time_scale(&mut self, owner: Owner, scale: TimeScale) -> Result<(), Error> {
        self.control(owner, |it| it.scale = scale)
    }

    /// A live owner's own scale, leaving out those above it.
    pub fn time_scale(&self, owner: Owner) -> Option<TimeScale> {
        Some(self.controls(owner).ok()?.scale)
    }

    /// Calls [`delay_by`](Self::delay_by) for each timer of an owner and of all below it, earliest
    /// deadline first. `ticks` are in this owner's time.
    pub fn delay_owner(&mut self, owner: Owner, ticks: Ticks) -> Result<(), Error> {
        let root = self.relations.slot(owner)?;
        if ticks > Ticks(0) {
            self.shift_within(root, ticks, Self::add_work);
        }
        Ok(())
    }

    /// Lets `ticks` of an owner's time pass at once, for it and all below it: a player was offline,
    /// or a chunk unloaded. Timers that are paused are left as they are.
    ///
    /// One-shots that fall due run in the next pass. A `rate` repeat runs once, counts its other
    /// beats as [missed](crate::Fired::missed), and keeps its phase. More than 2^40 ticks is
    /// [`Error::TooFar`].
    pub fn elapse(&mut self, owner: Owner, ticks: Ticks) -> Result<(), Error> {
        let root = self.relations.slot(owner)?;
        if ticks > MOST_ELAPSED {
            return Err(Error::TooFar);
        }
        self.shift_within(root, ticks, Self::take_work);
        Ok(())
    }

    pub(crate) fn controls(&self, owner: Owner) -> Result<Controls, Error> {
        Ok(self.relations.controls(self.relations.slot(owner)?))
    }

    #[inline]
    fn control(&mut self, owner: Owner, change: impl FnOnce(&mut Controls)) -> Result<(), Error> {
        self.relations.prefetch_branch(owner.handle.index);
        change(self.relations.controls_mut(self.relations.slot(owner)?));
        self.settle();
        Ok(())
    }
}
