//! Changing how an owner's time runs: pauses, holds, scales and jumps. Each reaches all that is
//! below the owner, and costs in proportion to that.

use super::filing::Filed;
use super::relations::{Controls, Role};
use super::standing::Standing;
use super::work::Work;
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

    /// Whether a live owner's time stands still, from whatever cause: a call or a timer, on it or
    /// above it. Ask it before letting a player act.
    pub fn owner_is_paused(&self, owner: Owner) -> bool {
        (self.relations.live(owner)).is_ok_and(|it| { it.pace }.is_paused())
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

    /// [`owner_is_paused`](Self::owner_is_paused), for holds.
    pub fn owner_is_held(&self, owner: Owner) -> bool {
        (self.relations.live(owner)).is_ok_and(|it| { it.pace }.is_held())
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
            let now = self.now();
            self.shift_within(root, ticks, |timer, work| {
                let (old, standing) = (timer.countdown(), timer.record.standing());
                timer.begin_move([old, old.plus(work, now)], standing);
            });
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
        let now = self.now();
        self.shift_within(root, ticks, |timer, work| {
            let old = timer.countdown();
            let new = old.plus(-work, now);
            match timer.record.standing() {
                Standing::Frozen => {}
                standing if old.timing.runs_at > now => timer.begin_move([old, new], standing),
                standing => timer.put_in_place(new, standing),
            }
        });
        Ok(())
    }

    pub(crate) fn controls(&self, owner: Owner) -> Result<Controls, Error> {
        Ok(self.relations.controls(self.relations.slot(owner)?))
    }

    /// Gives `shift` each timer within an owner, and the work that `ticks` of that owner's time are
    /// to it. The moves that it begins are finished together.
    #[inline]
    fn shift_within(&mut self, root: u32, ticks: Ticks, shift: impl Fn(Filed, Work)) {
        self.list_slots(root, &[Role::Owned]);
        self.read_listed();
        for at in 0..self.scratch.len() {
            let index = self.scratch[at].1;
            let owner = self.timers[index].owner.map_or(root, |owner| owner.index);
            let work = self.relations.speed_within(owner, root).over(ticks);
            shift(self.filed(index), work);
        }
        self.finish_moves();
    }

    #[inline]
    fn control(&mut self, owner: Owner, change: impl FnOnce(&mut Controls)) -> Result<(), Error> {
        self.relations.prefetch_branch(owner.handle.index);
        change(self.relations.controls_mut(self.relations.slot(owner)?));
        self.settle();
        Ok(())
    }
}
