//! What a host does with scripts: load them, fire their triggers, wake them and save their tables.

use std::fmt;
use std::sync::Arc;

use mlua::{FromLuaMulti, IntoLua, IntoLuaMulti};
use parking_lot::ReentrantMutex;
use pulsewheel::__speed::Timebase;
use pulsewheel::{Clock, Host, Owner};

use crate::engine::{Engine, HostFunction};
use crate::error::Error;
use crate::limits::Limits;
use crate::stats::ScriptStats;
use crate::wake::Wake;

/// The scripts of a world `H`. Clones are one engine, so the world can hold one and lend itself:
/// `world.scripts.clone().fire(world, ..)`.
pub struct Scripts<H> {
    engine: Arc<ReentrantMutex<Engine<H>>>,
}

impl<H: Host + 'static> Scripts<H>
where
    H::Event: From<Wake> + Clone,
{
    /// An engine with no scripts. Fails if a limit is out of range.
    pub fn new(limits: Limits) -> Result<Self, Error> {
        Self::assemble(limits, Timebase::system())
    }

    /// An engine that measures time on `clock`. With a [`ManualClock`](pulsewheel::ManualClock), no
    /// test depends on the machine's speed.
    pub fn with_clock(limits: Limits, clock: impl Clock + 'static) -> Result<Self, Error> {
        Self::assemble(limits, Timebase::supplied(clock))
    }

    fn assemble(limits: Limits, clock: Timebase) -> Result<Self, Error> {
        let engine = Engine::new(limits.in_effect()?, clock);
        Ok(Scripts {
            engine: Arc::new(ReentrantMutex::new(engine)),
        })
    }

    /// Gives all scripts, present and future, a global function that gets the world. An `Err` or a
    /// panic is a Lua error at the caller's line. A later function replaces one of the same name.
    ///
    /// It may replace our `spawn`, `wait`, `signal` or `checkpoint`, but not `sleep`, `after`,
    /// `every`, `cancel` or `saved`.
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
        self.engine.lock().register(name, function)
    }

    /// Loads or reloads a script, and runs its top level. Errors call it `<name>.lua`.
    ///
    /// A reload drops the old version's timers and globals, keeps `saved`, and ends a suspension. On
    /// any error the old version, its timers and its table stay as they were. It is refused inside a
    /// call.
    pub fn load(&self, host: &mut H, name: &str, source: &[u8]) -> Result<(), Error> {
        self.with_host(host, |engine, host| engine.load(host, name, source))
    }

    /// Drops a script and its timers, and says whether it was loaded. Its table stays, for
    /// [`collect_saved`](Self::collect_saved) and for a later load.
    pub fn unload(&self, host: &mut H, name: &str) -> bool {
        self.with_host(host, |engine, host| engine.unload(host, name))
    }

    /// Unloads every script, and runs all their clean-ups now, past any tick's share. Call it before
    /// the last [`collect_saved`](Self::collect_saved) of a game that is stopping.
    pub fn unload_all(&self, host: &mut H) {
        self.with_host(host, Engine::unload_all);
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
        self.with_host(host, |engine, host| {
            engine.fire(host, script, trigger, owner, args)
        })
    }

    /// Whether the script has a global function of its own called `trigger`. A suspended one has none.
    pub fn defines(&self, script: &str, trigger: &str) -> bool {
        let engine = self.engine.lock();
        let shelf = engine.shelf.borrow();
        let loaded = shelf.named(script).and_then(|it| it.loaded.as_ref());
        loaded.is_some_and(|version| version.sandbox.trigger(trigger).is_some())
    }

    /// In one of your functions, the owner of the call that is asking: who dealt this wound. It is
    /// the one that its trigger was fired with, however long it has slept, and it may be dead.
    pub fn caller(&self) -> Option<Owner> {
        self.engine.lock().running.get().owner
    }

    /// Runs a timer that has come due, or keeps it for a later tick if its script's
    /// [time](Limits::tick_time) is spent. It does nothing if its owner or its version of the script
    /// has gone since. An error is also counted and logged, so it may be ignored.
    pub fn wake(&self, host: &mut H, wake: &Wake) -> Result<(), Error> {
        self.with_host(host, |engine, host| engine.wake(host, wake))
    }

    /// Wakes every call, in any script, that is in `wait(name)`, and says how many there were. They
    /// run in the next pass to open, each with a copy of `value`. A signal that nobody waits for is
    /// forgotten.
    ///
    /// The value may be whatever `saved` can hold, up to 64 KiB. For none, pass `true`.
    pub fn signal(&self, host: &mut H, name: &str, value: impl IntoLua) -> Result<usize, Error> {
        self.with_host(host, |engine, host| {
            engine.signal(host.scheduler(), name, value)
        })
    }

    /// Runs the `<close>` values of sleepers that have been ended, as by the removal of their owner.
    /// Every call that takes the host does this too, so call it once a tick to have them run when
    /// scripts are otherwise quiet. Any that do not fit in this tick wait for the next.
    pub fn clean_up(&self, host: &mut H) {
        self.with_host(host, |_, _| ());
    }

    /// What has gone wrong since this was last called, with the name of the script: the first error
    /// of each, and any [suspension](Error::Suspended). That includes errors which no call returned,
    /// such as a clean-up's, but not those of `load`. Call it once a tick, and tell your builders.
    pub fn take_errors(&self) -> Vec<(String, Error)> {
        self.engine.lock().shelf.borrow_mut().take_errors()
    }

    /// Gives a script its persistent table, the global `saved`, before or after it is loaded.
    /// `bytes` come from [`collect_saved`](Self::collect_saved). It is refused inside a call.
    pub fn restore(&self, script: &str, bytes: &[u8]) -> Result<(), Error> {
        self.engine.lock().restore(script, bytes)
    }

    /// Up to `most` tables that have changed since they were last collected or restored, as the
    /// script's name and versioned bytes. Scripts take turns. Empty only when none has changed.
    ///
    /// A table that cannot be encoded is left out, and is counted and logged as an error.
    pub fn collect_saved(&self, most: usize) -> Vec<(String, Vec<u8>)> {
        let engine = self.engine.lock();
        (engine.shelf.borrow_mut()).collect(most, engine.limits().saved_size)
    }

    /// What each loaded or suspended script has cost, in order of name.
    pub fn stats(&self) -> Vec<ScriptStats> {
        self.engine.lock().stats()
    }

    /// Cleans up before `work`, so that it finds released what the dead held, and again after.
    fn with_host<T>(&self, host: &mut H, work: impl FnOnce(&Engine<H>, &mut H) -> T) -> T {
        let engine = self.engine.lock();
        engine.clean_up(host);
        let result = work(&engine, host);
        engine.clean_up(host);
        engine.keep_catching_up(host);
        result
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
