//! Moving one timer ahead of the backlog, by filing it under an older deadline. The pass needs no
//! rule for that, so budgets, cuts and snapshots treat it as any late timer.

use super::standing::Standing;
use super::timing::Timing;
use super::{Event, EventId, Scheduler};
use crate::time::{Tick, Ticks};

impl<E: Event> Scheduler<E> {
    /// How many events the latest pass has handed out, with the first tick after that pass.
    pub(crate) fn progress(&self) -> (Tick, u64) {
        (self.earliest(), self.pass.handed_out())
    }

    /// A deadline before those of all overdue timers, if there are any. Nothing is before tick 0.
    pub(crate) fn front_of_backlog(&self) -> Option<Tick> {
        let first = self.next_deadline().filter(|&it| it < self.earliest())?;
        Some(first - Ticks(1))
    }

    /// Gives a pending timer the place of `front`, if the next pass may take it and it has not
    /// overtaken already. Diagnostics go on counting its lateness from its own deadline.
    pub(crate) fn overtake(&mut self, id: EventId, front: Tick) {
        let earliest = self.earliest();
        let filed = self.filed(id.handle.index);
        let mut countdown = filed.countdown();
        let (timing, standing) = (countdown.timing, filed.record.standing());
        if standing == Standing::Running
            && timing.runs_at <= earliest
            && timing.deadline() > front
            && countdown.fine.time_held == Ticks(0)
        {
            countdown.timing = Timing::of_deadline(front, earliest);
            countdown.fine.time_held = timing.deadline() - front;
            filed.rearm(countdown, standing);
        }
    }
}
