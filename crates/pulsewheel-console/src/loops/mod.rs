//! The loops that a console watches: one with no name, and named ones that come and go.
//!
//! Game threads take the lock on the names only to join and to leave, and it is never held for
//! longer than it takes to copy the list.

mod overview;
mod watched;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::mem;
use std::sync::{Arc, Mutex, Weak};

pub(crate) use overview::Overview;
pub(crate) use watched::Watched;

use crate::game::{Crowd, Publisher, Settings};
use crate::{Error, lock};

pub(crate) const MOST_LOOPS: usize = 4_096;
pub(crate) const LONGEST_NAME: usize = 128;
/// Named loops that have all their series in a scrape of the whole console.
const MOST_DETAILED: usize = 100;

pub(crate) struct Loops {
    pub(crate) unnamed: Arc<Watched>,
    settings: Settings,
    crowd: Arc<Crowd>,
    roll: Mutex<Roll>,
}

#[derive(Default)]
struct Roll {
    named: BTreeMap<Arc<str>, Arc<Watched>>,
    ever_joined: u64,
    detailed: usize,
    /// They may have left an overflow that is yet to be captured.
    departed: Vec<Arc<Watched>>,
}

impl Loops {
    /// Comes with the game's end of the unnamed loop.
    pub(crate) fn new(settings: Settings) -> (Arc<Loops>, Publisher) {
        let (publisher, unnamed) = Watched::connect(&settings, None);
        let loops = Loops {
            unnamed: Arc::new(unnamed),
            settings: Settings {
                control: None,
                ..settings
            },
            crowd: Arc::default(),
            roll: Mutex::default(),
        };
        (Arc::new(loops), publisher)
    }

    pub(crate) fn join(self: &Arc<Self>, name: &str) -> Result<(Publisher, Seat), Error> {
        if !(1..=LONGEST_NAME).contains(&name.len()) || name.contains(char::is_control) {
            return Err(Error::BadName(name.into()));
        }
        let name = Arc::<str>::from(name);
        let (publisher, mut watched) = Watched::connect(&self.settings, Some((&name, &self.crowd)));

        let roll = &mut *lock(&self.roll);
        let present = roll.named.len();
        let Entry::Vacant(place) = roll.named.entry(Arc::clone(&name)) else {
            return Err(Error::DuplicateName(name.to_string()));
        };
        if present == MOST_LOOPS {
            return Err(Error::TooManyLoops);
        }
        roll.ever_joined += 1;
        (watched.serial, watched.is_detailed) = (roll.ever_joined, roll.detailed < MOST_DETAILED);
        roll.detailed += usize::from(watched.is_detailed);
        self.crowd.set_size(present + 1);
        let seat = Seat {
            watched: Arc::downgrade(place.insert(Arc::new(watched))),
            loops: Arc::downgrade(self),
            name,
        };
        Ok((publisher, seat))
    }

    fn leave(&self, name: &str) -> Option<Arc<Watched>> {
        let mut roll = lock(&self.roll);
        let watched = roll.named.remove(name)?;
        roll.detailed -= usize::from(watched.is_detailed);
        self.crowd.set_size(roll.named.len());
        if self.settings.keeps_spikes && roll.departed.len() < MOST_LOOPS {
            roll.departed.push(Arc::clone(&watched));
        }
        Some(watched)
    }

    pub(crate) fn find(&self, name: &str) -> Option<Arc<Watched>> {
        lock(&self.roll).named.get(name).cloned()
    }

    pub(crate) fn named_count(&self) -> usize {
        self.crowd.size()
    }

    /// Whether the game names its loops, so that the unnamed one stands for nothing.
    pub(crate) fn are_all_named(&self) -> bool {
        let any_named = lock(&self.roll).ever_joined > 0;
        any_named && !self.unnamed.board().has_heard()
    }

    /// The unnamed loop unless it stands for nothing, and then the others by name.
    pub(crate) fn all(&self) -> Vec<Arc<Watched>> {
        let mut all = Vec::from_iter((!self.are_all_named()).then(|| Arc::clone(&self.unnamed)));
        all.extend(lock(&self.roll).named.values().cloned());
        all
    }

    pub(crate) fn take_departed(&self) -> Vec<Arc<Watched>> {
        mem::take(&mut lock(&self.roll).departed)
    }
}

/// A loop's hold on its name. It keeps nothing of a console that has been dropped.
pub(crate) struct Seat {
    pub(crate) watched: Weak<Watched>,
    loops: Weak<Loops>,
    name: Arc<str>,
}

impl Drop for Seat {
    fn drop(&mut self) {
        if let Some(loops) = self.loops.upgrade() {
            drop(loops.leave(&self.name));
        }
    }
}
