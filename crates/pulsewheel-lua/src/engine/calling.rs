//! Runs one call into a script, counts its cost, and sees to what it leaves.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use mlua::{Function, IntoLuaMulti};
use pulsewheel::{Host, Owner};

use super::requests::{Alarm, Call};
use super::state::{Engine, Running};
use crate::error::Error;
use crate::graveyard::Grave;
use crate::rules::Nanos;
use crate::sandbox::{Allowance, Culprit, Ending, Failure, Remains};
use crate::share::Work;
use crate::version::Version;
use crate::wake::{Task, Wait, Wake};

/// How many calls may run one within another. Each can use much of the thread's stack.
const DEEPEST: usize = 4;

/// When a limit stops a `__close`, the values after it get a new call, but not without end.
const MOST_STOPS: u8 = 4;

/// A top level may build tables for longer than a fast game's tick could spare each time.
const LEAST_FOR_A_LOAD: Nanos = 250_000_000;

impl<H: Host<Event: From<Wake> + Clone>> Engine<H> {
    pub(crate) fn fire(
        &self,
        host: &mut H,
        script: &str,
        trigger: &str,
        owner: Option<Owner>,
        arguments: impl IntoLuaMulti,
    ) -> Result<bool, Error> {
        let Some((version, function)) = self.trigger(script, trigger)? else {
            return Ok(false);
        };
        self.check_depth(&version)?;
        if let Err(spent) = self.admit(&version, host.scheduler().now(), Work::Trigger) {
            return Err(self.refuse(host.scheduler(), &version, spent));
        }
        self.call(host, &version, owner, Work::Trigger, function, arguments)
            .map_err(|failure| self.blame(host.scheduler(), &version, *failure))
            .map(|()| true)
    }

    /// Fails if the script is suspended.
    fn trigger(&self, script: &str, name: &str) -> Result<Option<(Arc<Version>, Function)>, Error> {
        let shelf = self.shelf.borrow();
        let Some(script) = shelf.named(script) else {
            return Ok(None);
        };
        match &script.loaded {
            Some(version) => Ok(version
                .sandbox
                .trigger(name)
                .map(|it| (Arc::clone(version), it))),
            None => script.suspension.clone().map_or(Ok(None), Err),
        }
    }

    pub(super) fn call(
        &self,
        host: &mut H,
        version: &Arc<Version>,
        owner: Option<Owner>,
        work: Work,
        function: Function,
        arguments: impl IntoLuaMulti,
    ) -> Result<(), Box<Failure>> {
        self.run(host, version, (owner, work, 0), |call, allowance| {
            version.sandbox.start(call, allowance, function, arguments)
        })
    }

    /// Runs a timer whose owner and version are still there.
    pub(super) fn run_timer(&self, host: &mut H, wake: &Wake) -> Result<(), Error> {
        let (version, sandbox) = (wake.version(), &wake.version().sandbox);
        self.check_depth(version)?;
        let Some(task) = wake.take() else {
            return Ok(());
        };
        let result = self.run(
            host,
            version,
            (wake.owner(), Work::Timer, 0),
            |call, allowance| match task {
                Task::Resume(thread, sequence, wait) => {
                    (call.sequence, call.received) = (sequence, wait.and_then(|it| it.received));
                    sandbox.resume(call, allowance, thread)
                }
                Task::Start(function, sequence) => {
                    call.sequence = sequence;
                    sandbox.start(call, allowance, function, ())
                }
                Task::Repeat(..) => unreachable!("a repeat gives out starts"),
            },
        );
        result.map_err(|failure| self.blame(host.scheduler(), version, *failure))
    }

    pub(super) fn close(&self, host: &mut H, version: &Arc<Version>, grave: Grave) {
        let terms = (grave.owner, Work::CleanUp, grave.stops + 1);
        let close =
            |call: &mut Call<H>, allowance| version.sandbox.close(call, allowance, grave.remains);
        if let Err(failure) = self.run(host, version, terms, close) {
            self.blame(host.scheduler(), version, *failure);
        }
    }

    fn run(
        &self,
        host: &mut H,
        version: &Arc<Version>,
        (owner, work, stops): (Option<Owner>, Work, u8),
        code: impl FnOnce(&mut Call<H>, Allowance) -> Ending,
    ) -> Result<(), Box<Failure>> {
        let (rules, outer) = (&*self.rules, self.running.get());
        let (tick, began) = (host.scheduler().now(), rules.clock.nanos());
        let least = if work == Work::Load {
            LEAST_FOR_A_LOAD
        } else {
            0
        };
        let share = rules.call_share.map(|share| share.max(least));
        let since = if outer.depth == 0 {
            began
        } else {
            outer.allowance.since
        };
        let allowance = Allowance::new(rules, began, since, share);
        let is_spent = |limit| !self.share.borrow_mut().on(tick).has_time(work, limit);
        let is_from_reserve = rules.total_tick_time.is_some_and(is_spent);
        let mut call = Call {
            host,
            engine: self,
            version,
            owner,
            work,
            has_hit_timers: false,
            sequence: None,
            received: None,
            alarm: None,
        };
        let depth = outer.depth + 1;
        self.running.set(Running {
            depth,
            allowance,
            owner,
        });
        let mut ending = code(&mut call, allowance);
        self.running.set(outer);
        self.settle(call, &mut ending, stops);

        let now = rules.clock.nanos();
        let own_time = allowance.own_time(rules, now);
        rules
            .counted
            .store(rules.counted.load(Relaxed).wrapping_add(own_time), Relaxed);
        {
            let (all, script) = (
                &mut self.share.borrow_mut(),
                &mut self.shelf.borrow_mut()[version.script],
            );
            all.on(tick).add(work, own_time, 0);
            all.reserve += if is_from_reserve { own_time } else { 0 };
            (script.account(version).share.on(tick)).add(work, own_time, ending.instructions);
            script.count_call(work, now.saturating_sub(began));
        }
        if version.is_retired() {
            self.wind_up(version);
        }
        ending.failure.map_or(Ok(()), Err)
    }

    /// Puts a call that has yielded to sleep, or else buries what it has yet to close.
    fn settle(&self, call: Call<H>, ending: &mut Ending, stops: u8) {
        let thread = ending.unfinished.take();
        if let Some(Alarm {
            timer,
            wake,
            signal,
        }) = call.alarm
        {
            if ending.failure.is_none()
                && let Some(thread) = thread
            {
                (self.footprints.borrow_mut()).note(timer, wake.address(), thread.state().addr());
                let wait = signal.map(|name| Wait {
                    _subscription: self.signals.subscribe(name, wake.downgrade()),
                    received: None,
                });
                return wake.give(
                    timer,
                    Task::Resume(thread, call.sequence, wait.map(Box::new)),
                );
            }
            // A limit has stopped it on its way to sleep.
            drop(call.host.scheduler().cancel(timer));
        }
        let mut remains = Vec::new();
        if let Some(failure) = &mut ending.failure {
            remains.append(&mut failure.unclosed);
            if call.has_hit_timers && failure.culprit == Culprit::Nobody {
                failure.culprit = Culprit::Script;
            }
        }
        if stops < MOST_STOPS {
            let remains = remains.into_iter().chain(thread.map(Remains::Thread));
            remains.for_each(|remains| call.version.bury(remains, call.owner, stops));
        }
    }

    /// Fails if calls are nested too deeply for another.
    fn check_depth(&self, version: &Version) -> Result<(), Error> {
        if self.running.get().depth < DEEPEST {
            return Ok(());
        }
        let file = version.file();
        let error = Error::Limit(format!("{file}: over the limit of {DEEPEST} nested calls"));
        self.shelf.borrow_mut().report(version.script, &error);
        Err(error)
    }
}
