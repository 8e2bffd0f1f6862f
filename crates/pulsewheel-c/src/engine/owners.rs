//! Acting on an owner, and on all of its timers.

use pulsewheel::{Cancelled, Error, Owner, Scheduler, Ticks};

use super::state::State;
use super::work::Work;
use crate::abi::{Outcome, pw_owner};

impl State {
    pub(crate) fn on_owner<T>(
        &self,
        owner: pw_owner,
        work: impl FnOnce(&mut Scheduler<Work>, Owner) -> Result<T, Error>,
    ) -> Outcome<T> {
        let owner = owner.get()?;
        Ok(self.timers(|timers| work(timers, owner))?)
    }

    /// The owner, if it is live, or else why not.
    pub(crate) fn live(&self, owner: pw_owner) -> Outcome<Owner> {
        self.on_owner(owner, |timers, owner| {
            timers.delay_owner(owner, Ticks(0)).map(|()| owner)
        })
    }

    /// For where a zeroed one means none.
    pub(crate) fn live_or_none(&self, owner: pw_owner) -> Outcome<Option<Owner>> {
        owner.optional()?.map(|_| self.live(owner)).transpose()
    }

    pub(crate) fn is_live(&self, owner: Owner) -> bool {
        self.timers(|timers| timers.owner_key(owner).is_some())
    }

    pub(crate) fn cancel_all(
        &self,
        owner: pw_owner,
        cancel: impl FnOnce(&mut Scheduler<Work>, Owner) -> Result<Vec<Cancelled<Work>>, Error>,
    ) -> Outcome {
        let root = owner.get()?;
        let (family, cancelled) = self.timers(|timers| {
            let mut dying = self.dying.borrow_mut();
            let family = match timers.owner_key(root) {
                Some(_) => dying.note_family(root, |owner| timers.children(owner).collect()),
                None => dying.take_family(root),
            };
            (family, cancel(timers, root))
        });
        let outcome = cancelled.as_ref().map(drop).map_err(|&error| error.into());
        let (earlier, own) = self
            .dying
            .borrow_mut()
            .add(&family, cancelled.unwrap_or_default());
        for place in earlier.into_iter().chain(own.clone()) {
            let timer = self.dying.borrow_mut().take(place);
            timer
                .into_iter()
                .for_each(|it| self.cancelled(it.id, it.event));
        }
        self.dying.borrow_mut().finish(own);
        outcome
    }
}
