//! The registry: jobs by key, their callbacks, and the calls that the host makes.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use super::calling::Work;
use super::chain::Chain;
use super::keeping_up::KeepingUp;
use super::removing::Removed;
use super::saved::SavedRuns;
use super::{Job, JobError, JobEvent, JobHealth, JobStatus, Outcome};
use crate::{Corruption, Host, Scheduler};

/// What [`Jobs::register`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Registered {
    /// The key is new to this registry, though it may have adopted a saved run.
    New,
    /// The same job was registered already. Its schedule stays, and the new callback is used.
    Duplicate,
}

/// The periodic jobs of one host. Keep it outside the host, since each job borrows the whole host.
pub struct Jobs<H> {
    /// In order of registration.
    pub(super) entries: Vec<Entry<H>>,
    pub(super) by_key: HashMap<Arc<str>, usize>,
    pub(super) by_function: HashMap<TypeId, usize>,
    pub(super) saved: SavedRuns,
    pub(super) removed: Removed,
    pub(super) keeping_up: KeepingUp,
    /// While a replay is being set up: the keys of the jobs that were enabled as its tape began.
    pub(crate) enabled_on_tape: Option<Vec<String>>,
}

pub(super) struct Entry<H> {
    pub(super) chain: Chain,
    /// Taken out while it runs.
    pub(super) work: Option<Work<H>>,
    pub(super) function: Option<TypeId>,
    /// The group of the loop that it belongs to.
    pub(super) group: Option<Arc<str>>,
}

/// A callback's type, if it has no state that could make two of it differ.
pub(crate) fn function_of<F: Any>(call: &F) -> Option<TypeId> {
    (size_of_val(call) == 0).then(TypeId::of::<F>)
}

impl<H> Jobs<H> {
    /// An empty registry.
    pub fn new() -> Self {
        Jobs {
            entries: Vec::new(),
            by_key: HashMap::default(),
            by_function: HashMap::default(),
            saved: SavedRuns::default(),
            removed: Removed::default(),
            keeping_up: KeepingUp::default(),
            enabled_on_tape: None,
        }
    }

    pub(crate) fn as_on_tape(enabled_on_tape: Option<Vec<String>>) -> Self {
        Jobs {
            enabled_on_tape,
            ..Jobs::new()
        }
    }

    /// The state and counts of one job.
    pub fn health(&self, key: &str) -> Option<JobHealth> {
        Some(self.entries[*self.by_key.get(key)?].chain.health())
    }

    /// Every job, in order of registration.
    pub fn list(&self) -> impl Iterator<Item = JobStatus> {
        self.entries.iter().map(|entry| entry.chain.status())
    }
}

impl<H: Host> Jobs<H>
where
    H::Event: JobEvent,
{
    /// Adds a job and arms its first run, or adopts the run that a restored scheduler holds for its
    /// key. The first registration looks through the pending timers once, for all keys.
    pub fn register(
        &mut self,
        host: &mut H,
        job: Job,
        mut call: impl FnMut(&mut H) -> Outcome + Send + 'static,
    ) -> Result<Registered, JobError> {
        let function = function_of(&call);
        let work = Box::new(move |host: &mut H, _: &mut dyn Any| call(host));
        self.insert(host.scheduler(), job, work, function, None)
    }

    pub(crate) fn insert(
        &mut self,
        scheduler: &mut Scheduler<H::Event>,
        job: Job,
        work: Work<H>,
        function: Option<TypeId>,
        group: Option<Arc<str>>,
    ) -> Result<Registered, JobError> {
        let job = job.admitted(scheduler.now(), scheduler.rate())?;
        let known = self.admit(&job, function)?;
        self.follow(scheduler);

        let index = known.unwrap_or(self.entries.len());
        let registered = if let Some(entry) = self.entries.get_mut(index) {
            (entry.work, entry.group) = (Some(work), group);
            if let Some(old) = std::mem::replace(&mut entry.function, function) {
                self.by_function.remove(&old);
            }
            entry.chain.count_duplicate();
            Registered::Duplicate
        } else {
            self.saved.scan(scheduler);
            let key = Arc::clone(&job.key);
            let chain = match self.removed.revive(scheduler, &key) {
                Some(chain) => chain.redefined(scheduler, job),
                None => {
                    let saved = self.saved.take(scheduler, &key);
                    let on_tape = self.enabled_on_tape.as_ref();
                    let is_enabled =
                        on_tape.map_or(job.enabled, |keys| keys.iter().any(|it| **it == *key));
                    Chain::new(scheduler, job, is_enabled, saved)
                }
            };
            self.entries.push(Entry {
                chain,
                work: Some(work),
                function,
                group,
            });
            self.by_key.insert(key, index);
            Registered::New
        };
        self.by_function
            .extend(function.map(|function| (function, index)));
        Ok(registered)
    }

    /// The watchdog: call it after each pass, before or after `advance`. It re-arms each job that
    /// lost its successor, a `delay` job at the earliest tick and a `rate` job on its next beat.
    /// It also puts the jobs that [keep up](Job::keep_up) ahead of a backlog.
    ///
    /// With nothing lost it costs O(jobs) and does not allocate.
    ///
    /// # Errors
    /// Names the first job whose successor's id leads to another event. That event is left alone,
    /// and the job is re-armed once it is gone. The other jobs are looked after all the same.
    pub fn watch(&mut self, host: &mut H) -> Result<(), Corruption> {
        let scheduler = host.scheduler();
        self.follow(scheduler);
        self.removed.cancel_runs(scheduler);
        let mut verdict = Ok(());
        for entry in &mut self.entries {
            verdict = verdict.and(entry.chain.watch(scheduler));
        }
        let chains = self.entries.iter().map(|entry| &entry.chain);
        self.keeping_up.after_pass(scheduler, chains);
        verdict
    }

    /// Disabling a job cancels its next run. Once enabled again, it runs after its
    /// [`first`](Job::first) wait, unless a saved run has been waiting for it. Asking for the state
    /// that the job is in does nothing.
    pub fn set_enabled(&mut self, host: &mut H, key: &str, enabled: bool) -> Result<(), JobError> {
        let index = self.index_of(key)?;
        let scheduler = host.scheduler();
        self.follow(scheduler);
        match enabled {
            true => self.entries[index].chain.enable(scheduler),
            false => self.entries[index].chain.disable(scheduler),
        }
        Ok(())
    }

    pub(super) fn index_of(&self, key: &str) -> Result<usize, JobError> {
        let index = self.by_key.get(key).copied();
        index.ok_or_else(|| JobError::Unknown(key.to_owned()))
    }

    /// Returns the job's place, if it is registered already.
    fn admit(&self, job: &Job, function: Option<TypeId>) -> Result<Option<usize>, JobError> {
        let known = self.by_key.get(&job.key).copied();
        if known.is_some_and(|index| self.entries[index].chain.job != *job) {
            return Err(JobError::Conflict(job.key.to_string()));
        }
        match function.and_then(|function| self.by_function.get(&function)) {
            Some(&holder) if Some(holder) != known => Err(JobError::SharedCallback {
                key: job.key.to_string(),
                holder: self.entries[holder].chain.job.key.to_string(),
            }),
            _ => Ok(known),
        }
    }

    /// After a rollback, or a swap for another scheduler, the runs that it holds are the current ones.
    pub(super) fn follow(&mut self, scheduler: &mut Scheduler<H::Event>) {
        if !self.saved.notice_swap(scheduler) {
            return;
        }
        self.keeping_up = KeepingUp::default();
        let registered = self.entries.iter_mut().map(|it| &mut it.chain);
        let leaving = self.removed.leaving.iter_mut().map(|it| &mut it.chain);
        for chain in registered.chain(leaving) {
            self.saved.scan(scheduler);
            chain.cut_adrift();
            if let Some(saved) = self.saved.take(scheduler, &chain.job.key) {
                chain.adopt(scheduler, saved);
            }
        }
    }
}

impl<H> Default for Jobs<H> {
    fn default() -> Self {
        Self::new()
    }
}

impl<H> fmt::Debug for Jobs<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.list()).finish()
    }
}
