//! What a running call may ask of the host.

use std::sync::{Arc, Weak};

use mlua::{IntoLuaMulti, Lua, MultiValue, UserData, Value};
use pulsewheel::{Event, EventId, Every, Host, Owner, Scheduler, Ticks, Timer};

use super::arguments::Argument;
use super::state::Engine;
use crate::sandbox::{Door, Request};
use crate::saved;
use crate::share::Work;
use crate::signals::{self, Name, Payload};
use crate::version::Version;
use crate::wake::{Sequence, Task, Wake, WeakWake};

/// What `cancel` takes. It leads nowhere if the owner was already gone.
enum Handle {
    Timer(WeakWake),
    Sequence(Weak<Sequence>),
}

impl UserData for Handle {}

/// One call into a script, until it sleeps or ends.
pub(super) struct Call<'a, H> {
    pub(super) host: &'a mut H,
    pub(super) engine: &'a Engine<H>,
    pub(super) version: &'a Arc<Version>,
    pub(super) owner: Option<Owner>,
    pub(super) work: Work,
    /// Whether it has been refused a timer by the limit.
    pub(super) has_hit_timers: bool,
    pub(super) sequence: Option<Arc<Sequence>>,
    /// The value of the signal that has woken it.
    pub(super) received: Option<Payload>,
    pub(super) alarm: Option<Alarm>,
}

/// The timer that will resume a call, which gets the coroutine once that has yielded.
pub(super) struct Alarm {
    pub(super) timer: EventId,
    pub(super) wake: Wake,
    pub(super) signal: Option<Name>,
}

impl<H: Host<Event: From<Wake> + Clone>> Door for Call<'_, H> {
    fn sleep(&mut self, pulses: &Value) -> mlua::Result<()> {
        self.set_alarm(Argument("sleep", 1).pulses(pulses, 0)?, None)
    }

    fn answer(
        &mut self,
        lua: &Lua,
        request: Request,
        with: MultiValue,
    ) -> mlua::Result<MultiValue> {
        if let Request::Registered(index) = request {
            let function = Arc::clone(&self.engine.functions.borrow()[index].1);
            return function(self.host, lua, with);
        }
        let (first, second, third): (Value, Value, Value) = lua.unpack_multi(with)?;
        match request {
            Request::Wait => self.wait(&first, &second)?.into_lua_multi(lua),
            Request::Checkpoint => self.checkpoint()?.into_lua_multi(lua),
            Request::After => self.after(&first, second)?.into_lua_multi(lua),
            Request::Every => self.every(&first, second, &third)?.into_lua_multi(lua),
            Request::Spawn => self.spawn(first)?.into_lua_multi(lua),
            Request::Cancel => self.cancel(&first)?.into_lua_multi(lua),
            Request::Signal => self.signal(lua, &first, &second)?.into_lua_multi(lua),
            Request::Received => {
                let value = self.received.take().map(|it| saved::decode(lua, &it));
                value.transpose()?.into_lua_multi(lua)
            }
            Request::Registered(_) => unreachable!("it has been answered"),
        }
    }
}

impl<H: Host<Event: From<Wake> + Clone>> Call<'_, H> {
    fn wait(&mut self, name: &Value, timeout: &Value) -> mlua::Result<()> {
        let name = Argument("wait", 1).signal_name(name)?;
        if !timeout.is_nil() {
            return self.set_alarm(Argument("wait", 2).pulses(timeout, 0)?, Some(name));
        }
        self.set_alarm(Ticks(0), Some(name))?;
        if let Some(alarm) = &self.alarm {
            _ = self.host.scheduler().pause(alarm.timer);
        }
        Ok(())
    }

    /// Says whether the call must yield.
    fn checkpoint(&mut self) -> mlua::Result<bool> {
        let (engine, version) = (self.engine, self.version);
        let (tick, now) = (self.host.scheduler().now(), engine.rules.clock.nanos());
        let goes_on = !self.is_cancelled()
            && !version.sandbox.meter.is_half_spent(now)
            && engine.would_have_time(
                version,
                tick,
                engine.running.get().allowance.own_time(&engine.rules, now),
            );
        if !goes_on {
            self.set_alarm(Ticks(0), None)?;
        }
        Ok(!goes_on)
    }

    fn after(&mut self, delay: &Value, function: Value) -> mlua::Result<Handle> {
        let delay = Argument("after", 1).pulses(delay, 0)?;
        let task = Task::Start(Argument("after", 2).function(function)?, None);
        self.arm_task(delay, task).map(Handle::Timer)
    }

    fn every(
        &mut self,
        interval: &Value,
        function: Value,
        options: &Value,
    ) -> mlua::Result<Handle> {
        let interval = Argument("every", 1).pulses(interval, 1)?;
        let function = Argument("every", 2).function(function)?;
        let latest = (!Argument("every", 3).overlap(options)?).then(Weak::new);
        self.arm_task(interval, Task::Repeat(function, latest))
            .map(Handle::Timer)
    }

    fn spawn(&mut self, function: Value) -> mlua::Result<Handle> {
        let (function, sequence) = (Argument("spawn", 1).function(function)?, Arc::default());
        let handle = Handle::Sequence(Arc::downgrade(&sequence));
        self.arm_task(Ticks(0), Task::Start(function, Some(sequence)))?;
        Ok(handle)
    }

    fn cancel(&mut self, handle: &Value) -> mlua::Result<bool> {
        let handle = match handle {
            Value::Nil => return Ok(false),
            Value::UserData(data) if data.is::<Handle>() => data.borrow::<Handle>()?,
            other => return Err(Argument("cancel", 1).expected("timer", other)),
        };
        let scheduler = self.host.scheduler();
        Ok(match &*handle {
            Handle::Timer(wake) => wake.upgrade().is_some_and(|it| it.cancel(scheduler)),
            Handle::Sequence(sequence) => sequence.upgrade().is_some_and(|it| it.cancel(scheduler)),
        })
    }

    fn signal(&mut self, lua: &Lua, name: &Value, value: &Value) -> mlua::Result<usize> {
        let name = Argument("signal", 1).signal_name(name)?;
        let value = signals::payload(value).map_err(mlua::Error::RuntimeError)?;
        // Waiters keep these bytes outside any limit of memory.
        self.version.sandbox.meter.charge(lua, value.len() as u64)?;
        Ok(self.engine.emit(self.host.scheduler(), &name, &value))
    }

    fn is_cancelled(&self) -> bool {
        self.sequence.as_ref().is_some_and(|it| it.is_cancelled())
    }

    /// A call that yields with no alarm has ended.
    fn set_alarm(&mut self, delay: Ticks, signal: Option<Name>) -> mlua::Result<()> {
        if !self.is_cancelled() && self.work != Work::CleanUp {
            let armed = self.arm(delay, None)?;
            self.alarm = armed.map(|(timer, wake)| Alarm {
                timer,
                wake,
                signal,
            });
        }
        Ok(())
    }

    fn arm_task(&mut self, delay: Ticks, task: Task) -> mlua::Result<WeakWake> {
        let every = matches!(task, Task::Repeat(..)).then(|| Every::rate(delay));
        let Some((timer, wake)) = self.arm(delay, every)? else {
            return Ok(WeakWake::default());
        };
        wake.give(timer, task);
        Ok(wake.downgrade())
    }

    /// `None` if the owner or the script is gone: the timer would have died with it.
    fn arm(&mut self, delay: Ticks, every: Option<Every>) -> mlua::Result<Option<(EventId, Wake)>> {
        let (version, most) = (self.version, self.engine.limits().timers);
        if version.is_retired() {
            return Ok(None);
        }
        if version.timers() >= most {
            self.has_hit_timers = true;
            return Err(mlua::Error::runtime(format!(
                "over the limit of {most} timers"
            )));
        }
        let wake = Wake::new(version, self.owner);
        match self
            .engine
            .schedule(self.host.scheduler(), &wake, delay, every)
        {
            Ok(timer) => Ok(Some((timer, wake))),
            Err(pulsewheel::Error::DeadOwner) => Ok(None),
            Err(reason) => Err(mlua::Error::runtime(format!(
                "cannot arm the timer: {reason}"
            ))),
        }
    }
}

impl<H> Engine<H> {
    /// Arms a timer that dies with the wake's owner, and with its version of the script.
    pub(super) fn schedule<E: Event + From<Wake> + Clone>(
        &self,
        scheduler: &mut Scheduler<E>,
        wake: &Wake,
        delay: Ticks,
        every: Option<Every>,
    ) -> Result<EventId, pulsewheel::Error> {
        let version = wake.version();
        let script = version.owner(
            scheduler,
            &mut self.shelf.borrow_mut()[version.script].last_owner,
        )?;
        let timer = match wake.owner() {
            Some(owner) => Timer::after(delay).owner(owner).tie(script),
            None => Timer::after(delay).owner(script),
        };
        let event = wake.clone().into();
        Ok(match every {
            Some(every) => scheduler.repeat(timer, every, event)?,
            None => scheduler.schedule(timer, event)?,
        })
    }
}
