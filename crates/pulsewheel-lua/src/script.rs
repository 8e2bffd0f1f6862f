//! What is kept under a script's name, and outlives its versions: its table, its costs and its errors.

use std::sync::Arc;
use std::time::{Duration, Instant};

use mlua::{Table, Value};
use pulsewheel::Owner;

use crate::error::Error;
use crate::rules::Nanos;
use crate::saved;
use crate::share::{Account, Work};
use crate::stats::{ScriptStats, Throttle};
use crate::version::Version;

pub(crate) struct Script {
    pub(crate) loaded: Option<Arc<Version>>,
    /// Why nothing is loaded, if it has been suspended.
    pub(crate) suspension: Option<Error>,
    /// The latest form of `saved` that could be encoded.
    pub(crate) saved: Vec<u8>,
    /// Whether a call has run since then.
    touched: bool,
    /// Whether the host has yet to collect it.
    uncollected: bool,
    /// Whether an error of its waits for the host to take it.
    pub(crate) has_untaken_error: bool,
    /// That of the loaded version, and that of the clean-ups of all before it.
    accounts: [Account; 2],
    /// The owner that its timers were last given.
    pub(crate) last_owner: Option<Owner>,
    stats: ScriptStats,
    log: Throttle<5>,
}

impl Script {
    pub(crate) fn new(name: &str) -> Script {
        Script {
            loaded: None,
            suspension: None,
            saved: saved::EMPTY.into(),
            touched: false,
            uncollected: false,
            has_untaken_error: false,
            accounts: Default::default(),
            last_owner: None,
            stats: ScriptStats {
                name: name.into(),
                ..ScriptStats::default()
            },
            log: Throttle::default(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.stats.name
    }

    #[inline]
    pub(crate) fn account(&mut self, version: &Version) -> &mut Account {
        &mut self.accounts[usize::from(version.is_retired())]
    }

    /// Starts afresh after `old`, which has handed on `saved` as it now is.
    pub(crate) fn succeed(&mut self, old: &Version) {
        *old.bequest.lock() = Some(self.saved.clone());
        self.accounts = Default::default();
    }

    #[inline]
    pub(crate) fn count_call(&mut self, work: Work, time: Nanos) {
        let time = Duration::from_nanos(time);
        self.touched = true;
        self.stats.calls += u64::from(work != Work::CleanUp);
        self.stats.time += time;
        self.stats.worst = self.stats.worst.max(time);
    }

    pub(crate) fn count_error(&mut self, error: &Error) {
        self.stats.errors += 1;
        self.stats.last_error = Some(error.to_string());
    }

    pub(crate) fn log_error(&mut self, error: &Error) {
        self.count_error(error);
        let script = &self.stats.name;
        if let Some(suppressed) = self.log.admit(Instant::now()) {
            let suppressed = (suppressed > 0).then_some(suppressed);
            tracing::warn!(target: "pulsewheel_lua", script, suppressed, "{error}");
        }
    }

    pub(crate) fn stats(&self, deferred: usize) -> Option<ScriptStats> {
        let (loaded, suspended) = (self.loaded.as_ref(), self.suspension.is_some());
        (loaded.is_some() || suspended).then(|| ScriptStats {
            timers: loaded.map_or(0, |version| version.timers()),
            memory: loaded.map_or(0, |version| version.sandbox.lua.used_memory()),
            deferred,
            suspended,
            ..self.stats.clone()
        })
    }

    /// Brings `saved` up to date with the table in Lua, if that can be encoded.
    pub(crate) fn encode(&mut self, most: usize) -> Result<(), Error> {
        let Some(version) = self.loaded.clone().filter(|_| self.touched) else {
            return Ok(());
        };
        self.touched = false;
        self.keep(&version, &version.sandbox.saved(), most)
    }

    /// The bytes, if the host has not had them.
    pub(crate) fn collect(&mut self) -> Option<Vec<u8>> {
        std::mem::take(&mut self.uncollected).then(|| self.saved.clone())
    }

    pub(crate) fn restore(&mut self, bytes: &[u8]) -> mlua::Result<()> {
        if let Some(version) = &self.loaded {
            version.sandbox.set_saved(bytes)?;
        }
        (self.saved, self.touched, self.uncollected) = (bytes.into(), false, false);
        Ok(())
    }

    /// Takes over what the clean-ups of a retired version have changed in its copy of `saved`.
    pub(crate) fn inherit(&mut self, old: &Version, most: usize) -> Result<(), Error> {
        let bequest = &mut *old.bequest.lock();
        let Some(before) = bequest.as_mut() else {
            return Ok(());
        };
        let after = encoded(old, &old.sandbox.saved(), most)?;
        if after == *before {
            return Ok(());
        }
        let before = std::mem::replace(before, after.clone());
        let heir = &self.loaded.as_deref().unwrap_or(old).sandbox;
        let table = |bytes| heir.lua.unpack::<Table>(saved::decode(&heir.lua, bytes)?);
        let changed = (|| {
            let target = match self.loaded {
                Some(_) => heir.lua.unpack(heir.saved())?,
                None => table(&self.saved)?,
            };
            saved::apply_changes(&table(&before)?, &table(&after)?, &target).map(|()| target)
        })();
        let changed = changed.map_err(|error| heir.explain(&error))?;
        self.keep(old, &Value::Table(changed), most)
    }

    fn keep(&mut self, version: &Version, table: &Value, most: usize) -> Result<(), Error> {
        let bytes = encoded(version, table, most)?;
        self.uncollected |= bytes != self.saved;
        self.saved = bytes;
        Ok(())
    }
}

fn encoded(version: &Version, table: &Value, most: usize) -> Result<Vec<u8>, Error> {
    saved::encode_table(table, most)
        .map_err(|why| Error::Script(format!("{}: {why}", version.file())))
}
