//! A hash map that grows a part at a time. One table of a million keys takes tens of milliseconds
//! to rehash; here the parts stay small, because they are split in turn (linear hashing).

use std::hash::{BuildHasher, Hash};
use std::mem;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

const KEYS_PER_PART: usize = 4096;

/// It cannot be iterated, so its order can never reach a game.
#[derive(Debug)]
pub(crate) struct SplitMap<K, V> {
    parts: Vec<HashTable<(K, V)>>,
    hasher: RandomState,
    len: usize,
}

impl<K, V> Default for SplitMap<K, V> {
    fn default() -> Self {
        SplitMap {
            parts: vec![HashTable::new()],
            hasher: RandomState::default(),
            len: 0,
        }
    }
}

impl<K: Copy + Hash + Eq, V: Copy> Clone for SplitMap<K, V> {
    fn clone(&self) -> Self {
        let mut copy = SplitMap::default();
        copy.clone_from(self);
        copy
    }

    /// A table can be copied whole only over one of its size. To keep a larger one, it is refilled.
    fn clone_from(&mut self, source: &Self) {
        let SplitMap { parts, hasher, len } = source;
        let count = self.parts.len().max(parts.len());
        self.parts.resize_with(count, HashTable::new);
        self.parts[parts.len()..]
            .iter_mut()
            .for_each(HashTable::clear);
        (self.hasher, self.len) = (hasher.clone(), *len);
        let hash = |it: &(K, V)| hasher.hash_one(it.0);
        for (number, part) in parts.iter().enumerate() {
            if count == parts.len() && self.parts[number].num_buckets() <= part.num_buckets() {
                self.parts[number].clone_from(part);
                continue;
            }
            // A key's part is the one that it was in, or one that was split off and is clear.
            self.parts[number].clear();
            for entry in part {
                let key_hash = hash(entry);
                self.parts[part_of(key_hash, count)].insert_unique(key_hash, *entry, hash);
            }
        }
    }
}

/// Which of `parts` goes by this number. Those that are not split yet go by one bit less.
#[inline]
fn part_numbered(number: usize, parts: usize) -> usize {
    let mask = parts.next_power_of_two() - 1;
    let part = number & mask;
    if part < parts { part } else { part & mask >> 1 }
}

/// One hash serves twice: a table uses only its lowest and highest bits.
#[inline]
fn part_of(hash: u64, parts: usize) -> usize {
    part_numbered((hash >> 32) as usize, parts)
}

impl<K: Hash + Eq, V: Copy> SplitMap<K, V> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn get(&self, key: &K) -> Option<V> {
        let hash = self.hasher.hash_one(key);
        let part = &self.parts[part_of(hash, self.parts.len())];
        part.find(hash, |(other, _)| other == key).map(|it| it.1)
    }

    /// The value of `key`, which `make` gives if it has none.
    #[inline]
    pub(crate) fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        if self.len >= self.parts.len() * KEYS_PER_PART {
            self.split();
        }
        let (hasher, hash) = (&self.hasher, self.hasher.hash_one(&key));
        let part = part_of(hash, self.parts.len());
        let entry =
            match self.parts[part].entry(hash, |it| it.0 == key, |it| hasher.hash_one(&it.0)) {
                Entry::Occupied(entry) => entry,
                Entry::Vacant(entry) => {
                    self.len += 1;
                    entry.insert((key, make()))
                }
            };
        &mut entry.into_mut().1
    }

    pub(crate) fn insert(&mut self, key: K, value: V) {
        *self.get_or_insert_with(key, || value) = value;
    }

    /// Removes `key`, if it has this value.
    #[inline]
    pub(crate) fn remove(&mut self, key: &K, value: V)
    where
        V: PartialEq,
    {
        let hash = self.hasher.hash_one(key);
        let part = part_of(hash, self.parts.len());
        if let Ok(entry) = self.parts[part].find_entry(hash, |it| it.0 == *key && it.1 == value) {
            entry.remove();
            self.len -= 1;
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        for (key, value) in mem::take(self).parts.into_iter().flatten() {
            self.insert(key, value);
        }
    }

    #[cold]
    fn split(&mut self) {
        let new = self.parts.len();
        let old = &mut self.parts[part_numbered(new, new)];
        let hash = |it: &(K, V)| self.hasher.hash_one(&it.0);
        let mut moved = HashTable::with_capacity(old.len() / 2);
        for entry in old.extract_if(|it| part_of(hash(it), new + 1) == new) {
            moved.insert_unique(hash(&entry), entry, hash);
        }
        old.shrink_to_fit(hash);
        self.parts.push(moved);
    }
}

#[cfg(test)]
mod tests {
    use foldhash::HashMap;

    use super::*;

    #[test]
    fn behaves_like_one_map_and_keeps_its_parts_small() {
        let (mut map, mut model) = (SplitMap::default(), HashMap::default());
        let mut random = fastrand::Rng::with_seed(1);
        for step in 0..300_000 {
            let key = random.u32(..100_000);
            if random.u8(..4) == 0 {
                map.remove(&key, u32::MAX);
                assert_eq!(map.get(&key), model.get(&key).copied());
                map.remove(&key, model.remove(&key).unwrap_or(0));
                assert_eq!(map.get(&key), None);
            } else {
                map.insert(key, step);
                model.insert(key, step);
            }
        }
        assert!(map.parts.iter().all(|part| part.len() < 4 * KEYS_PER_PART));
        map.shrink_to_fit();
        assert_eq!(map.len(), model.len());
        assert!(
            model
                .iter()
                .all(|(key, value)| map.get(key) == Some(*value))
        );
    }
}
