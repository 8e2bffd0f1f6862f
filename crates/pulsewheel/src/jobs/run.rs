//! The event that stands for a job's next call. It carries all that must survive a snapshot.

use std::sync::Arc;

use crate::{Callback, Event, EventId, Scheduler, Tick};

/// A job's turn to run: pass it to [`Jobs::run`](super::Jobs::run). Its kind is the job's key.
///
/// It is the size of a pointer, so that it does not widen the host's event type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobRun(pub(super) Arc<Ticket>);

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Ticket {
    pub(super) key: Arc<str>,
    /// Rises with each successor of the job, which tells the current one from the rest.
    pub(super) serial: u64,
    pub(super) phase: Phase,
}

/// The run that a call belongs to. Slices and retries share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Phase {
    /// The deadline of the run's first call.
    pub(super) due: Tick,
    /// How far jitter put that from its beat.
    pub(super) offset: i64,
    /// Runs completed since the job was enabled, for `Every::times`. `Every::beats` adds missed ones.
    pub(super) completed: u64,
    /// Whether the first call has been made.
    pub(super) begun: bool,
}

/// The last two runs of one job. The host still holds the last when its successor is armed, but it
/// has usually dropped the one before, whose memory can then be used again.
#[derive(Debug, Default)]
pub(super) struct Runs([Option<JobRun>; 2]);

impl Runs {
    pub(super) fn issue(&mut self, ticket: Ticket) -> JobRun {
        self.0.swap(0, 1);
        let oldest = &mut self.0[0];
        match oldest.as_mut().and_then(|run| Arc::get_mut(&mut run.0)) {
            Some(unshared) => *unshared = ticket,
            None => *oldest = Some(JobRun(Arc::new(ticket))),
        }
        oldest.clone().expect("it has just been issued")
    }
}

impl JobRun {
    /// The key of its job.
    pub fn key(&self) -> &str {
        &self.0.key
    }

    pub(super) fn pending<E: JobEvent>(scheduler: &Scheduler<E>, id: EventId) -> Option<&JobRun> {
        scheduler.get(id)?.as_job()
    }
}

impl Event for JobRun {
    fn kind(&self) -> &str {
        self.key()
    }
}

/// An event type that can carry a [`JobRun`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no place for the runs of jobs",
    note = "with `#[derive(Event)]`, give it the variant `#[event(job)] Job(JobRun)`"
)]
pub trait JobEvent: Event + From<JobRun> {
    /// The run that this event was made from, if it was.
    fn as_job(&self) -> Option<&JobRun>;
}

impl JobEvent for JobRun {
    fn as_job(&self) -> Option<&JobRun> {
        Some(self)
    }
}

impl<H> From<JobRun> for Callback<H> {
    fn from(run: JobRun) -> Callback<H> {
        let key = Arc::clone(&run.0.key);
        Callback::carrying(key.to_string(), run, move |_, _| {
            tracing::warn!(
                job = ?key,
                "a job did not run: pass the event's `as_job()` to `Jobs::run`, not to `Callback::run`"
            );
        })
    }
}

impl<H> JobEvent for Callback<H> {
    fn as_job(&self) -> Option<&JobRun> {
        self.cargo()
    }
}

#[cfg(feature = "serde")]
mod stored {
    use std::borrow::Cow;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Arc, JobRun, Phase, Tick, Ticket};

    const VERSION: u32 = 1;

    /// Hosts keep this in their saves: its names and their order are fixed.
    #[derive(Serialize, Deserialize)]
    #[serde(rename = "JobRun")]
    struct Stored<'a> {
        version: u32,
        key: Cow<'a, str>,
        serial: u64,
        due: u64,
        offset: i64,
        completed: u64,
        begun: bool,
    }

    impl Serialize for JobRun {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let Ticket { key, serial, phase } = &*self.0;
            let stored = Stored {
                version: VERSION,
                key: Cow::Borrowed(key),
                serial: *serial,
                due: phase.due.0,
                offset: phase.offset,
                completed: phase.completed,
                begun: phase.begun,
            };
            stored.serialize(serializer)
        }
    }

    impl<'de> Deserialize<'de> for JobRun {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<JobRun, D::Error> {
            let stored = Stored::deserialize(deserializer)?;
            if stored.version != VERSION {
                return Err(D::Error::custom(format_args!(
                    "the run of job {:?} has format version {}, and this release reads {VERSION}",
                    stored.key, stored.version
                )));
            }
            Ok(JobRun(Arc::new(Ticket {
                key: stored.key.into(),
                serial: stored.serial,
                phase: Phase {
                    due: Tick(stored.due),
                    offset: stored.offset,
                    completed: stored.completed,
                    begun: stored.begun,
                },
            })))
        }
    }
}
