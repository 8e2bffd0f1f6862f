//! Writing a snapshot of a whole scheduler.

use serde::Serialize;

use super::SnapshotError;
use super::envelope::SNAPSHOT;
use super::format::{Details, Snapshot};
use crate::scheduler::Standing;
use crate::storage::Vacancies;
use crate::{Event, Rate, Scheduler, Ticks};

impl<E: Event> Scheduler<E> {
    /// Everything needed to go on from this tick: timers, trees of owners, keys, pauses, holds,
    /// time scales, lateness, repeats, debt and the rate. Events that are not
    /// [`Saved`](crate::Durability::Saved) are left out, and so are [routines](crate::routine).
    /// See [`restore`](Self::restore).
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
            if !timer.is_saved() {
                frame.timer_vacancies.used.push(id);
                continue;
            }
            let (timing, frozen) = (state.countdown.timing, state.standing == Standing::Frozen);
            let remaining = timing.runs_at - frame.now;
            let waits = frozen || remaining > Ticks(0);
            let time = match (frozen, waits) {
                (true, _) => remaining.0,
                (false, true) => timing.runs_at.0,
                (false, false) => timing.deadline().0,
            };
            if waits && timing.late > Ticks(0) {
                lateness.push((id.0, timing.late.0));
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
            rate: frame.rate.map(Rate::per_second),
            branches: frame.branches,
            rescaled_before: frame.rescaled_before,
        })
    }
}
