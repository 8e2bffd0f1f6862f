//! Running a script's code under the meter.
//!
//! Each call is a coroutine whose body is `xpcall`, so an error closes its variables as it would
//! anywhere else, and no coroutine ever dies in the hook with something left to close.

use mlua::{Function, IntoLuaMulti, Table, Thread, Value};

use super::budget::{Allowance, Stop};
use super::door::{self, Door};
use super::natives::is_for_memory;
use super::state::{Sandbox, unpanicked};
use crate::error::Error;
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
    pub(crate) failure: Option<Box<Failure>>,
}

pub(crate) struct Failure {
    pub(crate) error: Error,
    pub(crate) culprit: Culprit,
    /// What a limit has left unclosed, besides the call's own coroutine.
    pub(crate) unclosed: Vec<Remains>,
}

/// Who gets a strike for a failure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Culprit {
    Nobody,
    Script,
    /// Whichever holds most of the memory that has run out.
    Largest,
}

/// What `resume` returns: true, and then either what `xpcall` has returned or what was yielded.
type Returned = (bool, Value, Value);

/// Where a script's code has got to.
enum Step {
    Yielded,
    Returned,
    Raised(Value),
}

impl Sandbox {
    pub(crate) fn start(
        &self,
        door: &mut dyn Door,
        allowance: Allowance,
        function: Function,
        arguments: impl IntoLuaMulti,
    ) -> Ending {
        // Outside the limit, so that a full script can still let go of something.
        match self.lua.create_thread(self.xpcall.clone()) {
            Ok(thread) => self.metered(door, allowance, thread, |door, thread| {
                self.step(door, thread, (function, &self.noted, arguments))
            }),
            Err(error) => self.unstarted(&error),
        }
    }

    #[inline]
    pub(crate) fn resume(
        &self,
        door: &mut dyn Door,
        allowance: Allowance,
        thread: Thread,
    ) -> Ending {
        self.metered(door, allowance, thread, |door, thread| {
            self.step(door, thread, ())
        })
    }

    /// Runs the `__close` methods, which cannot yield.
    pub(crate) fn close(
        &self,
        door: &mut dyn Door,
        allowance: Allowance,
        remains: Remains,
    ) -> Ending {
        let (thread, values) = match remains {
            Remains::Thread(thread) => (thread, None),
            Remains::Values(values) => match self.lua.create_thread(self.xpcall.clone()) {
                Ok(thread) => (thread, Some(values)),
                Err(error) => return self.unstarted(&error),
            },
        };
        self.metered(door, allowance, thread, |door, thread| {
            if let Some(values) = values {
                self.step(
                    door,
                    thread,
                    (&self.hold, &self.noted, &values, values.raw_len()),
                )?;
            }
            let (is_closed, raised) = door::open(door, || self.close.call(thread))?;
            Ok(if is_closed {
                Step::Returned
            } else {
                Step::Raised(raised)
            })
        })
    }

    /// An error of mlua's, as the host sees it.
    pub(crate) fn explain(&self, error: &mlua::Error) -> Error {
        Error::Script(located(&self.meter.file, None, &words(error)))
    }

    #[inline]
    fn metered(
        &self,
        door: &mut dyn Door,
        allowance: Allowance,
        thread: Thread,
        code: impl FnOnce(&mut dyn Door, &Thread) -> mlua::Result<Step>,
    ) -> Ending {
        let (mut has_yielded, mut raised) = (false, None);
        let (instructions, stop) = self.meter.run(&self.lua, allowance, || {
            match unpanicked(|| code(door, &thread)) {
                Ok(Step::Yielded) => has_yielded = true,
                Ok(Step::Returned) => {}
                Ok(Step::Raised(value)) => raised = Some(self.describe(door, &value)),
                Err(error) => raised = Some(self.describe(door, &Value::Error(error.into()))),
            }
        });
        let failure = match stop {
            Some(stop) => Some(self.stopped(*stop, &thread)),
            None => raised.map(|why| Failure::plain(Error::Script(why))),
        };
        Ending {
            instructions,
            unfinished: has_yielded.then_some(thread),
            failure,
        }
    }

    /// It goes through Lua's `resume`, since mlua's asks a thread with a hook three times where it is.
    #[inline]
    fn step(
        &self,
        door: &mut dyn Door,
        thread: &Thread,
        arguments: impl IntoLuaMulti,
    ) -> mlua::Result<Step> {
        let mut returned: Returned = door::open(door, || self.resume.call((thread, arguments)))?;
        loop {
            let refusal = match &returned {
                (false, raised, _) | (_, Value::Boolean(false), raised) => {
                    return Ok(Step::Raised(raised.clone()));
                }
                (_, Value::Boolean(true), _) => return Ok(Step::Returned),
                (_, Value::Nil, _) => return Ok(Step::Yielded),
                (_, _sleeps, pulses) => match door.sleep(pulses) {
                    Ok(()) => return Ok(Step::Yielded),
                    Err(error) => words(&error),
                },
            };
            returned = door::open(door, || self.resume.call((thread, refusal)))?;
        }
    }

    /// The meter must still run, since the error may have a `__tostring`.
    #[cold]
    fn describe(&self, door: &mut dyn Door, raised: &Value) -> String {
        if is_for_memory(raised) {
            self.meter.note_no_memory(&self.lua);
        }
        let line = self.meter.noted_line();
        let text = match raised {
            Value::Error(error) => words(error),
            Value::String(text) => text.to_string_lossy(),
            other => door::open(door, || unpanicked(|| other.to_string()))
                .unwrap_or_else(|error| words(&error)),
        };
        located(&self.meter.file, line, &text)
    }

    #[cold]
    fn stopped(&self, stop: Stop, call: &Thread) -> Box<Failure> {
        let values = match self.meter.closers.rearm() {
            Ok(values) => values.map(Remains::Values),
            Err(error) => return Failure::plain(self.explain(&error)),
        };
        let inner = Some(stop.thread).filter(|it| it != call && it.is_resumable());
        Box::new(Failure {
            error: Error::Limit(stop.why),
            culprit: if stop.is_shared {
                Culprit::Largest
            } else {
                Culprit::Script
            },
            unclosed: inner
                .map(Remains::Thread)
                .into_iter()
                .chain(values)
                .collect(),
        })
    }

    #[cold]
    fn unstarted(&self, error: &mlua::Error) -> Ending {
        Ending {
            instructions: 0,
            unfinished: None,
            failure: Some(Failure::plain(self.explain(error))),
        }
    }
}

impl Failure {
    fn plain(error: Error) -> Box<Failure> {
        Box::new(Failure {
            error,
            culprit: Culprit::Nobody,
            unclosed: Vec::new(),
        })
    }
}
