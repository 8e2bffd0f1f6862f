//! The saved bodies. Users keep these bytes, so nothing here may change its meaning: a new version
//! adds fields, whose absence means what the version before it did.
//!
//! Records that come by the million are tuples, to keep their field names out of the bytes.

use serde::{Deserialize, Serialize};

use crate::scheduler::saved::{Id, SavedOwner};
use crate::scheduler::{Links, Rhythm, TimerState, Timing};
use crate::storage::{Checked, ensure};
use crate::{Every, Owner, Tick, Ticks};

#[derive(Serialize, Deserialize)]
pub(super) struct Snapshot<E> {
    pub(super) tag: u32,
    pub(super) now: u64,
    pub(super) next_sequence: u64,
    pub(super) debt_window: Option<u8>,
    pub(super) mean_cost: Option<u64>,
    pub(super) random_state: u64,
    /// Intervals, in order, each with the phase that it deals next.
    pub(super) spread_phases: Vec<(u64, u64)>,
    /// Each has its slot and generation, its key, and how many pauses it is under.
    pub(super) owners: Vec<SavedOwner>,
    /// The slot and latest generation of each. Those to be reused come in the order of their use.
    pub(super) unused_owner_ids: Vec<Id>,
    /// Links name owners by slot.
    pub(super) timers: Vec<(Id, Sequence, SavedTimer<E>)>,
    pub(super) unused_timer_ids: Vec<Id>,
    /// Since version 2: the slot and lateness of each timer that is paused or must still wait, and
    /// will then already be late.
    #[serde(default)]
    pub(super) lateness: Vec<(u32, u64)>,
    /// Since version 2. Without one, every slot is listed.
    #[serde(default)]
    pub(super) owner_frontier: Option<Frontier>,
    #[serde(default)]
    pub(super) timer_frontier: Option<Frontier>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Export<E> {
    pub(super) key: u64,
    pub(super) pauses: u64,
    /// In the order in which to arm them. Links name owners by key, and times are all remaining.
    pub(super) timers: Vec<SavedTimer<E>>,
}

pub(super) type Sequence = u64;

/// The slot below which all are listed, and the latest generation of those that are not.
pub(super) type Frontier = (u32, u32);

/// Its time; what few timers have; its event. The time is what remains if it is paused, the tick on
/// which it may run if that is still to come, and otherwise its deadline.
pub(super) type SavedTimer<E> = (u64, Option<Box<Details>>, E);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "DetailsRow", into = "DetailsRow")]
pub(super) struct Details {
    pub(super) urgent: bool,
    /// By its own pause, whatever its owner's.
    pub(super) paused: bool,
    /// Its owner, its target and its tie.
    pub(super) parties: [Option<u64>; 3],
    pub(super) key: Option<u64>,
    pub(super) repeat: Option<Repeat>,
}

impl Details {
    /// What sets a timer apart from a plain one, with each owner under its `name`.
    pub(super) fn of(state: &TimerState, name: impl Fn(Owner) -> u64) -> Option<Box<Details>> {
        let links = state.links;
        let details = Details {
            urgent: state.urgent,
            paused: state.paused,
            parties: [links.owner, links.target, links.tie].map(|party| party.map(&name)),
            key: links.key,
            repeat: state.rhythm.map(Repeat::of),
        };
        (details != Details::default()).then(|| Box::new(details))
    }

    /// The timer that these describe, given its owner, its target and its tie.
    pub(super) fn state(
        self,
        [owner, target, tie]: [Option<Owner>; 3],
        timing: Timing,
        frozen: bool,
    ) -> Checked<TimerState> {
        Ok(TimerState {
            timing,
            links: Links {
                owner,
                target,
                tie,
                key: self.key,
            },
            urgent: self.urgent,
            paused: self.paused,
            frozen,
            rhythm: self.repeat.map(Repeat::rhythm).transpose()?,
        })
    }
}

type DetailsRow = (bool, bool, [Option<u64>; 3], Option<u64>, Option<Repeat>);

impl From<DetailsRow> for Details {
    fn from((urgent, paused, parties, key, repeat): DetailsRow) -> Details {
        Details {
            urgent,
            paused,
            parties,
            key,
            repeat,
        }
    }
}

impl From<Details> for DetailsRow {
    fn from(it: Details) -> DetailsRow {
        (it.urgent, it.paused, it.parties, it.key, it.repeat)
    }
}

/// Interval, whether it is a rate, runs left, jitter, whether it was spread, and how far jitter has
/// put the next run from its beat.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Repeat(u64, bool, Option<u32>, u64, bool, i64);

impl Repeat {
    fn of(Rhythm { every, offset }: Rhythm) -> Repeat {
        Repeat(
            every.interval.0,
            every.keeps_phase,
            every.runs_left(),
            every.jitter.0,
            every.spread,
            offset,
        )
    }

    fn rhythm(self) -> Checked<Rhythm> {
        let Repeat(interval, keeps_phase, runs, jitter, spread, offset) = self;
        let every = Every {
            keeps_phase,
            spread,
            ..Every::delay(Ticks(interval)).jitter(Ticks(jitter))
        };
        let every = runs.map_or(every, |runs| every.times(runs));
        every.validate().map_err(|error| error.to_string())?;
        Ok(Rhythm { every, offset })
    }
}

/// Checks a saved deadline or remaining time.
pub(super) fn time(ticks: u64) -> Checked<u64> {
    ensure!(
        ticks <= Tick::LAST_DEADLINE.0,
        "a timer's time, {ticks}, is out of range"
    );
    Ok(ticks)
}
