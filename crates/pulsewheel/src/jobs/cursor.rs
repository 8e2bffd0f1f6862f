//! Scans that take a few rows a call, while rows come and go between the calls.
//!
//! Both cursors remember keys, never positions, which a removal would shift.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::Outcome;
use crate::Ticks;

/// A collection whose keys a [`Cursor`] can walk in ascending order.
pub trait OrderedKeys {
    /// What names a row.
    type Key: Ord + Clone;

    /// The greatest key.
    fn last_key(&self) -> Option<Self::Key>;

    /// The first `limit` keys greater than `after`, or from the start, in ascending order.
    fn keys_after(&self, after: Option<&Self::Key>, limit: usize) -> Vec<Self::Key>;
}

fn beyond<K>(key: Option<&K>) -> (Bound<&K>, Bound<&K>) {
    (
        key.map_or(Bound::Unbounded, Bound::Excluded),
        Bound::Unbounded,
    )
}

impl<K: Ord + Clone, V> OrderedKeys for BTreeMap<K, V> {
    type Key = K;

    fn last_key(&self) -> Option<K> {
        self.keys().next_back().cloned()
    }

    fn keys_after(&self, after: Option<&K>, limit: usize) -> Vec<K> {
        self.range(beyond(after))
            .take(limit)
            .map(|(key, _)| key.clone())
            .collect()
    }
}

impl<K: Ord + Clone> OrderedKeys for BTreeSet<K> {
    type Key = K;

    fn last_key(&self) -> Option<K> {
        self.last().cloned()
    }

    fn keys_after(&self, after: Option<&K>, limit: usize) -> Vec<K> {
        self.range(beyond(after)).take(limit).cloned().collect()
    }
}

/// A scan of an ordered collection, in slices.
///
/// A row that is there throughout a scan comes exactly once, and no row comes twice. A scan ends at
/// the key that was greatest when it began, so new rows with rising ids cannot keep it going.
///
/// ```
/// use std::collections::BTreeSet;
/// use pulsewheel::jobs::{Cursor, Outcome};
///
/// let mut players = BTreeSet::from([1, 2, 3, 4]);
/// let mut cursor = Cursor::new();
/// assert_eq!(cursor.slice(&players, 2), [1, 2]);
/// players.remove(&1);
/// players.insert(5);
/// assert_eq!(cursor.slice(&players, 2), [3, 4]);
/// assert_eq!(cursor.outcome(), Outcome::Done);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cursor<K> {
    position: Option<(K, K)>,
}

impl<K> Cursor<K> {
    /// A cursor whose first slice begins a scan.
    pub fn new() -> Self {
        Cursor { position: None }
    }

    /// During a scan, the last key handed out and the key at which the scan ends. Save it to go on
    /// after a restart.
    pub fn position(&self) -> Option<&(K, K)> {
        self.position.as_ref()
    }

    /// A cursor at a saved [`position`](Self::position).
    pub fn resume(position: Option<(K, K)>) -> Self {
        Cursor { position }
    }

    /// What a job returns after a slice: go on at the next tick, or `Done` if the scan is over.
    pub fn outcome(&self) -> Outcome {
        outcome(self.position.is_some())
    }
}

impl<K: Ord + Clone> Cursor<K> {
    /// The next keys, at most `rows` of them (0 counts as 1). After a scan's last slice, the next
    /// begins a new scan.
    pub fn slice(&mut self, collection: &impl OrderedKeys<Key = K>, rows: usize) -> Vec<K> {
        let rows = rows.max(1);
        let (after, end) = self.position.take().unzip();
        let Some(end) = end.or_else(|| collection.last_key()) else {
            return Vec::new();
        };
        // One more than is wanted tells whether this slice is the last.
        let mut keys = collection.keys_after(after.as_ref(), rows.saturating_add(1));
        keys.retain(|key| *key <= end);
        if keys.len() > rows {
            keys.truncate(rows);
            self.position = Some((keys[rows - 1].clone(), end));
        }
        keys
    }
}

/// A scan in slices of a collection with no order, such as a hash map. It copies the ids as a scan
/// begins, and hands out each once. Rows added later wait for the next scan, and the id of a row
/// that has been removed still comes, so look each one up.
#[derive(Clone, Debug)]
pub struct ListCursor<K> {
    left: std::vec::IntoIter<K>,
}

impl<K> ListCursor<K> {
    /// A cursor whose first slice begins a scan.
    pub fn new() -> Self {
        ListCursor {
            left: Default::default(),
        }
    }

    /// The next ids, at most `rows` of them (0 counts as 1). `ids` is read only when a scan begins.
    pub fn slice(&mut self, ids: impl IntoIterator<Item = K>, rows: usize) -> Vec<K> {
        if self.left.len() == 0 {
            self.left = Vec::from_iter(ids).into_iter();
        }
        self.left.by_ref().take(rows.max(1)).collect()
    }

    /// What a job returns after a slice: go on at the next tick, or `Done` if the scan is over.
    pub fn outcome(&self) -> Outcome {
        outcome(self.left.len() > 0)
    }
}

fn outcome(more: bool) -> Outcome {
    match more {
        true => Outcome::ContinueAfter(Ticks(1)),
        false => Outcome::Done,
    }
}

impl<K> Default for Cursor<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K> Default for ListCursor<K> {
    fn default() -> Self {
        Self::new()
    }
}
