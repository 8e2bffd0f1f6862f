//! The event of a C scheduler's timers.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use pulsewheel::jobs::{JobEvent, JobRun};
use pulsewheel::{Durability, Event};
use serde::ser::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::kinds::Kind;
use super::stored::{Stored, StoredCall};

#[derive(Clone)]
pub(crate) enum Work {
    Call(Call),
    /// Behind one pointer, so that this stays two words.
    Other(Shared),
}

/// It has no `Drop`: its destructor may call back in, so it is run by hand, outside any borrow.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub(crate) payload: *mut c_void,
    pub(crate) kind: Kind,
}

pub(crate) enum Other {
    Job(JobRun),
    /// During a restore, a timer that has no payload yet.
    Arriving(StoredCall),
    /// During a save, a timer that is not to be in it.
    Absent,
}

/// An `Rc` that is dropped by value. The plain one passes its own address on, which makes every
/// `Work` go through memory, and a new timer then stalls on reading its own.
#[derive(Clone)]
pub(crate) struct Shared(ManuallyDrop<Rc<Other>>);

impl Drop for Shared {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn release(_: Rc<Other>) {}
        // SAFETY: nothing uses it after this.
        release(unsafe { ManuallyDrop::take(&mut self.0) });
    }
}

const _: () = assert!(size_of::<Work>() == 2 * size_of::<usize>());

impl Work {
    pub(crate) fn as_call(&self) -> Option<Call> {
        match self {
            Work::Call(call) => Some(*call),
            Work::Other(_) => None,
        }
    }

    pub(crate) fn as_arriving(&self) -> Option<&StoredCall> {
        match self.as_other()? {
            Other::Arriving(stored) => Some(stored),
            _ => None,
        }
    }

    fn as_other(&self) -> Option<&Other> {
        match self {
            Work::Call(_) => None,
            Work::Other(other) => Some(&other.0),
        }
    }
}

impl Event for Work {
    #[inline]
    fn kind(&self) -> &str {
        match self {
            Work::Call(call) => &call.kind.get().name,
            Work::Other(other) => match &**other.0 {
                Other::Job(run) => run.kind(),
                Other::Arriving(stored) => &stored.kind,
                Other::Absent => "",
            },
        }
    }

    fn durability(&self) -> Durability {
        let has_codec = |call: Call| call.kind.get().codec.get().is_some();
        match self.as_call().is_some_and(has_codec) || self.as_job().is_some() {
            true => Durability::Saved,
            false => Durability::Ephemeral,
        }
    }
}

impl From<Other> for Work {
    fn from(other: Other) -> Work {
        Work::Other(Shared(ManuallyDrop::new(Rc::new(other))))
    }
}

impl From<JobRun> for Work {
    fn from(run: JobRun) -> Work {
        Other::Job(run).into()
    }
}

impl JobEvent for Work {
    fn as_job(&self) -> Option<&JobRun> {
        match self.as_other()? {
            Other::Job(run) => Some(run),
            _ => None,
        }
    }
}

/// It calls the host's `save`, so the scheduler must turn calls away meanwhile.
impl Serialize for Work {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = match (self.as_call(), self.as_job()) {
            (Some(Call { payload, kind }), _) => {
                StoredCall::of(kind.get(), payload).map(Stored::Call)
            }
            (_, Some(run)) => Ok(Stored::Job(run.clone())),
            _ => unreachable!("nothing else is durable"),
        };
        stored.map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Work {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Work, D::Error> {
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Call(stored) => Other::Arriving(stored).into(),
            Stored::Job(run) => run.into(),
        })
    }
}
