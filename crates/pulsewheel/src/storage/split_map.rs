//! A hash map that grows a part at a time. One table of a million keys takes tens of milliseconds
//! to rehash; here the parts stay small, because they are split in turn (linear hashing).

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::fast::RandomState;

const KEYS_PER_PART: usize = 4096;

/// It cannot be iterated, so its order can never reach a game.
#[derive(Debug)]
pub(crate) struct SplitMap<K, V> {
    parts: Vec<HashMap<K, V>>,
    part_hasher: RandomState,
    len: usize,
}

impl<K, V> Default for SplitMap<K, V> {
    fn default() -> Self {
        SplitMap {
            parts: vec![HashMap::default()],
            part_hasher: RandomState::default(),
            len: 0,
        }
    }
}

/// Which of `parts` holds a hash. Those that are not split yet go by one bit less.
#[inline]
fn part_of(hash: u64, parts: usize) -> usize {
    let mask = parts.next_power_of_two() - 1;
    let part = hash as usize & mask;
    if part < parts { part } else { part & mask >> 1 }
}

impl<K: Hash + Eq, V: Copy> SplitMap<K, V> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn part(&self, key: &K) -> usize {
        part_of(self.part_hasher.hash_one(key), self.parts.len())
    }

    #[inline]
    pub(crate) fn get(&self, key: &K) -> Option<V> {
        self.parts[self.part(key)].get(key).copied()
    }

    pub(crate) fn insert(&mut self, key: K, value: V) {
        let part = self.part(&key);
        self.len += usize::from(self.parts[part].insert(key, value).is_none());
        if self.len > self.parts.len() * KEYS_PER_PART {
            self.split();
        }
    }

    pub(crate) fn remove(&mut self, key: &K) -> Option<V> {
        let part = self.part(key);
        self.parts[part].remove(key).inspect(|_| self.len -= 1)
    }

    #[cold]
    fn split(&mut self) {
        let new = self.parts.len();
        let old = part_of(new as u64, new);
        let moves = |key: &K, _: &mut V| part_of(self.part_hasher.hash_one(key), new + 1) == new;
        let mut moved = HashMap::default();
        moved.reserve(self.parts[old].len() / 2);
        moved.extend(self.parts[old].extract_if(moves));
        self.parts[old].shrink_to_fit();
        self.parts.push(moved);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn behaves_like_one_map_and_keeps_its_parts_small() {
        let (mut map, mut model) = (SplitMap::default(), HashMap::default());
        let mut random = fastrand::Rng::with_seed(1);
        for step in 0..300_000 {
            let key = random.u32(..100_000);
            if random.u8(..4) == 0 {
                assert_eq!(map.remove(&key), model.remove(&key));
            } else {
                map.insert(key, step);
                model.insert(key, step);
            }
        }
        assert_eq!(map.len(), model.len());
        assert!(
            model
                .iter()
                .all(|(key, value)| map.get(key) == Some(*value))
        );
        assert!(map.parts.iter().all(|part| part.len() < 4 * KEYS_PER_PART));
    }
}
