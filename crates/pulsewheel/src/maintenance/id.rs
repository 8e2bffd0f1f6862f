//! The name of a task.

use std::fmt;
use std::hash::{Hash, Hasher};

/// Names a task. Ids are never reused, and one [`Maintenance`](super::Maintenance) refuses another's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TaskId {
    pub(super) generation: u64,
    pub(super) index: u32,
}

// Generations are counted for the whole process, so they must not reorder a host's maps.
impl Hash for TaskId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl fmt::Debug for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TaskId({}v{})", self.index, self.generation & !REMOVED)
    }
}

/// Set in a slot's generation once its task is removed. No id has it.
pub(super) const REMOVED: u64 = 1 << 63;
