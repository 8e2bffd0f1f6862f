//! One call of a job. Its callback is out of the registry meanwhile, so that a job in a loop can
//! change the registry, and even remove itself.

use std::any::Any;
use std::sync::Arc;

use super::{JobEvent, JobRun, Jobs, Outcome};
use crate::panics::{Source, catch};
use crate::{Host, Scheduler};

/// Its second argument is what the caller lends beside the host: a loop's context, or nothing.
pub(crate) type Work<H> = Box<dyn FnMut(&mut H, &mut dyn Any) -> Outcome + Send>;

/// A call that has begun. It must be given to [`Jobs::finish`].
pub(crate) struct Call<H> {
    pub(crate) work: Work<H>,
    pub(crate) group: Option<Arc<str>>,
}

impl<H: Host> Jobs<H>
where
    H::Event: JobEvent,
{
    /// Calls the job whose run the host has pulled, and arms its successor. A panic is caught,
    /// recorded as a failure, logged within a limit, and retried after the interval.
    ///
    /// A run that is not the job's current one, or is still pending, does nothing, and nor does one
    /// of a [removed](Self::remove) job. One whose key has yet to be registered is kept, and is owed
    /// to the job if that is registered later.
    pub fn run(&mut self, host: &mut H, run: &JobRun) {
        let Some(mut call) = self.begin(host.scheduler(), run) else {
            return;
        };
        let ended = catch(|| (call.work)(host, &mut ()));
        let scheduler = host.scheduler();
        let outcome = ended.as_ref().copied().map_err(|it| it.message.clone());
        self.finish(scheduler, run, call, outcome);
        if let Err(panic) = ended {
            scheduler.report_panic(Source::Job, run.key(), panic);
        }
    }

    /// Returns the call to make, if `run` is its job's current one.
    pub(crate) fn begin(
        &mut self,
        scheduler: &mut Scheduler<H::Event>,
        run: &JobRun,
    ) -> Option<Call<H>> {
        self.follow(scheduler);
        let Some(&index) = self.by_key.get(run.key()) else {
            if !self.removed.has(run.key()) {
                tracing::warn!(job = ?run.key(), "a run came due for a job that is not registered");
                self.saved.owe(scheduler.now(), run);
            }
            return None;
        };
        let entry = &mut self.entries[index];
        let work = entry.work.take_if(|_| entry.chain.begin(scheduler, run))?;
        if entry.chain.job.keeps_up {
            self.keeping_up.note_call(scheduler);
        }
        let group = entry.group.clone();
        Some(Call { work, group })
    }

    /// Records how a call ended, or its panic's message. What the call did to its own job stands.
    pub(crate) fn finish(
        &mut self,
        scheduler: &mut Scheduler<H::Event>,
        run: &JobRun,
        call: Call<H>,
        ended: Result<Outcome, String>,
    ) {
        if let Some(&index) = self.by_key.get(run.key()) {
            let entry = &mut self.entries[index];
            if entry.work.is_none() {
                entry.work = Some(call.work);
            }
            entry.chain.finish(scheduler, run, ended);
        }
    }
}
