//! What a host does with scripts: load them, fire their triggers, wake them and save their tables.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use mlua::{FromLuaMulti, IntoLuaMulti};
use parking_lot::ReentrantMutex;
use pulsewheel::{Host, Owner};

use crate::call::{Call, HostFunction, Request, explain};
use crate::engine::Engine;
use crate::sandbox::Sandbox;
use crate::script::Script;
use crate::wake::Task;
use crate::{Error, Limits, ScriptStats, Wake, saved};

/// The scripts of a world `H`. Clones are one engine, so the world can hold one and lend itself:
/// `world.scripts.clone().fire(world, ..)`.
pub struct Scripts<H> {
    // The lock is held throughout a call, and the borrow never while a script or the host runs.
    engine: Arc<ReentrantMutex<RefCell<Engine<H>>>>,
}

impl<H: Host + 'static> Scripts<H>
where
    H::Event: From<Wake> + Clone,
{
    /// An engine with no scripts. Fails if a limit is out of range.
    pub fn new(limits: Limits) -> Result<Self, Error> {
        limits.check()?;
        let engine = Engine {
            limits,
            scripts: BTreeMap::new(),
            functions: Vec::new(),
            running: Vec::new(),
            last_collected: String::new(),
        };
        Ok(Scripts {
            engine: Arc::new(ReentrantMutex::new(RefCell::new(engine))),
        })
    }

    /// Gives all scripts, present and future, a global function that gets the world. An `Err` or a
    /// panic is a Lua error at the caller's line. A later function replaces one of the same name.
    pub fn register<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&mut H, A) -> Result<R, String> + Send + Sync + 'static,
    ) -> Result<(), Error> {
        if ["sleep", "after", "every", "cancel", "saved"].contains(&name) {
            return Err(Error::Invalid(format!("the name `{name}` is built in")));
        }
        let function: HostFunction<H> = Arc::new(move |host, lua, arguments| {
            let answer = function(host, A::from_lua_multi(arguments, lua)?);
            answer
                .map_err(mlua::Error::RuntimeError)?
                .into_lua_multi(lua)
        });
        let lock = self.engine.lock();
        let engine = &mut *lock.borrow_mut();
        let request = Request::REGISTERED + engine.functions.len();
        engine.functions.push((name.into(), function));
        let mut loaded = engine
            .scripts
            .values()
            .filter_map(|script| script.loaded.as_ref());
        loaded.try_for_each(|sandbox| {
            sandbox
                .offer(name, request)
                .map_err(|e| explain(sandbox, &e))
        })
    }

    /// Loads or reloads a script, and runs its top level. Errors call it `<name>.lua`.
    ///
    /// A reload drops the old version's timers and globals, and keeps `saved`. On any error the
    /// old version, its timers and its table stay as they were. It is refused inside a call.
    pub fn load(&self, host: &mut H, name: &str, source: &[u8]) -> Result<(), Error> {
        let lock = self.engine.lock();
        lock.borrow().check_between_calls("load", name)?;
        let prepared = lock.borrow_mut().prepare(name, source);
        let loaded = prepared.and_then(|(sandbox, top_level)| {
            // No trigger may change the old version's table once it has been copied.
            let old = lock.borrow_mut().script(name).loaded.take();
            let result = self.run(host, &sandbox, None, top_level, ());
            let (kept, dropped) = match result {
                Ok(()) => (Some(sandbox), old),
                Err(_) => (old, Some(sandbox)),
            };
            lock.borrow_mut().script(name).loaded = kept;
            dropped.inspect(|sandbox| retire(host, sandbox));
            result
        });
        loaded.inspect_err(|error| lock.borrow_mut().script(name).count_error(error))
    }

    /// Drops a script and its timers, and says whether it was loaded. Its table stays, for
    /// [`collect_saved`](Self::collect_saved) and for a later load.
    pub fn unload(&self, host: &mut H, name: &str) -> bool {
        let lock = self.engine.lock();
        let most = lock.borrow().limits.saved_size;
        let sandbox = lock.borrow_mut().scripts.get_mut(name).and_then(|script| {
            script.encode(most);
            script.loaded.take()
        });
        sandbox.inspect(|sandbox| retire(host, sandbox)).is_some()
    }

    /// Calls the script's global function `trigger` as a coroutine, until it sleeps or ends.
    /// `Ok(false)` if there is no such script or function.
    ///
    /// Timers that it arms belong to `owner`, or else to the script, and die with either. An error
    /// is also counted and logged, so it may be ignored.
    pub fn fire(
        &self,
        host: &mut H,
        script: &str,
        trigger: &str,
        owner: Option<Owner>,
        args: impl IntoLuaMulti,
    ) -> Result<bool, Error> {
        let lock = self.engine.lock();
        let Some(sandbox) = lock.borrow().loaded(script).cloned() else {
            return Ok(false);
        };
        let Some(function) = sandbox.trigger(trigger) else {
            return Ok(false);
        };
        let (now, most) = (
            host.scheduler().now(),
            lock.borrow().limits.tick_instructions,
        );
        let (meter, before) = (&sandbox.meter, sandbox.meter.spent());
        let has_used_its_share = *lock.borrow_mut().script(script).spent_on(now) >= most;
        let result = match has_used_its_share {
            true => Err(Error::Limit(format!(
                "{}: over the limit of {most} instructions in one tick",
                meter.file
            ))),
            false => self.run(host, &sandbox, owner, Task::Once(function), args),
        };
        let mut engine = lock.borrow_mut();
        let script = engine.script(script);
        let spent = script.spent_on(now);
        *spent = spent.saturating_add(meter.spent().wrapping_sub(before));
        result
            .inspect_err(|error| script.report(error))
            .map(|()| true)
    }

    /// Whether the script has a global function of its own called `trigger`.
    pub fn defines(&self, script: &str, trigger: &str) -> bool {
        let lock = self.engine.lock();
        let engine = lock.borrow();
        engine
            .loaded(script)
            .is_some_and(|sandbox| sandbox.trigger(trigger).is_some())
    }

    /// Runs a timer that has come due. It does nothing if its owner or its version of the script
    /// has gone since. An error is also counted and logged, so it may be ignored.
    pub fn wake(&self, host: &mut H, wake: &Wake) -> Result<(), Error> {
        let (lock, name) = (self.engine.lock(), wake.version().script());
        let sandbox = lock.borrow().loaded(name).cloned();
        let Some(sandbox) = sandbox.filter(|sandbox| sandbox.version.key == wake.version().key)
        else {
            return Ok(());
        };
        let alive = wake
            .owner()
            .is_none_or(|owner| host.scheduler().owner_key(owner).is_some());
        let Some(task) = wake.take().filter(|_| alive) else {
            return Ok(());
        };
        self.run(host, &sandbox, wake.owner(), task, ())
            .inspect_err(|error| lock.borrow_mut().script(name).report(error))
    }

    /// Gives a script its persistent table, the global `saved`, before or after it is loaded.
    /// `bytes` come from [`collect_saved`](Self::collect_saved). It is refused inside a call.
    pub fn restore(&self, script: &str, bytes: &[u8]) -> Result<(), Error> {
        let lock = self.engine.lock();
        let mut engine = lock.borrow_mut();
        engine.check_between_calls("restore", script)?;
        saved::check(bytes, engine.limits.saved_size)
            .and_then(|()| {
                engine
                    .script(script)
                    .restore(bytes)
                    .map_err(|error| error.to_string())
            })
            .map_err(|why| {
                Error::Invalid(format!("cannot restore the table of {script}.lua: {why}"))
            })
    }

    /// Up to `most` tables that have changed since they were last collected or restored, as the
    /// script's name and versioned bytes. Scripts take turns. Empty only when none has changed.
    ///
    /// A table that cannot be encoded is left out, and is counted and logged as an error.
    pub fn collect_saved(&self, most: usize) -> Vec<(String, Vec<u8>)> {
        let lock = self.engine.lock();
        let Engine {
            scripts,
            limits,
            last_collected,
            ..
        } = &mut *lock.borrow_mut();
        let (last, mut tables) = (last_collected.as_str(), Vec::new());
        for names in [(Excluded(last), Unbounded), (Unbounded, Included(last))] {
            let changed = scripts
                .range_mut::<str, _>(names)
                .filter_map(|(name, script)| {
                    script
                        .collect(limits.saved_size)
                        .map(|bytes| (name.clone(), bytes))
                });
            tables.extend(changed.take(most - tables.len()));
        }
        if let Some((name, _)) = tables.last() {
            last_collected.clone_from(name);
        }
        tables
    }

    /// What each loaded script has cost, in order of name.
    pub fn stats(&self) -> Vec<ScriptStats> {
        let lock = self.engine.lock();
        lock.borrow()
            .scripts
            .values()
            .filter_map(Script::stats)
            .collect()
    }

    fn run(
        &self,
        host: &mut H,
        sandbox: &Sandbox,
        owner: Option<Owner>,
        task: Task,
        arguments: impl IntoLuaMulti,
    ) -> Result<(), Error> {
        let (lock, start) = (self.engine.lock(), Instant::now());
        let limits = lock.borrow().limits;
        let deadline = lock.borrow_mut().enter(sandbox, start)?;
        let functions = &|index: usize| Arc::clone(&lock.borrow().functions[index].1);
        let call = Call {
            host,
            sandbox,
            owner,
            limits: &limits,
            deadline,
            functions,
            alarm: None,
        };
        let result = call.run(task, arguments);
        let mut engine = lock.borrow_mut();
        engine.running.pop();
        engine
            .script(sandbox.version.script())
            .count_call(start.elapsed());
        result
    }
}

fn retire(host: &mut impl Host, sandbox: &Sandbox) {
    sandbox.retired.store(true, Relaxed);
    let scheduler = host.scheduler();
    if let Some(owner) = scheduler.find_owner(sandbox.version.key) {
        drop(scheduler.remove_owner(owner));
    }
}

impl<H> Clone for Scripts<H> {
    fn clone(&self) -> Self {
        Scripts {
            engine: Arc::clone(&self.engine),
        }
    }
}

impl<H> fmt::Debug for Scripts<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scripts").finish_non_exhaustive()
    }
}
