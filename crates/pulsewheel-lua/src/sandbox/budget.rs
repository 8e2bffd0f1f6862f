//! What is left to the running call.

use std::sync::atomic::Ordering::Relaxed;

use mlua::Thread;

use crate::rules::{Nanos, Rules};

/// The time that a call may take.
#[derive(Clone, Copy, Default)]
pub(crate) struct Allowance {
    /// When the outermost call began. The limit `time` is for it and all that are nested in it.
    pub(crate) since: Nanos,
    /// When this call began, on a clock that stands still in the calls that are nested in it.
    own_since: Nanos,
    /// Of the tick, if that is limited.
    share: Option<Nanos>,
}

impl Allowance {
    #[inline]
    pub(crate) fn new(rules: &Rules, now: Nanos, since: Nanos, share: Option<Nanos>) -> Allowance {
        let own_since = now.wrapping_sub(rules.counted.load(Relaxed));
        Allowance {
            since,
            own_since,
            share,
        }
    }

    /// A script is not to blame for what another does.
    #[inline]
    pub(crate) fn own_time(&self, rules: &Rules, now: Nanos) -> Nanos {
        let time = now
            .wrapping_sub(rules.counted.load(Relaxed))
            .wrapping_sub(self.own_since);
        // The counters of two cores can disagree slightly.
        time.cast_signed().max(0).cast_unsigned()
    }
}

/// The limit of memory that a script will reach first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ceiling {
    Script(usize),
    Allocation(usize),
    Total(usize),
}

pub(super) struct Budget {
    pub(super) instructions: u64,
    allowance: Allowance,
    /// The end of its share, once that is near.
    last_moment: Option<Nanos>,
    pub(super) ceiling: Ceiling,
    pub(super) stop: Option<Box<Stop>>,
    /// Where the error that is ending it was raised.
    pub(super) line: Option<usize>,
}

/// Why and where a call was ended.
pub(super) struct Stop {
    pub(super) why: String,
    /// All scripts' memory ran out, which may be another's fault.
    pub(super) is_shared: bool,
    /// The coroutine that was running, which may be one of the script's own.
    pub(super) thread: Thread,
}

impl Budget {
    #[inline]
    pub(super) fn new(rules: &Rules, allowance: Allowance, ceiling: Ceiling) -> Budget {
        Budget {
            instructions: rules.limits.instructions,
            allowance,
            last_moment: None,
            ceiling,
            stop: None,
            line: None,
        }
    }

    pub(super) fn is_half_spent(&self, rules: &Rules, now: Nanos) -> bool {
        let Allowance { since, share, .. } = self.allowance;
        self.instructions <= rules.limits.instructions / 2
            || now.saturating_sub(since) >= rules.time / 2
            || share.is_some_and(|share| self.allowance.own_time(rules, now) >= share / 2)
    }

    /// The limit of time that the call has passed, if any.
    ///
    /// A share of a tick is short enough for one stall of the machine to use it up, and a call that
    /// is stopped may have been a mob's whole life. So its last quarter counts from when we first
    /// see that it has begun.
    pub(super) fn overrun(&mut self, rules: &Rules) -> Option<Nanos> {
        let now = rules.clock.nanos();
        if now.saturating_sub(self.allowance.since) > rules.time {
            return Some(rules.time);
        }
        let (share, taken) = (self.allowance.share?, self.allowance.own_time(rules, now));
        if self.last_moment.is_none() && taken > share - share / 4 {
            self.last_moment = Some(taken + share / 4);
        }
        (taken > self.last_moment?).then_some(share)
    }
}

impl std::fmt::Display for Ceiling {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Ceiling::Script(bytes) => write!(f, "{bytes} bytes of memory"),
            Ceiling::Allocation(bytes) => write!(f, "{bytes} bytes of memory at one stroke"),
            Ceiling::Total(bytes) => write!(f, "{bytes} bytes of memory for all scripts"),
        }
    }
}
