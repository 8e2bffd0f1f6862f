//! The engine's fields. Its lock is held throughout a call, and no borrow while a script or the
//! host runs.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use mlua::{IntoLua, Lua, LuaOptions, MultiValue, StdLib};
use pulsewheel::__speed::Timebase;
use pulsewheel::{Event, Owner, Scheduler};

use crate::error::Error;
use crate::footprints::Footprints;
use crate::graveyard::Graveyard;
use crate::limits::Limits;
use crate::queues::Queues;
use crate::rules::Rules;
use crate::sandbox::Allowance;
use crate::script::Script;
use crate::share::Share;
use crate::shelf::Shelf;
use crate::signals::{self, Payload, Signals};
use crate::stats::ScriptStats;
use crate::text::{one_line, words};
use crate::version::Version;
use crate::wake::{Wake, WeakWake};

pub(crate) type HostFunction<H> =
    Arc<dyn Fn(&mut H, &Lua, MultiValue) -> mlua::Result<MultiValue> + Send + Sync>;

pub(crate) struct Engine<H> {
    pub(super) rules: Arc<Rules>,
    pub(crate) shelf: RefCell<Shelf>,
    pub(super) functions: RefCell<Vec<(String, HostFunction<H>)>>,
    pub(crate) running: Cell<Running>,
    /// That of all scripts together.
    pub(super) share: RefCell<Share>,
    /// Timers that came due when their scripts had no time left.
    pub(super) backlog: RefCell<Queues<Version, Wake>>,
    /// The timer that gives the backlog its turn.
    pub(super) catch_up: RefCell<WeakWake>,
    pub(super) graveyard: Arc<Graveyard<Version>>,
    pub(super) footprints: RefCell<Footprints>,
    pub(super) signals: Signals<WeakWake>,
    /// Where the values of the host's signals become Lua's.
    workbench: OnceCell<mlua::Result<Lua>>,
}

/// The calls that are running, one within another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Running {
    pub(super) depth: usize,
    pub(super) allowance: Allowance,
    /// That of the innermost.
    pub(crate) owner: Option<Owner>,
}

impl<H> Engine<H> {
    pub(crate) fn new(limits: Limits, clock: Timebase) -> Self {
        Engine {
            rules: Arc::new(Rules::new(limits, clock)),
            shelf: RefCell::default(),
            functions: RefCell::default(),
            running: Cell::default(),
            share: RefCell::default(),
            backlog: RefCell::default(),
            catch_up: RefCell::default(),
            graveyard: Arc::new(Graveyard::new()),
            footprints: RefCell::default(),
            signals: Signals::new(),
            workbench: OnceCell::new(),
        }
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.rules.limits
    }

    pub(super) fn is_running(&self) -> bool {
        self.running.get().depth > 0
    }

    pub(crate) fn stats(&self) -> Vec<ScriptStats> {
        let (shelf, backlog) = (self.shelf.borrow(), self.backlog.borrow());
        let deferred = |script: &Script| script.loaded.as_ref().map_or(0, |it| backlog.len_of(it));
        shelf
            .iter()
            .filter_map(|script| script.stats(deferred(script)))
            .collect()
    }

    /// Wakes those that wait for `name`, and says how many there were.
    pub(super) fn emit<E: Event>(
        &self,
        scheduler: &mut Scheduler<E>,
        name: &[u8],
        value: &Payload,
    ) -> usize {
        let waiters = self.signals.take(name).filter_map(|it| it.upgrade());
        waiters.filter(|it| it.deliver(scheduler, value)).count()
    }

    pub(crate) fn signal<E: Event>(
        &self,
        scheduler: &mut Scheduler<E>,
        name: &str,
        value: impl IntoLua,
    ) -> Result<usize, Error> {
        let refused = |why| Error::Invalid(one_line(&format!("cannot signal `{name}`: {why}")));
        let lua =
            (self.workbench).get_or_init(|| Lua::new_with(StdLib::NONE, LuaOptions::default()));
        let value = lua
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|lua| lua.pack(value));
        let value = value.map_err(|error| refused(words(&error)))?;
        let value = signals::payload(&value).map_err(refused)?;
        let name = signals::name(name.as_bytes()).map_err(refused)?;
        Ok(self.emit(scheduler, &name, &value))
    }
}
