//! Writing a snapshot of a whole scheduler.

use serde::Serialize;

use super::SnapshotError;
use super::envelope::SNAPSHOT;
use super::format::{Details, Snapshot};
use crate::storage::Vacancies;
use crate::{Durability, Event, Scheduler, Ticks};

impl<E: Event> Scheduler<E> {
    /// Everything needed to go on from this tick: timers, owners, keys, pauses, lateness, repeats
    /// and debt. Events that are not [`Durability::Saved`] are left out. See
    /// [`restore`](Self::restore).
    ///
    /// It fails while a pass is open, so call it after `advance`.
    pub fn snapshot(&self) -> Result<Vec<u8>, SnapshotError>
    where
        E: Serialize,
    {
        let mut frame = self.frame().ok_or(SnapshotError::PassOpen)?;
        let (mut timers, mut lateness) = (Vec::with_capacity(self.len()), Vec::new());
        for timer in self.describe_all() {
            let (id, state) = (timer.id.handle.parts(), timer.state);
            if timer.event.durability() != Durability::Saved {
                frame.timer_vacancies.used.push(id);
                continue;
            }
            let remaining = state.timing.runs_at - frame.now;
            let waits = state.frozen || remaining > Ticks(0);
            let time = match (state.frozen, waits) {
                (true, _) => remaining.0,
                (false, true) => state.timing.runs_at.0,
                (false, false) => state.timing.deadline().0,
            };
            if waits && state.timing.late > Ticks(0) {
                lateness.push((id.0, state.timing.late.0));
            }
            let details = Details::of(&state, |owner| owner.handle.index.into());
            timers.push((id, timer.sequence, (time, details, timer.event)));
        }
        let frontier = |it: &Vacancies| Some((it.frontier, it.blank_generation));
        SNAPSHOT.seal(&Snapshot {
            tag: frame.tag,
            now: frame.now.0,
            next_sequence: frame.next_sequence,
            debt_window: frame.debt_window,
            mean_cost: frame.mean_cost,
            random_state: frame.random_state,
            spread_phases: frame.spread_phases,
            owners: frame.owners,
            owner_frontier: frontier(&frame.owner_vacancies),
            unused_owner_ids: frame.owner_vacancies.used,
            timers,
            timer_frontier: frontier(&frame.timer_vacancies),
            unused_timer_ids: frame.timer_vacancies.used,
            lateness,
        })
    }
}
