//! Writing a snapshot of a whole scheduler.

use serde::Serialize;

use super::SnapshotError;
use super::envelope::SNAPSHOT;
use super::format::{Details, Id, Repeat, Snapshot};
use crate::scheduler::state::Record;
use crate::storage::Handle;
use crate::{Durability, Event, Owner, Scheduler};

fn id(handle: Handle) -> Id {
    (handle.index, handle.generation.get())
}

impl<E: Event> Scheduler<E> {
    /// Everything needed to go on from this tick: timers, owners, keys, pauses, repeats and debt.
    /// Events that are not [`Durability::Saved`] are left out. See [`restore`](Self::restore).
    ///
    /// It fails while a pass is open, so call it after `advance`.
    pub fn snapshot(&self) -> Result<Vec<u8>, SnapshotError>
    where
        E: Serialize,
    {
        if self.pass.is_open() {
            return Err(SnapshotError::PassOpen);
        }
        let mut timers = Vec::with_capacity(self.len());
        let mut unused_timer_ids = Vec::from_iter(self.timers.unused());
        for (handle, record, event) in self.timers.iter() {
            if event.durability() != Durability::Saved {
                unused_timer_ids.push(id(handle));
                continue;
            }
            let time = match record.is_frozen() {
                true => self.agenda.remaining(record).0,
                false => self.agenda.deadline(record).0,
            };
            let details = self.details(record, |owner| owner.handle.index.into());
            timers.push((id(handle), record.sequence(), (time, details, event)));
        }
        let mut spread_phases = Vec::from_iter(
            self.dealer
                .next_phases
                .iter()
                .map(|(interval, &phase)| (interval.0, phase)),
        );
        spread_phases.sort_unstable();
        let owners = &self.relations.owners;
        SNAPSHOT.seal(&Snapshot {
            tag: self.relations.tag.0,
            now: self.now().0,
            next_sequence: self.agenda.next_sequence,
            debt_window: self.pass.budget.window,
            mean_cost: self.pass.budget.mean_cost,
            random_state: self.dealer.random_state,
            spread_phases,
            owners: owners
                .iter()
                .map(|(handle, owner, ())| (id(handle), owner.key, owner.pauses))
                .collect(),
            unused_owner_ids: owners.unused().collect(),
            timers,
            unused_timer_ids,
        })
    }

    /// What sets a timer apart from a plain one, with each owner under its `name`.
    pub(super) fn details(
        &self,
        record: &Record,
        name: impl Fn(Owner) -> u64,
    ) -> Option<Box<Details>> {
        let links = self.relations.links(record.link);
        let details = Details {
            urgent: record.is_urgent(),
            paused: record.is_paused(),
            parties: [links.owner, links.target, links.tie].map(|party| party.map(&name)),
            key: links.key,
            repeat: record.rhythm.map(|key| Repeat::of(self.rhythms[key])),
        };
        (details != Details::default()).then(|| Box::new(details))
    }
}
