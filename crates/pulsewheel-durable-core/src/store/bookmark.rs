//! Where the search for ready deadlines may begin.
//!
//! PostgreSQL keeps the index entries of finished deadlines until a vacuum, and for as long as any
//! client holds an old snapshot. They lie in front of those that are ready, so a search from the
//! front gets slower with each claim. A store therefore goes on from its last claim, and spends a
//! twentieth of its time, at most, looking back for what other connections have left behind that place.

use std::collections::HashMap;
use std::time::Instant;

use crate::Error;
use crate::time::Micros;

/// Until a store has claimed this many from a queue, it always searches from the front.
const CLAIMS_BEFORE_USE: usize = 1_000;

/// A look back is followed by a rest that is this many times as long.
const REST: u32 = 19;

const MOST_QUEUES: usize = 1_024;

/// A place in the order in which deadlines are claimed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) ready_at: Micros,
    pub(crate) key: Vec<u8>,
}

impl Place {
    pub(crate) const FRONT: Place = Place::before(Micros::MIN);

    pub(crate) const fn before(ready_at: Micros) -> Place {
        Place {
            ready_at,
            key: Vec::new(),
        }
    }
}

struct Bookmark {
    place: Place,
    claims: usize,
    look_back_at: Instant,
}

/// By the queue's name.
#[derive(Default)]
pub(crate) struct Bookmarks(HashMap<String, Bookmark>);

impl Bookmarks {
    /// `look_back` searches from the front, for a place before which nothing is ready.
    pub(crate) fn start(
        &mut self,
        queue: &str,
        look_back: impl FnOnce() -> Result<Place, Error>,
    ) -> Result<Place, Error> {
        let bookmark = self.0.get_mut(queue);
        let Some(bookmark) = bookmark.filter(|it| it.claims >= CLAIMS_BEFORE_USE) else {
            return Ok(Place::FRONT);
        };
        let began = Instant::now();
        if began >= bookmark.look_back_at {
            bookmark.place = look_back()?;
            bookmark.look_back_at = Instant::now() + began.elapsed() * REST;
        }
        Ok(bookmark.place.clone())
    }

    pub(crate) fn advance(&mut self, queue: &str, place: Place, claims: usize) {
        if self.0.len() > MOST_QUEUES {
            self.0.clear();
        }
        let bookmark = self.0.entry(queue.into()).or_insert_with(|| Bookmark {
            place: Place::FRONT,
            claims: 0,
            look_back_at: Instant::now(),
        });
        bookmark.place = place;
        bookmark.claims = bookmark.claims.saturating_add(claims);
    }

    /// What a store makes ready itself is never behind its bookmark.
    pub(crate) fn go_back(&mut self, queue: &str, ready_at: Micros) {
        let bookmark = self.0.get_mut(queue);
        if let Some(bookmark) = bookmark.filter(|it| ready_at <= it.place.ready_at) {
            bookmark.place = Place::before(ready_at);
        }
    }
}
