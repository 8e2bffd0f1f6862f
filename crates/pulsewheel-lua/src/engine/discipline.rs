//! Keeps scripts to their shares of a tick, and suspends those that keep hitting limits.

use std::cell::RefMut;
use std::fmt;
use std::sync::Arc;

use pulsewheel::{Event, Scheduler, Tick};

use super::state::Engine;
use crate::error::Error;
use crate::rules::{Nanos, millis};
use crate::sandbox::{Culprit, Failure};
use crate::share::{Account, Share, Work};
use crate::version::Version;

/// With no limit on strikes, a reload must still be the end of a bad script.
const STRIKES_OF_THE_RETIRED: u32 = 10;

/// The limit that keeps a call from starting.
#[derive(Clone, Copy)]
pub(super) enum Spent {
    Instructions(u64),
    Time(Nanos),
    TotalTime(Nanos),
}

impl<H> Engine<H> {
    pub(super) fn account(&self, version: &Version) -> RefMut<'_, Account> {
        RefMut::map(self.shelf.borrow_mut(), |it| {
            it[version.script].account(version)
        })
    }

    /// The time that `version` has used on this tick, if it may do such work.
    pub(super) fn admit(&self, version: &Version, tick: Tick, work: Work) -> Result<Nanos, Spent> {
        let mut own = self.account(version);
        let time = own.share.on(tick).time();
        self.judge(&own, self.share.borrow_mut().on(tick), work)?;
        Ok(time)
    }

    /// Whether a timer of `version`'s could run once the running call, so far, has been counted.
    pub(super) fn would_have_time(&self, version: &Version, tick: Tick, running: Nanos) -> bool {
        let mut own = *self.account(version);
        let mut all = *self.share.borrow_mut().on(tick);
        own.share.on(tick).add(Work::Timer, running, 0);
        all.add(Work::Timer, running, 0);
        self.judge(&own, &all, Work::Timer).is_ok()
    }

    fn judge(&self, own: &Account, all: &Share, work: Work) -> Result<(), Spent> {
        let (rules, instructions) = (&*self.rules, self.limits().tick_instructions);
        if !own.share.has_instructions(work, instructions) {
            Err(Spent::Instructions(instructions))
        } else if let Some(limit) = rules.tick_time.filter(|&it| !own.share.has_time(work, it)) {
            Err(Spent::Time(limit))
        } else if let Some(limit) = rules
            .total_tick_time
            .filter(|&it| !all.has_time(work, it) && !all.has_reserve(own, work, it))
        {
            Err(Spent::TotalTime(limit))
        } else {
            Ok(())
        }
    }

    /// Turns a trigger away. However many follow it, a tick is at most one strike.
    pub(super) fn refuse<E: Event>(
        &self,
        scheduler: &mut Scheduler<E>,
        version: &Arc<Version>,
        spent: Spent,
    ) -> Error {
        let error = Error::Limit(format!("{}: over the limit of {spent}", version.file()));
        self.shelf.borrow_mut().report(version.script, &error);
        let is_strike = {
            let share = &mut self.account(version).share;
            match spent {
                Spent::Instructions(_) => share.refuse(),
                Spent::Time(_) => share.refuse() && !share.may_have_stalled(),
                Spent::TotalTime(_) => false,
            }
        };
        if is_strike {
            self.strike(scheduler, version, &error);
        }
        error
    }

    /// Reports a call that has failed, and gives a strike to whoever made it hit a limit.
    #[cold]
    pub(super) fn blame<E: Event>(
        &self,
        scheduler: &mut Scheduler<E>,
        version: &Arc<Version>,
        failure: Failure,
    ) -> Error {
        self.shelf
            .borrow_mut()
            .report(version.script, &failure.error);
        let culprit = match failure.culprit {
            Culprit::Nobody => None,
            Culprit::Script => Some(Arc::clone(version)),
            Culprit::Largest => Some(Arc::clone(self.shelf.borrow().largest().unwrap_or(version))),
        };
        culprit.inspect(|culprit| self.strike(scheduler, culprit, &failure.error));
        failure.error
    }

    fn strike<E: Event>(
        &self,
        scheduler: &mut Scheduler<E>,
        version: &Arc<Version>,
        latest: &Error,
    ) {
        let strikes = self.account(version).strikes.add(scheduler.now());
        let most = self.limits().strikes;
        if version.is_retired() && strikes >= most.unwrap_or(STRIKES_OF_THE_RETIRED) {
            return self.abandon(version, latest);
        }
        if most.is_none_or(|most| strikes < most) {
            return;
        }
        let error = Error::Suspended(format!(
            "{} is suspended until it is reloaded, having hit limits {strikes} times; the last was {latest}",
            version.file()
        ));
        self.take_down(scheduler, version.script);
        let mut shelf = self.shelf.borrow_mut();
        shelf.announce(version.script, &error);
        shelf[version.script].suspension = Some(error);
    }

    /// Drops the remaining clean-ups of a version that has struck out even in those.
    fn abandon(&self, version: &Arc<Version>, latest: &Error) {
        let dropped = self.graveyard.with(|graves| graves.take(version)).len();
        if dropped > 0 {
            let error = Error::Limit(format!(
                "{}: {dropped} sleepers of an old version will not be cleaned up, as those before them kept hitting limits; the last was {latest}",
                version.file()
            ));
            self.shelf.borrow_mut().announce(version.script, &error);
            self.wind_up(version);
        }
    }

    /// Once a retired version has no clean-ups left, its script inherits what they did to `saved`.
    #[cold]
    pub(super) fn wind_up(&self, version: &Arc<Version>) {
        let mut shelf = self.shelf.borrow_mut();
        if !self.graveyard.with(|graves| graves.has(version))
            && let Err(error) = shelf[version.script].inherit(version, self.limits().saved_size)
        {
            shelf.report(version.script, &error);
        }
    }

    /// Retires the loaded version of a script and keeps its table. Says whether there was one.
    pub(super) fn take_down<E: Event>(&self, scheduler: &mut Scheduler<E>, script: usize) -> bool {
        let old = {
            let mut shelf = self.shelf.borrow_mut();
            shelf.encode(script, self.limits().saved_size);
            let old = shelf[script].loaded.take();
            old.inspect(|old| shelf[script].succeed(old))
        };
        old.inspect(|old| self.retire(scheduler, old)).is_some()
    }

    /// Ends its timers.
    pub(super) fn retire<E: Event>(&self, scheduler: &mut Scheduler<E>, version: &Arc<Version>) {
        let deferred = self.backlog.borrow_mut().take(version);
        drop(deferred);
        version.retire(scheduler);
    }
}

impl fmt::Display for Spent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Spent::Instructions(most) => write!(f, "{most} instructions in one tick"),
            Spent::Time(most) => write!(f, "{} ms in one tick", millis(most)),
            Spent::TotalTime(most) => {
                write!(f, "{} ms in one tick for all scripts", millis(most))
            }
        }
    }
}
