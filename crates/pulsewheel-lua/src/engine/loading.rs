//! Brings versions of scripts in and out, with the host's functions and their tables.

use std::sync::Arc;

use mlua::Function;
use pulsewheel::{Event, Host, Scheduler};

use super::state::{Engine, HostFunction};
use crate::error::Error;
use crate::sandbox::Sandbox;
use crate::saved;
use crate::share::Work;
use crate::text::one_line;
use crate::version::Version;
use crate::wake::Wake;

/// Lua cuts longer file names short in its messages.
const LONGEST_NAME: usize = 55;

impl<H: Host<Event: From<Wake> + Clone>> Engine<H> {
    pub(crate) fn register(&self, name: &str, function: HostFunction<H>) -> Result<(), Error> {
        let mut functions = self.functions.borrow_mut();
        functions.push((name.into(), function));
        self.shelf.borrow().loaded().try_for_each(|version| {
            let offered = version.sandbox.offer(name, functions.len() - 1);
            offered.map_err(|error| version.sandbox.explain(&error))
        })
    }

    pub(crate) fn load(&self, host: &mut H, name: &str, source: &[u8]) -> Result<(), Error> {
        self.check_between_calls("load", name)?;
        let script = self.shelf.borrow_mut().find_or_add(name);
        self.prepare(host.scheduler(), name, script, source)
            .and_then(|(version, top_level)| self.swap_in(host, version, top_level))
            .inspect_err(|error| self.shelf.borrow_mut()[script].count_error(error))
    }

    pub(crate) fn unload(&self, host: &mut H, name: &str) -> bool {
        let Some(script) = self.shelf.borrow().find(name) else {
            return false;
        };
        let was_suspended = self.shelf.borrow_mut()[script].suspension.take().is_some();
        self.take_down(host.scheduler(), script) || was_suspended
    }

    pub(crate) fn unload_all(&self, host: &mut H) {
        let names = Vec::from_iter(self.shelf.borrow().iter().map(|it| it.name().to_owned()));
        names.iter().for_each(|name| _ = self.unload(host, name));
        self.finish_cleaning(host);
    }

    pub(crate) fn restore(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.check_between_calls("restore", name)?;
        let refused =
            |why| Error::Invalid(format!("cannot restore the table of {name}.lua: {why}"));
        saved::check(bytes, self.limits().saved_size).map_err(refused)?;
        let mut shelf = self.shelf.borrow_mut();
        let script = shelf.find_or_add(name);
        (shelf[script].restore(bytes)).map_err(|error| refused(error.to_string()))
    }

    fn check_between_calls(&self, verb: &str, name: &str) -> Result<(), Error> {
        let why = if !(1..=LONGEST_NAME).contains(&name.len()) || name.contains(char::is_control) {
            format!("a name has 1 to {LONGEST_NAME} bytes, and no control characters")
        } else if self.is_running() {
            "a script is running".into()
        } else {
            return Ok(());
        };
        Err(Error::Invalid(format!(
            "cannot {verb} `{}`: {why}",
            one_line(name)
        )))
    }

    /// A new version with a copy of the table, and its top level.
    fn prepare(
        &self,
        scheduler: &Scheduler<H::Event>,
        name: &str,
        script: usize,
        source: &[u8],
    ) -> Result<(Arc<Version>, Function), Error> {
        let limits = self.limits();
        if source.len() > limits.source_size {
            return Err(Error::Invalid(format!(
                "{name}.lua has {} bytes, over the limit of {}",
                source.len(),
                limits.source_size
            )));
        }
        let sandbox = Sandbox::new(name, &self.rules, seed(scheduler, name))
            .map_err(|error| Error::Script(one_line(&format!("{name}.lua: {error}"))))?;
        let explained = |error| sandbox.explain(&error);
        let top_level = sandbox.compile(source).map_err(explained)?;
        for (index, (name, _)) in self.functions.borrow().iter().enumerate() {
            sandbox.offer(name, index).map_err(explained)?;
        }
        let mut shelf = self.shelf.borrow_mut();
        shelf.encode(script, limits.saved_size);
        sandbox.set_saved(&shelf[script].saved).map_err(explained)?;
        let version = Version::new(name, script, sandbox, &self.graveyard);
        Ok((Arc::new(version), top_level))
    }

    fn swap_in(&self, host: &mut H, new: Arc<Version>, top_level: Function) -> Result<(), Error> {
        // No trigger may change the old version's table once it has been copied.
        let old = self.shelf.borrow_mut()[new.script].loaded.take();
        // One that has filled all scripts' memory must leave room for its cure.
        old.iter().for_each(|old| old.sandbox.meter.holding.set(0));
        let result = self.call(host, &new, None, Work::Load, top_level, ());
        old.iter()
            .for_each(|old| old.sandbox.meter.holding.set(old.sandbox.lua.used_memory()));

        let mut shelf = self.shelf.borrow_mut();
        let script = &mut shelf[new.script];
        let (kept, dropped) = match result {
            Ok(()) => (Some(new), old.inspect(|old| script.succeed(old))),
            Err(_) => (old, Some(new)),
        };
        script.loaded = kept;
        script.suspension.take_if(|_| result.is_ok());
        drop(shelf);
        dropped.inspect(|version| self.retire(host.scheduler(), version));
        result.map_err(|failure| failure.error)
    }
}

/// For `math.random`. Each script has numbers of its own, and a reload does not repeat them. The
/// hash is FNV-1a, spelled out because replays depend on it in every release.
fn seed<E: Event>(scheduler: &Scheduler<E>, name: &str) -> [u64; 2] {
    let bytes = name.bytes().chain(scheduler.now().0.to_le_bytes());
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    [scheduler.random_state(), hash]
}
