//! Running a script's code under the meter.
//!
//! Each call is a coroutine whose body is `xpcall`, so an error closes its variables as it would
//! anywhere else, and no coroutine ever dies in the hook with something left to close.

use mlua::{Function, IntoLuaMulti, Table, Thread, Value};

use super::door::{self, Door};
use super::meter::Stop;
use super::natives::is_for_memory;
use super::state::{Sandbox, unpanicked};
use crate::error::Error;
use crate::rules::Nanos;
use crate::text::{located, words};

/// What a call that will not go on has yet to close.
pub(crate) enum Remains {
    Thread(Thread),
    Values(Table),
}

/// How a stretch of a call has ended.
pub(crate) struct Ending {
    pub(crate) instructions: u64,
    /// Its coroutine, unless that has come to its end.
    pub(crate) unfinished: Option<Thread>,
    pub(crate) unclosed: Option<Table>,
    pub(crate) failure: Option<Failure>,
}

pub(crate) struct Failure {
    pub(crate) error: Error,
    /// It may be another script's fault.
    pub(crate) is_shared: bool,
}

/// What `resume` returns: true, and then either what `xpcall` has returned or what was yielded.
type Returned = (bool, Value, Value);

/// What the script's code has left: a coroutine that has yielded, or an error that was raised.
type Step = Result<Option<Thread>, Value>;

impl Sandbox {
    pub(crate) fn start(
        &self,
        door: &mut dyn Door,
        since: Nanos,
        function: Function,
        arguments: impl IntoLuaMulti,
    ) -> Ending {
        // Outside the limit, so that a full script can still let go of something.
        let thread = self.lua.create_thread(self.xpcall.clone());
        self.metered(door, since, |door| {
            self.step(door, thread?, (function, &self.noted, arguments))
        })
    }

    pub(crate) fn resume(&self, door: &mut dyn Door, since: Nanos, thread: Thread) -> Ending {
        self.metered(door, since, |door| self.step(door, thread, ()))
    }

    /// Runs the `__close` methods, which cannot yield.
    pub(crate) fn close(&self, door: &mut dyn Door, since: Nanos, remains: Remains) -> Ending {
        self.metered(door, since, |door| {
            let thread = match remains {
                Remains::Thread(thread) => thread,
                Remains::Values(values) => {
                    let thread = self.lua.create_thread(self.xpcall.clone())?;
                    let hold = (&self.hold, &self.noted, &values, values.raw_len());
                    match self.step(door, thread, hold)? {
                        Ok(Some(thread)) => thread,
                        ended => return Ok(ended),
                    }
                }
            };
            let (is_closed, raised) = door::open(door, || self.close.call(thread))?;
            Ok(if is_closed { Ok(None) } else { Err(raised) })
        })
    }

    /// An error of mlua's, as the host sees it.
    pub(crate) fn explain(&self, error: &mlua::Error) -> Error {
        Error::Script(located(&self.meter.file, None, &words(error)))
    }

    fn metered(
        &self,
        door: &mut dyn Door,
        since: Nanos,
        code: impl FnOnce(&mut dyn Door) -> mlua::Result<Step>,
    ) -> Ending {
        let measured = self.meter.start(&self.lua, since).and_then(|outer| {
            let step = unpanicked(|| code(door));
            let step = step.unwrap_or_else(|error| Err(Value::Error(error.into())));
            let step = step.map_err(|raised| door::open(door, || self.describe(&raised)));
            Ok((step, self.meter.finish(&self.lua, outer)?))
        });
        let failure = |error, is_shared| Some(Failure { error, is_shared });
        let (step, reading) = match measured {
            Ok(measured) => measured,
            Err(error) => {
                return Ending {
                    instructions: 0,
                    unfinished: None,
                    unclosed: None,
                    failure: failure(self.explain(&error), false),
                };
            }
        };
        Ending {
            instructions: reading.instructions,
            unclosed: reading.unclosed,
            failure: match (reading.stop, &step) {
                (Some(Stop { why, is_shared }), _) => failure(Error::Limit(why), is_shared),
                (None, Err(why)) => failure(Error::Script(why.clone()), false),
                (None, Ok(_)) => None,
            },
            unfinished: step.ok().flatten(),
        }
    }

    /// The meter must still run, since the error may have a `__tostring`.
    #[cold]
    fn describe(&self, raised: &Value) -> String {
        if is_for_memory(raised) {
            self.meter.note_no_memory(&self.lua);
        }
        let line = self.meter.noted_line();
        let text = match raised {
            Value::Error(error) => words(error),
            Value::String(text) => text.to_string_lossy(),
            other => unpanicked(|| other.to_string()).unwrap_or_else(|error| words(&error)),
        };
        located(&self.meter.file, line, &text)
    }

    /// It goes through Lua's `resume`, since mlua's asks a thread with a hook three times where it is.
    fn step(
        &self,
        door: &mut dyn Door,
        thread: Thread,
        arguments: impl IntoLuaMulti,
    ) -> mlua::Result<Step> {
        let mut returned: Returned = door::open(door, || self.resume.call((&thread, arguments)))?;
        loop {
            let refusal = match returned {
                (false, raised, _) | (_, Value::Boolean(false), raised) => return Ok(Err(raised)),
                (_, Value::Boolean(true), _) => return Ok(Ok(None)),
                (_, Value::Nil, _) => return Ok(Ok(Some(thread))),
                (_, _sleeps, pulses) => match door.sleep(&pulses) {
                    Ok(()) => return Ok(Ok(Some(thread))),
                    Err(error) => words(&error),
                },
            };
            returned = door::open(door, || self.resume.call((&thread, refusal)))?;
        }
    }
}
