//! What a script, or all of them, may still use of the present tick.

use pulsewheel::Tick;

use crate::rules::Nanos;

/// For each so many ticks within its limits, one of a script's strikes is forgotten.
const FORGETTING: u64 = 100;

/// Why a script's code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    /// A top level. It is never refused, and uses no share.
    Load,
    /// It runs now or never.
    Trigger,
    Timer,
    CleanUp,
}

/// What a script has used, and how it has behaved.
#[derive(Clone, Copy, Default)]
pub(crate) struct Account {
    pub(crate) share: Share,
    pub(crate) strikes: Strikes,
}

/// What has been used on one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Share {
    tick: Tick,
    triggers: Nanos,
    /// Timers and clean-ups.
    patient: Nanos,
    /// What of these two was taken from the reserve.
    pub(crate) reserve: Nanos,
    longest_call: Nanos,
    /// That of the last tick before this one on which anything ran.
    earlier_longest_call: Nanos,
    trigger_instructions: u64,
    clean_up_instructions: u64,
    has_refused: bool,
}

impl Share {
    #[inline]
    pub(crate) fn on(&mut self, tick: Tick) -> &mut Share {
        if self.tick != tick {
            *self = Share {
                tick,
                earlier_longest_call: match self.longest_call {
                    0 => self.earlier_longest_call,
                    longest => longest,
                },
                ..Share::default()
            };
        }
        self
    }

    #[inline]
    pub(crate) fn time(&self) -> Nanos {
        self.triggers + self.patient
    }

    #[inline]
    pub(crate) fn add(&mut self, work: Work, time: Nanos, instructions: u64) {
        let (spent, counted) = match work {
            Work::Load => return,
            Work::Trigger => (&mut self.triggers, &mut self.trigger_instructions),
            Work::Timer => (&mut self.patient, &mut 0),
            Work::CleanUp => (&mut self.patient, &mut self.clean_up_instructions),
        };
        (*spent, *counted) = (*spent + time, counted.saturating_add(instructions));
        self.longest_call = self.longest_call.max(time);
    }

    /// Work that can wait leaves a quarter of the time to triggers, which cannot.
    #[inline]
    pub(crate) fn has_time(&self, work: Work, limit: Nanos) -> bool {
        let for_patient = limit - limit / 4;
        match work {
            Work::Load => true,
            Work::Trigger => self.triggers + self.patient.min(for_patient) < limit,
            Work::Timer | Work::CleanUp => self.patient < for_patient && self.time() < limit,
        }
    }

    /// Those who have spent all scripts' time must not shut out the rest. So timers get a quarter of
    /// it whatever triggers took, and there is a quarter more for scripts that ask little.
    pub(crate) fn has_reserve(&self, own: &Account, work: Work, limit: Nanos) -> bool {
        let asks_little = own.share.time().max(own.share.earlier_longest_call) < limit / 16
            && own.strikes.count(self.tick) == 0;
        (work != Work::Trigger && self.patient < limit / 4)
            || (asks_little && self.reserve < limit / 4)
    }

    /// The scheduler's budget bounds timers.
    #[inline]
    pub(crate) fn has_instructions(&self, work: Work, limit: u64) -> bool {
        match work {
            Work::Load | Work::Timer => true,
            Work::Trigger => self.trigger_instructions < limit,
            Work::CleanUp => self.clean_up_instructions < limit,
        }
    }

    /// Whether one call took most of the time, as it would if the machine had stalled.
    pub(crate) fn may_have_stalled(&self) -> bool {
        self.longest_call > self.time() - self.time() / 4
    }

    /// Notes a refusal, and says whether it is this tick's first.
    pub(crate) fn refuse(&mut self) -> bool {
        !std::mem::replace(&mut self.has_refused, true)
    }
}

/// How often a script has hit a limit of late.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Strikes {
    count: u32,
    latest: Tick,
}

impl Strikes {
    /// Adds one, and returns the count.
    pub(crate) fn add(&mut self, now: Tick) -> u32 {
        (self.count, self.latest) = (self.count(now).saturating_add(1), now);
        self.count
    }

    fn count(&self, now: Tick) -> u32 {
        let forgotten = u32::try_from((now - self.latest).0 / FORGETTING);
        self.count.saturating_sub(forgotten.unwrap_or(u32::MAX))
    }
}
