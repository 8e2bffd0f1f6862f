//! What is on a tape. These shapes are its stored format, so they are only ever added to.

use std::mem::discriminant;

use crate::{Cut, PassReport, Tick};

/// A place in the tape's list of names.
pub(crate) type Name = u32;

/// One call of the loop's `poll` or `pulse`.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Record {
    pub(crate) step: Step,
    /// Those that it is the first to use.
    pub(crate) names: Vec<String>,
    pub(crate) entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Step {
    #[cfg_attr(feature = "serde", serde(rename = "p"))]
    Pulse(Pass),
    /// Reloads, snapshots and idle work, with no pulse.
    #[cfg_attr(feature = "serde", serde(rename = "w"))]
    Wait,
    /// The loop stopped.
    #[cfg_attr(feature = "serde", serde(rename = "f"))]
    Finish,
}

impl Step {
    pub(crate) fn note_work(&mut self, nanos: u64) {
        if let Step::Pulse(pass) = self {
            pass.work_nanos = nanos;
        }
    }
}

/// What a replay must know before a pulse, but a recording knows only after it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Pass {
    pub(crate) tick: Tick,
    pub(crate) cut: Cut,
    /// The scheduler's mean cost of a handler afterwards, which its snapshots hold.
    pub(crate) mean_cost: Option<u64>,
    pub(crate) work_nanos: u64,
}

impl Pass {
    pub(crate) fn new(report: &PassReport, mean_cost: Option<u64>) -> Pass {
        Pass {
            tick: report.tick,
            cut: report.cut,
            mean_cost,
            work_nanos: 0,
        }
    }
}

/// Two counts that cost nothing to read, and that most mistakes soon change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Timers {
    /// Armed or moved: since the scheduler was made, or in an entry, since the last that has these.
    pub(crate) armed: u64,
    pub(crate) pending: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Question {
    #[cfg_attr(feature = "serde", serde(rename = "h"))]
    HasTime,
    #[cfg_attr(feature = "serde", serde(rename = "t"))]
    TimeLeft,
    #[cfg_attr(feature = "serde", serde(rename = "m"))]
    MaintenanceHasTime,
    #[cfg_attr(feature = "serde", serde(rename = "r"))]
    MailboxHasRoom,
    #[cfg_attr(feature = "serde", serde(rename = "l"))]
    MailboxHasMore,
    #[cfg_attr(feature = "serde", serde(rename = "c"))]
    MailboxCleared,
}

#[derive(Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Entry {
    /// The same answer, this many times in a row.
    #[cfg_attr(feature = "serde", serde(rename = "y"))]
    Decision(Question, bool, u32),
    #[cfg_attr(feature = "serde", serde(rename = "n"))]
    Count(Question, u64),
    /// The slots of the maintenance tasks that were marked.
    #[cfg_attr(feature = "serde", serde(rename = "m"))]
    Marks(Vec<u32>),
    /// A mailbox request from outside the tape.
    #[cfg_attr(feature = "serde", serde(rename = "l", with = "serde_bytes"))]
    Letter(Vec<u8>),
    /// One that the game sent itself, and so sends again in a replay.
    #[cfg_attr(feature = "serde", serde(rename = "o"))]
    OwnLetter,
    /// The end of a batch of those, and how many of them were refused.
    #[cfg_attr(feature = "serde", serde(rename = "a"))]
    Applied(u64),
    /// The tickets of the awaited inputs that were woken.
    #[cfg_attr(feature = "serde", serde(rename = "w"))]
    Woken(Vec<u64>),
    /// How many reloads other threads had asked for.
    #[cfg_attr(feature = "serde", serde(rename = "r"))]
    RemoteReloads(u64),
    /// A job that a tool switched on or off.
    #[cfg_attr(feature = "serde", serde(rename = "j"))]
    JobSwitched(String, bool),
    #[cfg_attr(feature = "serde", serde(rename = "i"))]
    Input(
        Name,
        #[cfg_attr(feature = "serde", serde(with = "serde_bytes"))] Vec<u8>,
    ),
    /// An awaited input was polled, and was not ready.
    #[cfg_attr(feature = "serde", serde(rename = "u"))]
    InputPending(Name),
    #[cfg_attr(feature = "serde", serde(rename = "x"))]
    InputPanicked(Name),
    #[cfg_attr(feature = "serde", serde(rename = "c"))]
    Check(
        Name,
        #[cfg_attr(feature = "serde", serde(with = "serde_bytes"))] Vec<u8>,
    ),
    /// How many panics the loop has just caught.
    #[cfg_attr(feature = "serde", serde(rename = "p"))]
    Panicked(u64),
    /// How many events the pass has handed out, a digest of the latest, and what they did.
    #[cfg_attr(feature = "serde", serde(rename = "e"))]
    Events(u64, u32, Timers),
    /// The end of a piece of work that changed the timers or has entries.
    #[cfg_attr(feature = "serde", serde(rename = "d"))]
    Done(Name, Timers),
}

impl Entry {
    /// Whether this can be the tape's answer to `asked`, whose own answer is a blank.
    pub(super) fn answers(&self, asked: &Entry) -> bool {
        use Entry::*;
        match (self, asked) {
            (Decision(a, ..), Decision(b, ..)) | (Count(a, _), Count(b, _)) => a == b,
            (Input(a, _) | InputPanicked(a), Input(b, _))
            | (Input(a, _) | InputPanicked(a) | InputPending(a), InputPending(b))
            | (Check(a, _), Check(b, _)) => a == b,
            _ => discriminant(self) == discriminant(asked),
        }
    }

    /// Roughly what it holds on the heap.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Entry::Letter(bytes) | Entry::Input(_, bytes) | Entry::Check(_, bytes) => bytes.len(),
            Entry::Marks(slots) => size_of_val(&slots[..]),
            Entry::Woken(tickets) => size_of_val(&tickets[..]),
            _ => 0,
        }
    }
}

impl Record {
    /// Roughly how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        let held = self.entries.iter().map(Entry::bytes).sum::<usize>();
        size_of::<Record>() + size_of_val(&self.entries[..]) + held
    }
}
