//! The model's timers and owners: one unsorted list, scanned for every question.

use std::collections::BTreeMap;

use pulsewheel::{Error, EventId, Owner};

use crate::spec::{EverySpec, LAST_DEADLINE, Settings, TimerSpec, When};

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) id: EventId,
    pub(crate) event: u64,
    pub(crate) spec: TimerSpec,
    pub(crate) every: Option<EverySpec>,
    /// The time until it may run, and how late it will then already be.
    pub(crate) work: u64,
    pub(crate) late: u64,
    pub(crate) frozen: bool,
    pub(crate) sequence: u64,
    /// It was armed in the open pass, which therefore cannot take it.
    missed_pass: bool,
    /// Paused by its id, whatever its owner does.
    paused: bool,
}

impl Entry {
    /// If it is frozen, the one that resuming would give.
    pub(crate) fn deadline(&self, now: u64) -> u64 {
        (now + self.work).min(LAST_DEADLINE) - self.late
    }

    pub(crate) fn may_run(&self) -> bool {
        !self.frozen && self.work == 0 && !self.missed_pass
    }

    pub(crate) fn is_owned_by(&self, owner: Owner) -> bool {
        self.spec.owner == Some(owner)
    }

    pub(crate) fn is_aimed_at(&self, owner: Owner) -> bool {
        self.spec.target == Some(owner) || self.spec.tie == Some(owner)
    }
}

#[derive(Debug)]
pub(crate) struct LiveOwner {
    pub(crate) owner: Owner,
    pub(crate) key: u64,
    pauses: u32,
}

/// Handles that another scheduler issued.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foreign {
    pub(crate) id: EventId,
    pub(crate) owner: Owner,
}

#[derive(Debug)]
pub(crate) struct List {
    pub(crate) now: u64,
    pub(crate) pass_open: bool,
    pub(crate) entries: Vec<Entry>,
    pub(crate) owners: Vec<LiveOwner>,
    pub(crate) foreign: Foreign,
    max_pending: usize,
    sequence: u64,
    last_phases: BTreeMap<u64, u64>,
}

impl List {
    pub(crate) fn new(settings: &Settings, foreign: Foreign) -> Self {
        Self {
            now: settings.start,
            pass_open: false,
            entries: Vec::new(),
            owners: Vec::new(),
            foreign,
            max_pending: settings.max_pending,
            sequence: 0,
            last_phases: BTreeMap::new(),
        }
    }

    /// The model has no storage to reuse, so `Inactive` also stands for `Stale`.
    pub(crate) fn index(&self, id: EventId) -> Result<usize, Error> {
        if id == self.foreign.id {
            return Err(Error::Invalid);
        }
        self.entries
            .iter()
            .position(|entry| entry.id == id)
            .ok_or(Error::Inactive)
    }

    pub(crate) fn owner_index(&self, owner: Owner) -> Result<usize, Error> {
        if owner == self.foreign.owner {
            return Err(Error::Invalid);
        }
        self.owners
            .iter()
            .position(|live| live.owner == owner)
            .ok_or(Error::DeadOwner)
    }

    pub(crate) fn find(&self, owner: Option<Owner>, key: u64) -> Option<EventId> {
        let matches = |entry: &&Entry| entry.spec.owner == owner && entry.spec.key == Some(key);
        self.entries.iter().find(matches).map(|entry| entry.id)
    }

    pub(crate) fn find_owner(&self, key: u64) -> Option<Owner> {
        self.owners
            .iter()
            .find(|live| live.key == key)
            .map(|live| live.owner)
    }

    pub(crate) fn next_deadline(&self) -> Option<u64> {
        let running = self.entries.iter().filter(|entry| !entry.frozen);
        let counts_at = |entry: &Entry| match entry.may_run() {
            true => entry.deadline(self.now),
            false => self.now + entry.work.max(1),
        };
        running.map(counts_at).min()
    }

    /// Lets time pass, with no pass open afterwards.
    pub(crate) fn elapse(&mut self, ticks: u64) {
        (self.now, self.pass_open) = (self.now + ticks, false);
        for entry in self.entries.iter_mut().filter(|entry| !entry.frozen) {
            entry.late += ticks.saturating_sub(entry.work);
            entry.work = entry.work.saturating_sub(ticks);
            entry.missed_pass = false;
        }
    }

    pub(crate) fn in_sequence(&self, wanted: impl Fn(&Entry) -> bool) -> Vec<Entry> {
        let mut found: Vec<_> = self.entries.iter().filter(|e| wanted(e)).cloned().collect();
        found.sort_by_key(|entry| entry.sequence);
        found
    }

    fn earliest(&self) -> u64 {
        self.now + u64::from(self.pass_open)
    }

    fn deadline(&self, when: When) -> Result<u64, Error> {
        let deadline = match when {
            When::At(tick) => tick,
            When::After(ticks) => self.now.saturating_add(ticks),
        };
        if deadline > LAST_DEADLINE {
            Err(Error::TooFar)
        } else {
            Ok(deadline)
        }
    }

    fn owner_is_paused(&self, owner: Option<Owner>) -> bool {
        self.owners
            .iter()
            .any(|live| Some(live.owner) == owner && live.pauses > 0)
    }

    fn should_run(&self, index: usize) -> bool {
        let entry = &self.entries[index];
        !entry.paused && !self.owner_is_paused(entry.spec.owner)
    }

    /// Gives an entry a new deadline, raised if it must be, and no lateness.
    pub(crate) fn arm(&mut self, index: usize, deadline: u64) {
        self.entries[index].late = 0;
        self.rearm(
            index,
            deadline
                .saturating_sub(self.now)
                .max(self.least_work(index)),
        );
    }

    fn least_work(&self, index: usize) -> u64 {
        u64::from(self.pass_open && self.should_run(index))
    }

    /// Gives an entry its work and a fresh sequence.
    fn rearm(&mut self, index: usize, work: u64) {
        let frozen = !self.should_run(index);
        self.sequence += 1;
        let entry = &mut self.entries[index];
        entry.work = work.min(LAST_DEADLINE - self.now);
        (entry.frozen, entry.missed_pass) = (frozen, self.pass_open);
        entry.sequence = self.sequence;
    }

    /// Keeps an entry whose last run has been handed out.
    pub(crate) fn keep_spent(&mut self, index: usize) {
        let entry = &mut self.entries[index];
        (entry.paused, entry.frozen) = (true, true);
        (entry.late, entry.every) = (0, None);
    }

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
            self.owner_index(owner)?;
        }
        if spec.owner.is_none() && (spec.target.is_some() || spec.tie.is_some()) {
            return Err(Error::TargetWithoutOwner);
        }
        self.deadline(spec.when)?;
        if every.is_some_and(|every| every.is_zero()) {
            return Err(Error::ZeroInterval);
        }
        let holder = spec.key.and_then(|key| self.find(spec.owner, key));
        if let Some(holder) = holder.filter(|&holder| Some(holder) != replacing) {
            return Err(Error::Duplicate(holder));
        }
        if replacing.is_none() && self.entries.len() >= self.max_pending {
            return Err(Error::Full);
        }
        Ok(())
    }

    /// Adds an admitted timer under the id that the scheduler gave it.
    pub(crate) fn insert(
        &mut self,
        id: EventId,
        spec: TimerSpec,
        every: Option<EverySpec>,
        event: u64,
    ) {
        let floor = if self.owner_is_paused(spec.owner) {
            self.now
        } else {
            self.earliest()
        };
        let mut deadline = self.deadline(spec.when).unwrap().max(floor);
        if let Some(EverySpec {
            spread: true,
            interval,
            ..
        }) = every
        {
            deadline = deadline.saturating_add(self.deal_phase(deadline, interval));
        }
        self.entries.push(Entry {
            id,
            event,
            spec,
            every,
            work: 0,
            late: 0,
            frozen: false,
            sequence: 0,
            missed_pass: false,
            paused: false,
        });
        self.arm(self.entries.len() - 1, deadline);
    }

    /// How far past `deadline` the next phase of `interval` lies.
    fn deal_phase(&mut self, deadline: u64, interval: u64) -> u64 {
        let own = deadline % interval;
        let dealt = self
            .last_phases
            .get(&interval)
            .map_or(own, |last| (last + 1) % interval);
        self.last_phases.insert(interval, dealt);
        if dealt >= own {
            dealt - own
        } else {
            interval - (own - dealt)
        }
    }

    pub(crate) fn cancel(&mut self, id: EventId) -> Result<u64, Error> {
        let index = self.index(id)?;
        Ok(self.entries.swap_remove(index).event)
    }

    pub(crate) fn reschedule(&mut self, id: EventId, when: When) -> Result<(), Error> {
        let index = self.index(id)?;
        self.arm(index, self.deadline(when)?);
        Ok(())
    }

    pub(crate) fn hasten_by(&mut self, id: EventId, ticks: u64) -> Result<(), Error> {
        let index = self.index(id)?;
        let old = self.entries[index].work;
        let new = old.saturating_sub(ticks).max(self.least_work(index));
        if new < old {
            self.rearm(index, new);
        }
        Ok(())
    }

    pub(crate) fn delay_by(&mut self, id: EventId, ticks: u64) -> Result<(), Error> {
        let index = self.index(id)?;
        if ticks > 0 {
            self.rearm(index, self.entries[index].work.saturating_add(ticks));
        }
        Ok(())
    }

    pub(crate) fn set_every(&mut self, id: EventId, every: EverySpec) -> Result<(), Error> {
        let index = self.index(id)?;
        if every.is_zero() {
            return Err(Error::ZeroInterval);
        }
        *self.entries[index]
            .every
            .as_mut()
            .ok_or(Error::NotRepeating)? = every;
        Ok(())
    }

    pub(crate) fn set_paused(&mut self, id: EventId, paused: bool) -> Result<(), Error> {
        let index = self.index(id)?;
        self.entries[index].paused = paused;
        self.settle(index);
        Ok(())
    }

    pub(crate) fn resume_after(&mut self, id: EventId, ticks: u64) -> Result<(), Error> {
        let index = self.index(id)?;
        self.entries[index].paused = false;
        self.arm(index, self.now.saturating_add(ticks));
        Ok(())
    }

    /// Freezes or re-arms an entry whose pauses have changed.
    fn settle(&mut self, index: usize) {
        if !self.should_run(index) {
            self.entries[index].frozen = true;
        } else if self.entries[index].frozen {
            self.rearm(index, self.entries[index].work);
        }
    }

    pub(crate) fn add_owner(&mut self, owner: Owner, key: u64) {
        self.owners.push(LiveOwner {
            owner,
            key,
            pauses: 0,
        });
    }

    fn soonest_first(&self, owner: Owner) -> Vec<EventId> {
        let mut owned = self.in_sequence(|entry| entry.is_owned_by(owner));
        owned.sort_by_key(|entry| (entry.deadline(self.now), entry.work));
        owned.iter().map(|entry| entry.id).collect()
    }

    pub(crate) fn add_pauses(&mut self, owner: Owner, change: i32) -> Result<(), Error> {
        let index = self.owner_index(owner)?;
        self.owners[index].pauses = self.owners[index].pauses.saturating_add_signed(change);
        for id in self.soonest_first(owner) {
            self.settle(self.index(id)?);
        }
        Ok(())
    }

    pub(crate) fn delay_owner(&mut self, owner: Owner, ticks: u64) -> Result<(), Error> {
        self.owner_index(owner)?;
        self.soonest_first(owner)
            .into_iter()
            .try_for_each(|id| self.delay_by(id, ticks))
    }

    pub(crate) fn cancel_where(
        &mut self,
        owner: Owner,
        doomed: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<Entry>, Error> {
        self.owner_index(owner)?;
        let cancelled = self.in_sequence(&doomed);
        self.entries.retain(|entry| !doomed(entry));
        Ok(cancelled)
    }

    pub(crate) fn remove_owner(&mut self, owner: Owner) -> Result<Vec<Entry>, Error> {
        let cancelled =
            self.cancel_where(owner, |e| e.is_owned_by(owner) || e.is_aimed_at(owner))?;
        self.owners.retain(|live| live.owner != owner);
        Ok(cancelled)
    }
}
