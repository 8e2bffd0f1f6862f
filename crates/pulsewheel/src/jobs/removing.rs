//! Removing jobs. A loop removes a group's without the scheduler at hand, so their chains wait here
//! until their runs can be cancelled, or until a reload registers them again.

use std::collections::VecDeque;
use std::sync::Arc;

use super::chain::Chain;
use super::{JobError, JobEvent, Jobs};
use crate::{Host, Scheduler};

/// Forgetting a key costs little: a stray run of it then counts as that of an unregistered job.
const MOST_KEYS: usize = 1_024;

#[derive(Debug)]
pub(super) struct Leaving {
    pub(super) chain: Chain,
    /// Its group, while that is being replaced. A job with its key then takes over from it.
    replaced_in: Option<Arc<str>>,
}

#[derive(Debug, Default)]
pub(super) struct Removed {
    /// The oldest first. None is registered.
    keys: VecDeque<Arc<str>>,
    pub(super) leaving: Vec<Leaving>,
}

impl Removed {
    pub(super) fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|removed| **removed == *key)
    }

    /// Makes `key` free for a new job, and returns the chain that this takes over from, if any.
    pub(super) fn revive<E: JobEvent>(
        &mut self,
        scheduler: &mut Scheduler<E>,
        key: &str,
    ) -> Option<Chain> {
        self.keys.retain(|removed| **removed != *key);
        let is_its = |it: &mut Leaving| *it.chain.job.key == *key;
        let mut leaving = self.leaving.extract_if(.., is_its).next()?;
        if leaving.replaced_in.is_none() {
            leaving.chain.disable(scheduler);
        }
        leaving.replaced_in.map(|_| leaving.chain)
    }

    pub(super) fn cancel_runs<E: JobEvent>(&mut self, scheduler: &mut Scheduler<E>) {
        for mut leaving in self.leaving.drain(..) {
            leaving.chain.disable(scheduler);
        }
    }
}

impl<H: Host> Jobs<H>
where
    H::Event: JobEvent,
{
    /// Removes a job, with its pending run and its health record. Its key and its callback are free
    /// to be registered again, with any definition.
    ///
    /// Until then its runs do nothing: one that has been pulled, a copy, or one that a rollback
    /// brings back.
    pub fn remove(&mut self, host: &mut H, key: &str) -> Result<(), JobError> {
        let index = self.index_of(key)?;
        let scheduler = host.scheduler();
        self.follow(scheduler);
        self.entries[index].chain.disable(scheduler);
        self.take_out(index);
        Ok(())
    }

    /// Cancels the runs that the jobs of removed groups have left pending.
    pub(crate) fn tidy(&mut self, host: &mut H) {
        if !self.removed.leaving.is_empty() {
            self.follow(host.scheduler());
            self.removed.cancel_runs(host.scheduler());
        }
    }
}

impl<H> Jobs<H> {
    /// Returns how many there were. If the group `is_replaced`, they can be taken over until
    /// [`end_replacing`](Self::end_replacing).
    pub(crate) fn remove_group(&mut self, group: &str, is_replaced: bool) -> usize {
        let before = self.entries.len();
        for index in (0..before).rev() {
            if self.entries[index].group.as_deref() == Some(group) {
                let chain = self.take_out(index);
                let replaced_in = is_replaced.then(|| group.into());
                self.removed.leaving.push(Leaving { chain, replaced_in });
            }
        }
        before - self.entries.len()
    }

    pub(crate) fn end_replacing(&mut self, group: &str) {
        for leaving in &mut self.removed.leaving {
            leaving.replaced_in.take_if(|it| **it == *group);
        }
    }

    fn take_out(&mut self, index: usize) -> Chain {
        let entry = self.entries.remove(index);
        let stays = |place: &mut usize| {
            let was = *place;
            *place -= usize::from(was > index);
            was != index
        };
        self.by_key.retain(|_, place| stays(place));
        self.by_function.retain(|_, place| stays(place));
        let keys = &mut self.removed.keys;
        if keys.len() == MOST_KEYS {
            keys.pop_front();
        }
        keys.push_back(Arc::clone(&entry.chain.job.key));
        entry.chain
    }
}
