//! What the clones of a `Scripts` share: the scripts by name, and the functions that they are given.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use crate::call::{HostFunction, Request, explain};
use crate::sandbox::Sandbox;
use crate::script::{Script, give_table};
use crate::text::one_line;
use crate::wake::Task;
use crate::{Error, Limits};

/// How many calls may run one within another. Each can use much of the thread's stack.
const DEEPEST: usize = 4;
/// Lua cuts longer file names short in its messages.
const LONGEST_NAME: usize = 55;

pub(crate) struct Engine<H> {
    pub(crate) limits: Limits,
    pub(crate) scripts: BTreeMap<String, Script>,
    pub(crate) functions: Vec<(String, HostFunction<H>)>,
    /// The deadline of each running call, from the outermost.
    pub(crate) running: Vec<Instant>,
    pub(crate) last_collected: String,
}

impl<H> Engine<H> {
    pub(crate) fn loaded(&self, name: &str) -> Option<&Arc<Sandbox>> {
        self.scripts.get(name)?.loaded.as_ref()
    }

    pub(crate) fn script(&mut self, name: &str) -> &mut Script {
        if !self.scripts.contains_key(name) {
            self.scripts.insert(name.into(), Script::new(name));
        }
        self.scripts.get_mut(name).expect("it is there by now")
    }

    /// Notes that a call starts, and returns its deadline. A nested call shares its caller's.
    pub(crate) fn enter(&mut self, sandbox: &Sandbox, now: Instant) -> Result<Instant, Error> {
        if self.running.len() == DEEPEST {
            let file = &sandbox.meter.file;
            return Err(Error::Limit(format!(
                "{file}: over the limit of {DEEPEST} nested calls"
            )));
        }
        let own = now + self.limits.time;
        let deadline = self.running.last().copied().unwrap_or(own);
        self.running.push(deadline);
        Ok(deadline)
    }

    pub(crate) fn check_between_calls(&self, verb: &str, name: &str) -> Result<(), Error> {
        let why = if !(1..=LONGEST_NAME).contains(&name.len()) || name.contains(char::is_control) {
            format!("a name has 1 to {LONGEST_NAME} bytes, and no control characters")
        } else if !self.running.is_empty() {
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
    pub(crate) fn prepare(
        &mut self,
        name: &str,
        source: &[u8],
    ) -> Result<(Arc<Sandbox>, Task), Error> {
        let limits = self.limits;
        if source.len() > limits.source_size {
            return Err(Error::Invalid(format!(
                "{name}.lua has {} bytes, over the limit of {}",
                source.len(),
                limits.source_size
            )));
        }
        let sandbox = Sandbox::new(name, limits)
            .map_err(|error| Error::Script(one_line(&format!("{name}.lua: {error}"))))?;
        let explained = |error| explain(&sandbox, &error);
        let top_level = sandbox.compile(source).map_err(explained)?;
        for (index, (name, _)) in self.functions.iter().enumerate() {
            sandbox
                .offer(name, Request::REGISTERED + index)
                .map_err(explained)?;
        }
        let script = self.script(name);
        script.encode(limits.saved_size);
        give_table(&sandbox, &script.saved).map_err(explained)?;
        Ok((Arc::new(sandbox), Task::Once(top_level)))
    }
}
