//! One view of the four things that a console can watch.

use pulsewheel::jobs::{JobError, JobEvent, JobStatus, Jobs};
use pulsewheel::pulse::Context;
use pulsewheel::pulse::profiler::Profiler;
use pulsewheel::pulse::sweeps::PlannedSweep;
use pulsewheel::{Corruption, Event, Host, Rate, Scheduler};

use super::LoopTables;

const MOST_JOBS: usize = 1_024;

pub(crate) trait Subject {
    type Event: Event;

    fn scheduler(&mut self) -> &mut Scheduler<Self::Event>;

    fn check(&mut self) -> Result<(), Corruption>;

    fn jobs(&self) -> Vec<JobStatus> {
        Vec::new()
    }

    fn set_job_enabled(&mut self, key: &str, _enabled: bool) -> Result<(), JobError> {
        Err(JobError::Unknown(key.into()))
    }

    fn pulse_loop(&self) -> Option<LoopView<'_>> {
        None
    }

    fn loop_tables(&self) -> Option<LoopTables> {
        None
    }
}

pub(crate) struct LoopView<'a> {
    pub(crate) profiler: &'a Profiler,
    pub(crate) rate: Rate,
    pub(crate) dropped: u64,
}

impl<E: Event> Subject for Scheduler<E> {
    type Event = E;

    fn scheduler(&mut self) -> &mut Scheduler<E> {
        self
    }

    fn check(&mut self) -> Result<(), Corruption> {
        self.check_invariants()
    }
}

pub(crate) struct WithJobs<'a, H> {
    pub(crate) host: &'a mut H,
    pub(crate) jobs: &'a mut Jobs<H>,
}

impl<H: Host<Event: JobEvent>> Subject for WithJobs<'_, H> {
    type Event = H::Event;

    fn scheduler(&mut self) -> &mut Scheduler<H::Event> {
        self.host.scheduler()
    }

    fn check(&mut self) -> Result<(), Corruption> {
        let scheduler = self.host.scheduler();
        scheduler.check_invariants()?;
        self.jobs.check_invariants(scheduler)
    }

    fn jobs(&self) -> Vec<JobStatus> {
        self.jobs.list().take(MOST_JOBS).collect()
    }

    fn set_job_enabled(&mut self, key: &str, enabled: bool) -> Result<(), JobError> {
        self.jobs.set_enabled(self.host, key, enabled)
    }
}

pub(crate) struct InLoop<'a, H: Host> {
    pub(crate) world: &'a mut H,
    pub(crate) context: &'a mut Context<H>,
}

impl<H: Host + 'static> Subject for InLoop<'_, H> {
    type Event = H::Event;

    fn scheduler(&mut self) -> &mut Scheduler<H::Event> {
        self.world.scheduler()
    }

    fn check(&mut self) -> Result<(), Corruption> {
        self.context.check_invariants(self.world)
    }

    fn jobs(&self) -> Vec<JobStatus> {
        self.context.jobs().list().take(MOST_JOBS).collect()
    }

    fn set_job_enabled(&mut self, key: &str, enabled: bool) -> Result<(), JobError> {
        self.context.set_job_enabled(self.world, key, enabled)
    }

    fn pulse_loop(&self) -> Option<LoopView<'_>> {
        Some(LoopView {
            profiler: self.context.profiler(),
            rate: self.context.rate(),
            dropped: self.context.pacer().totals().dropped,
        })
    }

    fn loop_tables(&self) -> Option<LoopTables> {
        Some(LoopTables {
            profile: self.context.profiler().report(),
            sweeps: self.context.sweeps().collect(),
            queues: Some((
                self.context.maintenance().counters(),
                self.context.mailbox().totals(),
            )),
        })
    }
}

/// For `pulsewheel-c`, and no part of the API. A loop that the host runs, with the parts of ours.
#[doc(hidden)]
#[expect(missing_debug_implementations, reason = "it is no part of the API")]
pub struct HostLoop<'a, H> {
    pub host: &'a mut H,
    pub jobs: &'a mut Jobs<H>,
    pub profiler: &'a Profiler,
    pub rate: Rate,
    pub dropped: u64,
    pub sweeps: &'a dyn Fn() -> Vec<PlannedSweep>,
}

impl<H> HostLoop<'_, H> {
    fn with_jobs(&mut self) -> WithJobs<'_, H> {
        WithJobs {
            host: self.host,
            jobs: self.jobs,
        }
    }
}

impl<H: Host<Event: JobEvent>> Subject for HostLoop<'_, H> {
    type Event = H::Event;

    fn scheduler(&mut self) -> &mut Scheduler<H::Event> {
        self.host.scheduler()
    }

    fn check(&mut self) -> Result<(), Corruption> {
        self.with_jobs().check()
    }

    fn jobs(&self) -> Vec<JobStatus> {
        self.jobs.list().take(MOST_JOBS).collect()
    }

    fn set_job_enabled(&mut self, key: &str, enabled: bool) -> Result<(), JobError> {
        self.with_jobs().set_job_enabled(key, enabled)
    }

    fn pulse_loop(&self) -> Option<LoopView<'_>> {
        let HostLoop {
            profiler,
            rate,
            dropped,
            ..
        } = *self;
        Some(LoopView {
            profiler,
            rate,
            dropped,
        })
    }

    fn loop_tables(&self) -> Option<LoopTables> {
        Some(LoopTables {
            profile: self.profiler.report(),
            sweeps: (self.sweeps)(),
            queues: None,
        })
    }
}
