//! The changes that are not yet on the disk. `store::saver` takes them there.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};

use super::CharacterId;
use super::records::{Change, Subject};

/// Changes with their numbers, in any order.
pub(crate) type Batch = Vec<(u64, Arc<Change>)>;

pub(crate) struct SavingThread {
    pub(crate) batches: Sender<Batch>,
    pub(crate) outcomes: Receiver<anyhow::Result<()>>,
    pub(crate) news: Receiver<String>,
}

#[derive(Default)]
pub(crate) struct Saver {
    pub(crate) thread: Option<SavingThread>,
    /// The latest change to each thing, with its number in the order of all changes.
    pub(crate) unsaved: HashMap<Subject, (u64, Arc<Change>)>,
    pub(crate) changes_made: u64,
    pub(crate) changes_saved: u64,
    /// The number of the last change in the batch that is out.
    pub(crate) writing: Option<u64>,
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

    pub(crate) fn batch(&self) -> Batch {
        self.unsaved.values().cloned().collect()
    }

    /// Has `poll` name this player once all the changes so far are on the disk.
    pub(crate) fn confirm_to(&mut self, who: CharacterId) {
        self.waiting.insert(who, self.changes_made);
    }
}
