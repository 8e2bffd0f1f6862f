//! Taking a scheduler apart for the `snapshot` module, and putting one together from parts that are
//! trusted in nothing.

use super::id::Tag;
use super::record::SEQUENCES;
use super::relations::Relations;
use super::standing::Standing;
use super::state::{Description, Destination, TimerState};
use super::wheel::MAX_ITEMS;
use super::work::Speed;
use super::{Event, Owner, Scheduler};
use crate::storage::{Arena, Checked, Vacancies, ensure};
use crate::time::{Rate, Tick, Ticks};

/// No scheduler can count this far past the furthest jump in time, or arm this many timers. Both
/// leave room to go on counting.
const LAST_NOW: u64 = Tick::LAST_JUMP.0 + (1 << 61);
const LAST_SEQUENCE: u64 = SEQUENCES / 2;

/// A slot and its generation.
pub(crate) type Id = (u32, u32);

/// Its id, its key, and how many pauses it is under.
pub(crate) type SavedOwner = (Id, u64, u64);

/// An owner's slot; its parent's, and whether it is a named child; its holds; its scale in
/// thousandths; and whether timers pause it, and hold it.
pub(crate) type SavedBranch = (u32, Option<(u32, bool)>, u32, u32, (bool, bool));

/// All that a snapshot holds but the timers.
#[derive(Debug)]
pub(crate) struct Frame {
    pub(crate) tag: u32,
    pub(crate) now: Tick,
    pub(crate) rate: Option<Rate>,
    pub(crate) next_sequence: u64,
    pub(crate) rescaled_before: u64,
    pub(crate) debt_window: Option<u8>,
    pub(crate) mean_cost: Option<u64>,
    pub(crate) random_state: u64,
    /// Intervals, in order, each with the phase that it deals next.
    pub(crate) spread_phases: Vec<(u64, u64)>,
    pub(crate) owners: Vec<SavedOwner>,
    pub(crate) branches: Vec<SavedBranch>,
    pub(crate) owner_vacancies: Vacancies,
    pub(crate) timer_vacancies: Vacancies,
}

impl<E: Event> Scheduler<E> {
    /// `None` while a pass is open.
    pub(crate) fn frame(&self) -> Option<Frame> {
        if self.pass.is_open() {
            return None;
        }
        let phases = self.dealer.next_phases.iter();
        let mut spread_phases = Vec::from_iter(phases.map(|(every, &phase)| (every.0, phase)));
        spread_phases.sort_unstable();
        Some(Frame {
            tag: self.relations.tag.0,
            now: self.now(),
            rate: self.rate,
            next_sequence: self.agenda.next_sequence,
            rescaled_before: self.rescaled_before,
            debt_window: self.pass.budget.window,
            mean_cost: self.pass.stopwatch.mean(),
            random_state: self.dealer.random_state,
            spread_phases,
            owners: self.relations.saved_owners(),
            branches: self.relations.saved_branches(),
            owner_vacancies: self.relations.owners.vacancies(),
            timer_vacancies: self.timers.vacancies(),
        })
    }

    /// Every pending timer, by slot.
    pub(crate) fn describe_all(&self) -> impl Iterator<Item = Description<'_, E>> {
        let timers = self.timers.iter();
        timers.map(|(handle, ..)| self.describe(handle.index))
    }

    /// Gives a frame to a new scheduler that stands at tick 0. Each of the `timers` must then be
    /// [reinstalled](Self::reinstall) or [left out](Self::leave_out), and the restore
    /// [finished](Self::finish_restore).
    pub(crate) fn set_frame(
        &mut self,
        frame: &Frame,
        timers: impl Iterator<Item = (Id, u64)> + Clone,
    ) -> Checked {
        ensure!(
            frame.now.0 <= LAST_NOW,
            "tick {} is out of range",
            frame.now
        );
        let mut sequences = Vec::from_iter(timers.clone().map(|(_, sequence)| sequence));
        sequences.sort_unstable();
        ensure!(
            sequences.is_sorted_by(|a, b| a < b),
            "two timers share a sequence"
        );
        ensure!(
            sequences.last() < Some(&frame.next_sequence) && frame.next_sequence <= LAST_SEQUENCE,
            "a sequence is out of range"
        );
        self.agenda.skip_to(frame.now);
        self.agenda.next_sequence = frame.next_sequence;
        self.rescaled_before = frame.rescaled_before.min(frame.next_sequence);

        self.dealer.random_state = frame.random_state;
        for &(interval, phase) in &frame.spread_phases {
            ensure!(phase < interval, "a spread's phase is outside its interval");
            self.dealer.next_phases.insert(Ticks(interval), phase);
        }
        if let Some(mean) = frame.mean_cost {
            self.pass.stopwatch.start_mean(mean);
        }
        self.pass.budget.window = frame.debt_window;
        self.pass.budget.check()?;
        self.rate = self.rate.or(frame.rate);
        let owners = (&frame.owners[..], &frame.branches[..]);
        self.relations = Relations::rebuild(Tag(frame.tag), owners, &frame.owner_vacancies)?;
        self.timers = Arena::rebuild(&frame.timer_vacancies, timers.map(|it| it.0), MAX_ITEMS)?;
        Ok(())
    }

    pub(crate) fn owner_in_slot(&self, slot: u32) -> Option<Owner> {
        Some(self.relations.owner(self.relations.owners.get(slot)?.0))
    }

    /// The standing and the speed of a saved timer that has this live owner.
    pub(crate) fn pace_under(&self, owner: Option<Owner>, paused: bool) -> (Standing, Speed) {
        let pace = self.relations.pace(owner.map(|owner| owner.handle));
        (Standing::of(paused, pace), pace.speed())
    }

    /// Frees the slot of a saved timer, so that its id is refused as a finished one's is.
    pub(crate) fn leave_out(&mut self, slot: u32) {
        self.timers.release_claimed(slot);
    }

    /// Owners that were paused or held by timers that have been left out now run again.
    pub(crate) fn finish_restore(&mut self, frame: &Frame) {
        self.relations.dismiss_stand_ins(&frame.branches);
        self.settle_if_needed();
    }

    /// Puts a saved timer back. Those of one deadline must come in sequence, and overdue ones by
    /// deadline.
    pub(crate) fn reinstall(
        &mut self,
        slot: u32,
        sequence: u64,
        state: TimerState,
        event: E,
    ) -> Checked
    where
        E: Clone,
    {
        let links = state.links;
        let valid = self.relations.validate(&links);
        valid.map_err(|error| error.to_string())?;
        ensure!(
            links
                .key
                .and_then(|key| self.find(links.owner, key))
                .is_none(),
            "two timers share a key"
        );
        ensure!(!self.relations.stops_itself(&links), "a timer stops itself");
        ensure!(
            state.countdown.timing.late.0 <= self.now().0,
            "a timer is later than time has run"
        );
        ensure!(
            state.countdown.is_sound(self.now()),
            "a timer's fractions do not fit its time"
        );
        self.clone_event = Some(E::clone);
        let next_sequence = std::mem::replace(&mut self.agenda.next_sequence, sequence);
        self.install(Destination::Claimed(slot), state, event);
        self.agenda.next_sequence = next_sequence;
        Ok(())
    }
}
