//! What only the game thread can do for the page. It gets a millisecond of each pulse, however many ask.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use pulsewheel::diagnostics::{PendingTimer, Query};
use pulsewheel::jobs::JobError;
use pulsewheel::{Corruption, Event, Scheduler};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot};

use super::subject::Subject;

const TIME_FOR_REQUESTS: Duration = Duration::from_millis(1);
/// How many timers are described between two looks at the clock, when all must be.
const BATCH: u32 = 256;

/// Part of an answer, and where to go on unless that was the last of it.
type Part<T, Rest> = (T, Option<Rest>);

pub(crate) enum Request {
    Timers(Search, oneshot::Sender<Part<Vec<PendingTimer>, Place>>),
    /// The kinds of the pending timers, from this point of a listing on.
    Kinds(Query, oneshot::Sender<Part<BTreeSet<String>, Query>>),
    SetJob(String, bool, oneshot::Sender<Result<(), JobError>>),
    Check(oneshot::Sender<Result<(), Corruption>>),
}

pub(crate) struct Search {
    pub(crate) place: Place,
    pub(crate) owner_key: Option<u64>,
    pub(crate) most: u32,
}

/// How far a search has come. A kind is sought as it was typed, and only if no timer has it, again
/// without regard to letter case and spaces.
#[derive(Serialize, Deserialize)]
pub(crate) struct Place {
    query: Query,
    stage: Stage,
}

#[derive(Serialize, Deserialize)]
enum Stage {
    /// No timer of exactly this kind has been found so far.
    Trying(String),
    /// The query is the whole search.
    Exact,
    /// The query lists every kind, and those that resemble this one are kept.
    Forgiving(String),
}

/// Returns whether anything was changed.
pub(super) fn answer(inbox: &mut mpsc::Receiver<Request>, subject: &mut impl Subject) -> bool {
    let (deadline, mut changed) = (Instant::now() + TIME_FOR_REQUESTS, false);
    while let Ok(request) = inbox.try_recv() {
        match request {
            Request::Timers(search, reply) => {
                reply_with(reply, || search.run(subject.scheduler(), deadline));
            }
            Request::Kinds(query, reply) => {
                reply_with(reply, || kinds(subject.scheduler(), query, deadline));
            }
            Request::SetJob(key, enabled, reply) => {
                changed = true;
                reply_with(reply, || subject.set_job_enabled(&key, enabled));
            }
            Request::Check(reply) => reply_with(reply, || subject.check()),
        }
        if Instant::now() >= deadline {
            break;
        }
    }
    changed
}

/// A client that has been told of a timeout must not have its order carried out afterwards.
fn reply_with<T>(reply: oneshot::Sender<T>, work: impl FnOnce() -> T) {
    if !reply.is_closed() {
        _ = reply.send(work());
    }
}

fn kinds<E: Event>(
    scheduler: &Scheduler<E>,
    mut query: Query,
    deadline: Instant,
) -> Part<BTreeSet<String>, Query> {
    let mut kinds = BTreeSet::new();
    loop {
        let page = scheduler.inspect(&query.page_size(BATCH));
        kinds.extend(page.timers.into_iter().map(|timer| timer.kind));
        match page.next {
            Some(next) if Instant::now() < deadline => query = next,
            next => return (kinds, next),
        }
    }
}

impl Search {
    pub(crate) fn start(kind: Option<String>) -> Place {
        let (query, stage) = match kind {
            Some(kind) => (Query::all().kind(&kind), Stage::Trying(kind)),
            None => (Query::all(), Stage::Exact),
        };
        Place { query, stage }
    }

    fn run<E: Event>(
        self,
        scheduler: &Scheduler<E>,
        deadline: Instant,
    ) -> Part<Vec<PendingTimer>, Place> {
        let owner = match self.owner_key.map(|key| scheduler.find_owner(key)) {
            Some(None) => return (Vec::new(), None),
            found => found.flatten(),
        };
        let (mut place, mut timers) = (self.place, Vec::new());
        loop {
            if let Some(owner) = owner {
                place.query = place.query.owner(owner);
            }
            let (found, next) = place.step(scheduler, self.most - timers.len() as u32);
            timers.extend(found);
            match next {
                Some(next) if timers.len() < self.most as usize && Instant::now() < deadline => {
                    place = next;
                }
                next => return (timers, next),
            }
        }
    }
}

impl Place {
    fn step<E: Event>(self, scheduler: &Scheduler<E>, most: u32) -> Part<Vec<PendingTimer>, Place> {
        let mut page = scheduler.inspect(&self.query.page_size(most));
        let stage = match self.stage {
            Stage::Trying(_) if !page.timers.is_empty() => Stage::Exact,
            Stage::Trying(kind) if page.next.is_none() => {
                page.next = Some(Query::all());
                Stage::Forgiving(kind)
            }
            Stage::Forgiving(kind) => {
                page.timers
                    .retain(|timer| letters(&timer.kind).eq(letters(&kind)));
                Stage::Forgiving(kind)
            }
            stage => stage,
        };
        (page.timers, page.next.map(|query| Place { query, stage }))
    }
}

fn letters(kind: &str) -> impl Iterator<Item = char> {
    let letters = kind.chars().filter(|letter| !letter.is_whitespace());
    letters.flat_map(char::to_lowercase)
}
