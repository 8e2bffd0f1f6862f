//! Owners as a snapshot has them. Their rolls are not saved: installing the timers fills them.

use super::{OwnerRecord, Relations};
use crate::scheduler::id::Tag;
use crate::scheduler::saved::SavedOwner;
use crate::storage::{Arena, Checked, Vacancies, ensure};

impl Relations {
    pub(in crate::scheduler) fn saved_owners(&self) -> Vec<SavedOwner> {
        let owners = self.owners.iter();
        let saved = owners.map(|(id, owner, ())| (id.parts(), owner.key, owner.pauses.into()));
        saved.collect()
    }

    pub(in crate::scheduler) fn rebuild(
        tag: Tag,
        owners: &[SavedOwner],
        vacancies: &Vacancies,
    ) -> Checked<Relations> {
        let ids = owners.iter().map(|&(id, ..)| id);
        let mut relations = Relations {
            // A table's directory follows its highest page, so that must be in reason.
            owners: Arena::rebuild(vacancies, ids, 1 << 30)?,
            ..Relations::new(tag)
        };
        for &((slot, _), key, pauses) in owners {
            ensure!(
                relations.find_owner(key).is_none(),
                "two owners have the key {key}"
            );
            let record = OwnerRecord::new(key, pauses.try_into().unwrap_or(u32::MAX));
            let handle = relations.owners.take_claimed(slot).fill(record, ());
            relations.owners_by_key.insert(key, handle);
        }
        Ok(relations)
    }
}
