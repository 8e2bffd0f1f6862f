//! The changes that are not yet on the disk. `store::saver` takes them there.

use std::collections::HashMap;
use std::sync::Arc;

use pulsewheel_durable::{Receipt, Worker};

use super::CharacterId;
use super::records::{Change, Subject};

#[derive(Default)]
pub(crate) struct Saver {
    pub(crate) worker: Option<Worker>,
    /// The latest change to each thing, with its number in the order of all changes.
    pub(crate) unsaved: HashMap<Subject, (u64, Arc<Change>)>,
    pub(crate) changes_made: u64,
    /// The batch that is out, and the number of its last change.
    pub(crate) writing: Option<(Receipt<()>, u64)>,
    /// Players who asked to save, and the change that each waits for.
    pub(crate) waiting: HashMap<CharacterId, u64>,
    pub(crate) is_failing: bool,
}

impl Saver {
    pub(crate) fn push(&mut self, change: Change) {
        self.changes_made += 1;
        self.unsaved
            .insert(change.subject(), (self.changes_made, Arc::new(change)));
    }

    /// Has `poll` name this player once all the changes so far are on the disk.
    pub(crate) fn confirm_to(&mut self, who: CharacterId) {
        self.waiting.insert(who, self.changes_made);
    }
}
