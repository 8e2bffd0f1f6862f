//! Keeps scripts to their shares of a tick, and suspends those that keep hitting limits.

use std::fmt;
use std::sync::Arc;

use pulsewheel::{Event, Scheduler, Tick};

use super::state::Engine;
use crate::error::Error;
use crate::rules::{Nanos, millis};
use crate::sandbox::Failure;
use crate::share::{Share, Strikes, Work};
use crate::version::Version;

/// The limit that keeps a call from starting.
#[derive(Clone, Copy)]
pub(super) enum Spent {
    Instructions(u64),
    Time(Nanos),
    TotalTime(Nanos),
}

impl<H> Engine<H> {
    /// The time that `version` has used on this tick, if it may do such work.
    pub(super) fn admit(&self, version: &Version, tick: Tick, work: Work) -> Result<Nanos, Spent> {
        let own = &mut version.account.lock().share;
        self.judge(own.on(tick), self.share.borrow_mut().on(tick), work)?;
        Ok(own.time())
    }

    /// Whether a timer of `version`'s could run once the running call, so far, has been counted.
    pub(super) fn would_have_time(&self, version: &Version, tick: Tick, running: Nanos) -> bool {
        let mut shares = [
            *version.account.lock().share.on(tick),
            *self.share.borrow_mut().on(tick),
        ];
        (shares.iter_mut()).for_each(|share| share.add(Work::Timer, running, 0));
        self.judge(&shares[0], &shares[1], Work::Timer).is_ok()
    }

    fn judge(&self, own: &Share, all: &Share, work: Work) -> Result<(), Spent> {
        let (rules, limits) = (&*self.rules, self.limits());
        if !own.has_instructions(work, limits.tick_instructions) {
            Err(Spent::Instructions(limits.tick_instructions))
        } else if let Some(limit) = rules.tick_time.filter(|&it| !own.has_time(work, it)) {
            Err(Spent::Time(limit))
        } else if let Some(limit) = rules.total_time.filter(|&it| !all.has_time(work, it)) {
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
            let share = &mut version.account.lock().share;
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
    pub(super) fn blame<E: Event>(
        &self,
        scheduler: &mut Scheduler<E>,
        version: &Arc<Version>,
        Failure { error, is_shared }: Failure,
    ) -> Error {
        self.shelf.borrow_mut().report(version.script, &error);
        if matches!(error, Error::Limit(_)) {
            let largest = is_shared.then(|| {
                let shelf = self.shelf.borrow();
                let largest = shelf
                    .loaded()
                    .max_by_key(|it| it.sandbox.meter.holding.bytes());
                largest.cloned()
            });
            self.strike(
                scheduler,
                largest.flatten().as_ref().unwrap_or(version),
                &error,
            );
        }
        error
    }

    fn strike<E: Event>(
        &self,
        scheduler: &mut Scheduler<E>,
        version: &Arc<Version>,
        latest: &Error,
    ) {
        let Some(most) = self.limits().strikes else {
            return;
        };
        {
            let mut account = version.account.lock();
            if account.strikes.add(scheduler.now()) < most {
                return;
            }
            // Its clean-ups get as many again.
            (account.strikes, account.is_abandoned) = (Strikes::default(), version.is_retired());
        }
        if !version.is_retired() {
            let error = Error::Suspended(format!(
                "{} is suspended until it is reloaded, having hit limits {most} times; the last was {latest}",
                version.file()
            ));
            self.take_down(scheduler, version.script);
            let mut shelf = self.shelf.borrow_mut();
            shelf.report(version.script, &error);
            shelf[version.script].suspension = Some(error);
        }
    }

    /// Retires the loaded version of a script and keeps its table. Says whether there was one.
    pub(super) fn take_down<E: Event>(&self, scheduler: &mut Scheduler<E>, script: usize) -> bool {
        let (version, saved) = {
            let mut shelf = self.shelf.borrow_mut();
            shelf.encode(script, self.limits().saved_size);
            (shelf[script].loaded.take(), shelf[script].saved.clone())
        };
        version
            .inspect(|it| self.retire(scheduler, it, Some(saved)))
            .is_some()
    }

    /// Ends its timers. What its clean-ups change in `saved` is kept if there is a `bequest`.
    pub(super) fn retire<E: Event>(
        &self,
        scheduler: &mut Scheduler<E>,
        version: &Arc<Version>,
        bequest: Option<Vec<u8>>,
    ) {
        let mut account = version.account.lock();
        // However it has behaved, its clean-ups begin at once.
        (account.bequest, account.share) = (bequest, Share::default());
        drop(account);
        let postponed = self.backlog.borrow_mut().take(version);
        drop(postponed);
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
