//! The saved bodies. Users keep these bytes, so nothing here may change its meaning: a new version
//! adds fields, whose absence means what the version before it did.
//!
//! Records that come by the million are tuples, to keep their field names out of the bytes.

use serde::{Deserialize, Serialize};

use crate::scheduler::saved::{Id, SavedBranch, SavedOwner};
use crate::scheduler::{MILLION, Restraint, Rhythm, TimerState, Work};
use crate::storage::{Checked, ensure};
use crate::{Every, Owner, Rate, Tick, Ticks};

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
    /// Each has its slot and generation, its key or name, and how many pauses it is under.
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
    /// Since version 3, in ticks a second.
    #[serde(default)]
    pub(super) rate: Option<u32>,
    /// Since version 3: the owners that have a parent, a hold or a scale, or that a timer restrains.
    #[serde(default)]
    pub(super) branches: Vec<SavedBranch>,
    /// Since version 3: timers with an earlier sequence have been rescaled, but not their events.
    #[serde(default)]
    pub(super) rescaled_before: Sequence,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Export<E> {
    pub(super) key: u64,
    pub(super) pauses: u64,
    /// In the order in which to arm them. Links name owners by key, and times are all remaining,
    /// in their owners' ticks.
    pub(super) timers: Vec<SavedTimer<E>>,
    /// This and the rest are since version 2.
    #[serde(default)]
    pub(super) rate: Option<u32>,
    /// If a named child was exported, the names that lead down to it from `key`.
    #[serde(default)]
    pub(super) path: Vec<u64>,
    #[serde(default)]
    pub(super) holds: u32,
    /// In thousandths.
    #[serde(default)]
    pub(super) scale: Option<u32>,
    /// Each has the names that lead to it from the exported owner, its pauses, holds and scale.
    #[serde(default)]
    pub(super) children: Vec<(Vec<u64>, u64, u32, Option<u32>)>,
    /// For the timers that name a named child, by their place in `timers`.
    #[serde(default)]
    pub(super) paths: Vec<(u32, Paths)>,
}

/// The names that lead from their keys to a timer's owner, its target and its tie.
pub(super) type Paths = [Vec<u64>; 3];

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
    repeat: Option<Repeat>,
    own_time: OwnTime,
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
            own_time: OwnTime::of(state),
        };
        (details != Details::default()).then(|| Box::new(details))
    }

    pub(super) fn rhythm(&self) -> Checked<Option<Rhythm>> {
        let OwnTime(.., rounded_by, counts_beats) = self.own_time;
        (self.repeat.map(|it| it.rhythm(rounded_by, counts_beats))).transpose()
    }

    pub(super) fn restraint(&self) -> Checked<Option<Restraint>> {
        match (self.own_time.0, self.parties[2]) {
            (0, _) => Ok(None),
            (1, Some(_)) => Ok(Some(Restraint::Pause)),
            (2, Some(_)) => Ok(Some(Restraint::Hold)),
            _ => Err("a timer does something unknown to its tie, or has none".into()),
        }
    }

    pub(super) fn overshoot(&self) -> Work {
        let OwnTime(_, ticks, millionths, ..) = self.own_time;
        Work::of(Ticks(ticks)) + Work(millionths.into())
    }

    pub(super) fn time_held(&self) -> Ticks {
        Ticks(self.own_time.3)
    }

    /// That of an exported timer.
    pub(super) fn work(&self, remaining: u64) -> Checked<Work> {
        Ok(Work::of(Ticks(time(remaining)?)) - self.overshoot())
    }
}

#[derive(Serialize, Deserialize)]
struct DetailsRow(
    bool,
    bool,
    [Option<u64>; 3],
    Option<u64>,
    Option<Repeat>,
    #[serde(default, skip_serializing_if = "OwnTime::is_default")] OwnTime,
);

impl From<DetailsRow> for Details {
    fn from(DetailsRow(urgent, paused, parties, key, repeat, own_time): DetailsRow) -> Details {
        Details {
            urgent,
            paused,
            parties,
            key,
            repeat,
            own_time,
        }
    }
}

impl From<Details> for DetailsRow {
    fn from(it: Details) -> DetailsRow {
        DetailsRow(
            it.urgent,
            it.paused,
            it.parties,
            it.key,
            it.repeat,
            it.own_time,
        )
    }
}

/// Since snapshot 3 and export 2: 1 if it pauses its tie, or 2 if it holds it; its overshoot in
/// ticks, and in millionths; how much of its lateness holds caused; the millionths by which its
/// interval was rounded up; and whether its count is of beats.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct OwnTime(u8, u64, u32, u64, u32, bool);

impl OwnTime {
    fn of(state: &TimerState) -> OwnTime {
        let (fine, every) = (state.countdown.fine, state.rhythm.map(|it| it.every));
        let (ticks, millionths) = match fine.overshoot {
            Work::ZERO => (0, 0),
            Work(overshoot) => (
                overshoot / i128::from(MILLION),
                overshoot % i128::from(MILLION),
            ),
        };
        OwnTime(
            match state.links.restraint {
                None => 0,
                Some(Restraint::Pause) => 1,
                Some(Restraint::Hold) => 2,
            },
            ticks as u64,
            millionths as u32,
            fine.time_held.0,
            every.map_or(0, Every::rounded_by),
            every.is_some_and(Every::counts_beats),
        )
    }

    fn is_default(&self) -> bool {
        *self == OwnTime::default()
    }
}

/// Interval, whether it is a rate, runs left, jitter, whether it was spread, and how far jitter has
/// put the next run from its beat.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Repeat(u64, bool, Option<u32>, u64, bool, i64);

impl Repeat {
    fn of(Rhythm { every, offset }: Rhythm) -> Repeat {
        Repeat(
            every.interval.0,
            every.keeps_phase(),
            every.runs_left(),
            every.jitter.0,
            every.is_spread(),
            offset,
        )
    }

    fn rhythm(self, rounded_by: u32, counts_beats: bool) -> Checked<Rhythm> {
        let Repeat(interval, keeps_phase, count, jitter, spread, offset) = self;
        let mut every = match (spread, keeps_phase) {
            (true, _) => Every::rate(Ticks(interval)).spread(),
            (false, true) => Every::rate(Ticks(interval)),
            (false, false) => Every::delay(Ticks(interval)),
        };
        if rounded_by > 0 {
            every = every.with_interval(every.exact_interval() - Work(rounded_by.into()));
        }
        let every = match count {
            Some(beats) if counts_beats => every.beats(beats),
            Some(runs) => every.times(runs),
            None => every,
        };
        let every = every.jitter(Ticks(jitter)).admitted(None);
        let every = every.map_err(|error| error.to_string())?;
        Ok(Rhythm { every, offset })
    }
}

pub(super) fn rate(per_second: Option<u32>) -> Checked<Option<Rate>> {
    (per_second.map(Rate::new).transpose()).map_err(|error| error.to_string())
}

/// Checks a saved deadline or remaining time.
pub(super) fn time(ticks: u64) -> Checked<u64> {
    ensure!(
        ticks <= Tick::LAST_DEADLINE.0,
        "a timer's time, {ticks}, is out of range"
    );
    Ok(ticks)
}
