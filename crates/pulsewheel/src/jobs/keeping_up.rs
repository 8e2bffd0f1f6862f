//! Putting the calls of jobs that [keep up](super::Job::keep_up) ahead of a backlog.
//!
//! They overtake only after a pass that got beyond them, so that they starve nothing. All that
//! decides it is counts of events, which a `Cut` replays.

use super::JobEvent;
use super::chain::Chain;
use crate::{Scheduler, Tick};

#[derive(Debug, Default)]
pub(super) struct KeepingUp {
    /// The scheduler's progress at the latest call of such a job.
    last_call: (Tick, u64),
}

impl KeepingUp {
    pub(super) fn note_call<E: JobEvent>(&mut self, scheduler: &Scheduler<E>) {
        self.last_call = scheduler.progress();
    }

    pub(super) fn after_pass<'a, E: JobEvent>(
        &self,
        scheduler: &mut Scheduler<E>,
        chains: impl Iterator<Item = &'a Chain>,
    ) {
        let progress @ (_, ran) = scheduler.progress();
        if ran == 0 || progress == self.last_call {
            return;
        }
        let Some(front) = scheduler.front_of_backlog() else {
            return;
        };
        for chain in chains.filter(|chain| chain.job.keeps_up) {
            if let Some(id) = chain.successor(scheduler) {
                scheduler.overtake(id, front);
            }
        }
    }
}
