//! Requests from other threads: one bit for each marker, under one summary bit for each word.
//!
//! A mark always writes its own bit, without looking first. Skipping that write when the bit seems
//! set would leave nothing to order the marker's earlier writes before the task's run, and a drain
//! that is just then clearing the bit would run the task on old data.

use std::{array, fmt, iter};

use super::sync::{Arc, AtomicU64, Ordering};

const WORD: usize = u64::BITS as usize;
const PAGE: usize = WORD * WORD;

/// A drain reads one word of each page, so it is quick however many markers are at rest.
struct Page {
    summary: AtomicU64,
    marked: [AtomicU64; WORD],
    /// Bits whose last marker has been dropped.
    released: [AtomicU64; WORD],
}

struct Bit {
    page: Arc<Page>,
    offset: usize,
}

impl Bit {
    #[inline]
    fn set_in(&self, words: &[AtomicU64; WORD]) {
        let word = self.offset / WORD % WORD;
        words[word].fetch_or(1 << (self.offset % WORD), Ordering::AcqRel);
        // Here looking first is sound. A drain clears the summary before the word, so if one has
        // missed the write above, that write has acquired its clearing of the summary.
        if self.page.summary.load(Ordering::Relaxed) & 1 << word == 0 {
            self.page.summary.fetch_or(1 << word, Ordering::Release);
        }
    }
}

impl Drop for Bit {
    fn drop(&mut self) {
        self.set_in(&self.page.released);
    }
}

/// Asks for one task to run, from any thread. It is `Send` and `Sync`, and clones cheaply.
#[derive(Clone)]
pub struct Marker(Arc<Bit>);

impl Marker {
    /// Queues the task at the start of the next drain, under every policy and however full the
    /// queue is. The task sees whatever was written before this call. Marks merge with each other
    /// and with a waiting request.
    ///
    /// It takes no lock and never waits. It does nothing once the task has been removed.
    #[inline]
    pub fn mark(&self) {
        self.0.set_in(&self.0.page.marked);
    }
}

impl fmt::Debug for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Marker").finish_non_exhaustive()
    }
}

/// The draining side. A bit is not given out again until its markers are gone, so an old marker
/// can never mark a new task.
pub(super) struct Marks<T> {
    pages: Vec<Arc<Page>>,
    subjects: Vec<T>,
    free: Vec<usize>,
}

impl<T> Default for Marks<T> {
    fn default() -> Self {
        Marks {
            pages: Vec::new(),
            subjects: Vec::new(),
            free: Vec::new(),
        }
    }
}

impl<T> Marks<T> {
    pub(super) fn issue(&mut self, subject: T) -> Marker {
        let index = self.free.pop().unwrap_or(self.subjects.len());
        if let Some(reused) = self.subjects.get_mut(index) {
            *reused = subject;
        } else {
            self.subjects.push(subject);
            self.free.reserve(self.subjects.len());
        }
        if index == self.pages.len() * PAGE {
            let words = || array::from_fn(|_| AtomicU64::new(0));
            self.pages.push(Arc::new(Page {
                summary: AtomicU64::new(0),
                marked: words(),
                released: words(),
            }));
        }
        Marker(Arc::new(Bit {
            page: Arc::clone(&self.pages[index / PAGE]),
            offset: index % PAGE,
        }))
    }

    /// Clears each mark that has been made, and shows its subject to `marked`.
    #[inline]
    pub(super) fn collect(&mut self, mut marked: impl FnMut(&T)) {
        for (number, page) in self.pages.iter().enumerate() {
            // A mark that this misses is still there for the next drain.
            if page.summary.load(Ordering::Relaxed) == 0 {
                continue;
            }
            for word in take_bits(&page.summary) {
                let index = |bit| number * PAGE + word * WORD + bit;
                // Releases first: the last mark of a bit that is seen released is then seen too.
                self.free.extend(take_bits(&page.released[word]).map(index));
                take_bits(&page.marked[word]).for_each(|bit| marked(&self.subjects[index(bit)]));
            }
        }
    }
}

#[inline]
fn take_bits(word: &AtomicU64) -> impl Iterator<Item = usize> + use<> {
    let mut bits = word.swap(0, Ordering::AcqRel);
    iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(bit)
    })
}
