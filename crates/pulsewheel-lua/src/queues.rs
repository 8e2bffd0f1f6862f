//! Work that waits, in a queue for each version of a script, so that none holds up another's.

use std::collections::VecDeque;
use std::sync::Arc;

/// No queue is empty.
pub(crate) struct Queues<K, T>(VecDeque<(Arc<K>, VecDeque<T>)>);

impl<K, T> Default for Queues<K, T> {
    fn default() -> Self {
        Queues(VecDeque::new())
    }
}

impl<K, T> Queues<K, T> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn len_of(&self, key: &Arc<K>) -> usize {
        self.position(key).map_or(0, |at| self.0[at].1.len())
    }

    pub(crate) fn has(&self, key: &Arc<K>) -> bool {
        self.position(key).is_some()
    }

    pub(crate) fn longest(&self) -> Option<&Arc<K>> {
        let longest = self.0.iter().max_by_key(|(_, queue)| queue.len());
        longest.map(|(key, _)| key)
    }

    pub(crate) fn push(&mut self, key: &Arc<K>, item: T) {
        match self.position(key) {
            Some(at) => self.0[at].1.push_back(item),
            None => self.0.push_back((Arc::clone(key), [item].into())),
        }
    }

    /// From the queue with the lowest rank, of those that have one. Equals take turns.
    pub(crate) fn pop<R: Ord>(&mut self, rank: impl Fn(&K) -> Option<R>) -> Option<(Arc<K>, T)> {
        let ranks = self.0.iter().enumerate();
        let (_, at) = (ranks.filter_map(|(at, (key, _))| Some((rank(key)?, at)))).min()?;
        let (key, mut queue) = self.0.remove(at)?;
        let item = queue.pop_front()?;
        if !queue.is_empty() {
            self.0.push_back((Arc::clone(&key), queue));
        }
        Some((key, item))
    }

    /// The caller drops them, once it has let go of any lock.
    #[must_use]
    pub(crate) fn take(&mut self, key: &Arc<K>) -> VecDeque<T> {
        let removed = self.position(key).and_then(|at| self.0.remove(at));
        removed.map(|(_, queue)| queue).unwrap_or_default()
    }

    fn position(&self, key: &Arc<K>) -> Option<usize> {
        self.0.iter().rposition(|(own, _)| Arc::ptr_eq(own, key))
    }
}
