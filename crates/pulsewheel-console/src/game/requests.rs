//! What only the game thread can do for the page. It gets a millisecond of each pulse, however many ask.

use std::time::{Duration, Instant};

use pulsewheel::diagnostics::{PendingTimer, Query};
use pulsewheel::jobs::JobError;
use pulsewheel::{Corruption, Event, Scheduler};
use tokio::sync::{mpsc, oneshot};

use super::subject::Subject;

const TIME_FOR_REQUESTS: Duration = Duration::from_millis(1);

/// Some timers, and where to go on unless that was the last of them.
type Found = (Vec<PendingTimer>, Option<Query>);

pub(crate) enum Request {
    Timers(Search, oneshot::Sender<Found>),
    SetJob(String, bool, oneshot::Sender<Result<(), JobError>>),
    Check(oneshot::Sender<Result<(), Corruption>>),
}

pub(crate) struct Search {
    pub(crate) query: Query,
    pub(crate) owner_key: Option<u64>,
    pub(crate) most: u32,
}

/// Returns whether anything was changed.
pub(super) fn answer(inbox: &mut mpsc::Receiver<Request>, subject: &mut impl Subject) -> bool {
    let (deadline, mut changed) = (Instant::now() + TIME_FOR_REQUESTS, false);
    while let Ok(request) = inbox.try_recv() {
        match request {
            Request::Timers(search, reply) => {
                reply_with(reply, || search.run(subject.scheduler(), deadline));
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

impl Search {
    fn run<E: Event>(self, scheduler: &Scheduler<E>, deadline: Instant) -> Found {
        let mut query = match self.owner_key.map(|key| scheduler.find_owner(key)) {
            None => self.query,
            Some(Some(owner)) => self.query.owner(owner),
            Some(None) => return (Vec::new(), None),
        };
        let mut timers = Vec::new();
        loop {
            let page = scheduler.inspect(&query.page_size(self.most - timers.len() as u32));
            timers.extend(page.timers);
            match page.next {
                Some(next) if timers.len() < self.most as usize && Instant::now() < deadline => {
                    query = next;
                }
                next => return (timers, next),
            }
        }
    }
}
