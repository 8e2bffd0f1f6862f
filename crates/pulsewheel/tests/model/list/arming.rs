//! How timers enter and leave the list.

use pulsewheel::{Error, EventId};

use super::{Entry, List, steps};
use crate::spec::{EverySpec, LAST_DEADLINE, TICK, TimerSpec, When, work_of};

impl List {
    /// Whether a new timer would be accepted, and if not, its first fault.
    pub(crate) fn admit(
        &self,
        spec: TimerSpec,
        every: Option<EverySpec>,
        replacing: Option<EventId>,
    ) -> Result<(), Error> {
        if let Some(old) = replacing {
            self.index(old)?;
        }
        let links = [spec.owner, spec.target, spec.tie];
        if links.contains(&Some(self.foreign.owner)) {
            return Err(Error::Invalid);
        }
        for owner in links.into_iter().flatten() {
            self.tree.node(owner)?;
        }
        if spec.owner.is_none() && (spec.target.is_some() || spec.tie.is_some()) {
            return Err(Error::TargetWithoutOwner);
        }
        if self.tree.stops_itself(&spec) {
            return Err(Error::StopsItself);
        }
        self.work_until(spec.when, TICK)?;
        every.map(|every| self.admit_every(every)).transpose()?;
        let holder = self.key_holder(spec);
        if let Some(holder) = holder.filter(|&holder| Some(holder) != replacing) {
            return Err(Error::Duplicate(holder));
        }
        if replacing.is_none() && self.entries.len() >= self.max_pending {
            return Err(Error::Full);
        }
        Ok(())
    }

    pub(crate) fn key_holder(&self, spec: TimerSpec) -> Option<EventId> {
        self.find(spec.owner, spec.key?)
    }

    /// A length is already in the owner's time, but a tick is the scheduler's.
    pub(super) fn work_until(&self, when: When, scale: i128) -> Result<i128, Error> {
        let (work, pace) = match when {
            When::At(tick) => (i128::from(tick.saturating_sub(self.now)) * scale, scale),
            When::After(ticks) => (work_of(ticks), TICK),
            When::AfterDuration(duration) => {
                let rate = self.rate.ok_or(Error::NoRate)?;
                let billionths = duration.as_nanos() * u128::from(rate.per_second());
                (billionths.div_ceil(1_000) as i128, TICK)
            }
        };
        if steps(work, pace) > LAST_DEADLINE - self.now {
            return Err(Error::TooFar);
        }
        Ok(work)
    }

    /// Adds an admitted timer under the id that the scheduler gave it.
    pub(crate) fn insert(
        &mut self,
        id: EventId,
        spec: TimerSpec,
        every: Option<EverySpec>,
        event: u64,
    ) {
        let standing = self.standing_under(spec.owner);
        let index = self.entries.len();
        self.entries.push(Entry {
            id,
            event,
            spec,
            every,
            work: 0,
            late: 0,
            sequence: 0,
            standing,
            missed_pass: false,
            paused_by_id: false,
        });
        let work = self.work_until(spec.when, standing.scale).unwrap();
        let work = self.raised(index, work);
        let spread = every.map_or(0, |every| self.deal_spread(every, work));
        self.arm(index, work + work_of(spread));
        if spec.effect.is_some() {
            self.settle();
        }
    }

    pub(crate) fn cancel(&mut self, id: EventId) -> Result<u64, Error> {
        Ok(self.remove(self.index(id)?).event)
    }

    pub(crate) fn remove(&mut self, index: usize) -> Entry {
        let entry = self.entries.swap_remove(index);
        if entry.spec.effect.is_some() {
            self.settle();
        }
        entry
    }

    /// Keeps an entry whose last run has been handed out.
    pub(crate) fn keep_spent(&mut self, index: usize) {
        let entry = &mut self.entries[index];
        (entry.paused_by_id, entry.standing.paused) = (true, true);
        (entry.work, entry.late, entry.every) = (0, 0, None);
    }
}
