//! One call into a script, until it sleeps or ends, and what it may ask of the host meanwhile.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, MultiValue, UserData, Value};
use pulsewheel::__panics::catch;
use pulsewheel::{EventId, Every, Host, Owner, Ticks, Timer};

use crate::sandbox::Sandbox;
use crate::text::{located, root};
use crate::wake::Task;
use crate::{Error, Limits, Wake};

pub(crate) type HostFunction<H> =
    Arc<dyn Fn(&mut H, &Lua, MultiValue) -> mlua::Result<MultiValue> + Send + Sync>;

/// The numbers by which a script asks for things.
pub(crate) struct Request;

impl Request {
    pub(crate) const SLEEP: usize = 0;
    pub(crate) const AFTER: usize = 1;
    pub(crate) const EVERY: usize = 2;
    pub(crate) const CANCEL: usize = 3;
    /// The first of the host's own functions.
    pub(crate) const REGISTERED: usize = 4;
}

/// What `after` and `every` return. It is empty if the timer's owner was already gone.
struct TimerHandle(Option<EventId>);

impl UserData for TimerHandle {}

pub(crate) struct Call<'a, H> {
    pub(crate) host: &'a mut H,
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) owner: Option<Owner>,
    pub(crate) limits: &'a Limits,
    pub(crate) deadline: Instant,
    pub(crate) functions: &'a dyn Fn(usize) -> HostFunction<H>,
    /// The timer that will resume this call.
    pub(crate) alarm: Option<EventId>,
}

impl<H: Host<Event: From<Wake> + Clone>> Call<'_, H> {
    pub(crate) fn run(mut self, task: Task, arguments: impl IntoLuaMulti) -> Result<(), Error> {
        let meter = &self.sandbox.meter;
        let outer = meter.start(self.deadline);
        let result = self.resume(task, arguments);
        let error = match (meter.finish(outer), result) {
            (Ok(None), Ok(())) => return Ok(()),
            (Ok(Some(stopped)), _) => Error::Limit(stopped),
            (Err(error), _) | (_, Err(error)) => explain(self.sandbox, &error),
        };
        if let Some(alarm) = self.alarm {
            // A limit came between arming the timer and yielding.
            drop(self.host.scheduler().cancel(alarm));
        }
        Err(error)
    }

    fn resume(&mut self, task: Task, arguments: impl IntoLuaMulti) -> mlua::Result<()> {
        let (Sandbox { lua, door, .. }, memory) = (self.sandbox, self.limits.memory);
        let thread = match task {
            Task::Resume(thread) => thread,
            Task::Once(function) | Task::Repeat(function) => lua.create_thread(function)?,
        };
        lua.scope(|scope| {
            let open = scope.create_function_mut(|lua, (request, arguments)| {
                unpanicked(|| self.answer(lua, request, arguments))
            })?;
            // The limit holds only while the script runs, so that a full one can still be saved.
            let outer_memory = lua.set_memory_limit(memory)?;
            let outer_door = door.lock().replace(open);
            let result = unpanicked(|| thread.resume(arguments));
            *door.lock() = outer_door;
            lua.set_memory_limit(outer_memory)?;
            result
        })
    }

    fn answer(
        &mut self,
        lua: &Lua,
        request: usize,
        arguments: MultiValue,
    ) -> mlua::Result<MultiValue> {
        match request {
            Request::SLEEP => {
                let delay = pulses("sleep", &Value::from_lua_multi(arguments, lua)?, 0)?;
                self.alarm = self.arm(delay, Task::Resume(lua.current_thread()))?;
                Ok(MultiValue::new())
            }
            Request::AFTER | Request::EVERY => {
                let repeats = request == Request::EVERY;
                let name = if repeats { "every" } else { "after" };
                let (delay, function): (Value, Value) = lua.unpack_multi(arguments)?;
                let delay = pulses(name, &delay, repeats.into())?;
                let task = match function {
                    Value::Function(function) if repeats => Task::Repeat(function),
                    Value::Function(function) => Task::Once(function),
                    other => return Err(bad_argument(2, name, "function", &other)),
                };
                TimerHandle(self.arm(delay, task)?).into_lua_multi(lua)
            }
            Request::CANCEL => {
                let id = match Value::from_lua_multi(arguments, lua)? {
                    Value::Nil => None,
                    Value::UserData(data) if data.is::<TimerHandle>() => {
                        data.borrow::<TimerHandle>()?.0
                    }
                    other => return Err(bad_argument(1, "cancel", "timer", &other)),
                };
                let cancelled = id.is_some_and(|id| self.host.scheduler().cancel(id).is_ok());
                cancelled.into_lua_multi(lua)
            }
            _ => (self.functions)(request - Request::REGISTERED)(self.host, lua, arguments),
        }
    }

    /// `None` if the owner or the script is gone: the timer would have died with it.
    fn arm(&mut self, delay: Ticks, task: Task) -> mlua::Result<Option<EventId>> {
        let (version, most) = (&self.sandbox.version, self.limits.timers);
        if self.sandbox.retired.load(Relaxed) {
            return Ok(None);
        }
        if version.timers() >= most {
            return Err(mlua::Error::runtime(format!(
                "over the limit of {most} timers"
            )));
        }
        let scheduler = self.host.scheduler();
        // By key, since the host may have swapped its scheduler for a restored one.
        let script = scheduler.add_owner(version.key);
        let timer = match self.owner {
            Some(owner) => Timer::after(delay).owner(owner).tie(script),
            None => Timer::after(delay).owner(script),
        };
        let repeats = matches!(task, Task::Repeat(_));
        let event = Wake::new(version, self.owner, task).into();
        let armed = match repeats {
            true => scheduler.repeat(timer, Every::rate(delay), event),
            false => scheduler.schedule(timer, event),
        };
        match armed.map_err(|refused| refused.reason) {
            Ok(id) => Ok(Some(id)),
            Err(pulsewheel::Error::DeadOwner) => Ok(None),
            Err(reason) => Err(mlua::Error::runtime(format!(
                "cannot arm the timer: {reason}"
            ))),
        }
    }
}

pub(crate) fn explain(sandbox: &Sandbox, error: &mlua::Error) -> Error {
    let meter = &sandbox.meter;
    match root(error) {
        mlua::Error::MemoryError(_) => Error::Limit(meter.out_of_memory(&meter.file)),
        _ => Error::Script(located(&meter.file, error)),
    }
}

fn unpanicked<T>(work: impl FnOnce() -> mlua::Result<T>) -> mlua::Result<T> {
    catch(work)
        .unwrap_or_else(|panic| Err(mlua::Error::runtime(format!("the host panicked: {panic}"))))
}

fn pulses(function: &str, value: &Value, least: u64) -> mlua::Result<Ticks> {
    let whole = match *value {
        Value::Integer(pulses) => u64::try_from(pulses).ok(),
        Value::Number(pulses) if pulses >= 0.0 && pulses.fract() == 0.0 => Some(pulses as u64),
        _ => None,
    };
    whole
        .filter(|&pulses| pulses >= least)
        .map(Ticks)
        .ok_or_else(|| bad_argument(1, function, &format!("{least} or more whole pulses"), value))
}

fn bad_argument(position: u8, function: &str, expected: &str, value: &Value) -> mlua::Error {
    let got = match value {
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => format!("{number:?}"),
        other => other.type_name().to_owned(),
    };
    mlua::Error::runtime(format!(
        "bad argument #{position} to '{function}' ({expected} expected, got {got})"
    ))
}
