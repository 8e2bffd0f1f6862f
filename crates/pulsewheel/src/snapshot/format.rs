//! Version 1 of the saved bodies. Users keep these bytes, so nothing here may change: a new version
//! gets new types, and a conversion from these.
//!
//! Records that come by the million are tuples, to keep their field names out of the bytes.

use serde::{Deserialize, Serialize};

use crate::scheduler::state::Rhythm;
use crate::storage::{Checked, ensure};
use crate::{Every, Tick, Ticks};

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
    pub(super) owners: Vec<SavedOwner>,
    pub(super) unused_owner_ids: Vec<Id>,
    /// Links name owners by slot.
    pub(super) timers: Vec<(Id, Sequence, SavedTimer<E>)>,
    pub(super) unused_timer_ids: Vec<Id>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Export<E> {
    pub(super) key: u64,
    pub(super) pauses: u64,
    /// In the order in which to arm them. Links name owners by key, and times are all remaining.
    pub(super) timers: Vec<SavedTimer<E>>,
}

/// A slot and its latest generation. Unused ones are listed in the order of their next use.
pub(super) type Id = (u32, u32);
pub(super) type Sequence = u64;

/// Its id, its key, and how many pauses it is under.
pub(super) type SavedOwner = (Id, u64, u64);

/// Its deadline, or its remaining time if it is not running; what few timers have; its event.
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
    pub(super) fn of(Rhythm { every, offset }: Rhythm) -> Repeat {
        Repeat(
            every.interval.0,
            every.keeps_phase,
            every.runs_left(),
            every.jitter.0,
            every.spread,
            offset,
        )
    }

    pub(super) fn rhythm(self) -> Checked<Rhythm> {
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
