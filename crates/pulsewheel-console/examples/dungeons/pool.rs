//! A few threads that drive many loops. Nothing here knows about dungeons.
//!
//! Each thread keeps its loops in order of when they are next due, and polls only the first, so a
//! loop that is waiting costs nothing.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use pulsewheel::Host;
use pulsewheel::pulse::PulseLoop;

/// Loops that arrive together begin at this many points of a period, so that a slow pulse has few
/// others waiting behind it.
const PHASES: u32 = 50;

/// Drives loops until each is stopped. Dropping it stops the rest, and waits for them.
pub(crate) struct Pool<H: Host> {
    workers: Vec<Worker<H>>,
}

struct Worker<H: Host> {
    inbox: Sender<Box<PulseLoop<H>>>,
    loops: Arc<AtomicUsize>,
    thread: JoinHandle<()>,
}

impl<H: Host<Event: Send> + Send + 'static> Pool<H> {
    pub(crate) fn start(threads: NonZeroUsize) -> io::Result<Pool<H>> {
        let start = |number| {
            let (inbox, arrivals) = mpsc::channel();
            let loops = Arc::new(AtomicUsize::new(0));
            let count = Arc::clone(&loops);
            let thread = thread::Builder::new()
                .name(format!("loops-{number}"))
                .spawn(move || drive(&arrivals, &count))?;
            Ok(Worker {
                inbox,
                loops,
                thread,
            })
        };
        let workers = (0..threads.get()).map(start).collect::<io::Result<_>>()?;
        Ok(Pool { workers })
    }

    /// Gives a loop to the thread that has the fewest.
    pub(crate) fn add(&self, game: PulseLoop<H>) {
        let worker = (self.workers.iter())
            .min_by_key(|worker| worker.loops.load(Ordering::Relaxed))
            .expect("a pool has a thread");
        worker.loops.fetch_add(1, Ordering::Relaxed);
        (worker.inbox.send(Box::new(game))).expect("a thread lasts as long as its pool");
    }
}

impl<H: Host> Drop for Pool<H> {
    fn drop(&mut self) {
        // All the inboxes close first, so that the threads finish side by side.
        let threads = Vec::from_iter(self.workers.drain(..).map(|worker| worker.thread));
        threads.into_iter().for_each(|thread| _ = thread.join());
    }
}

fn drive<H: Host + 'static>(arrivals: &Receiver<Box<PulseLoop<H>>>, count: &AtomicUsize) {
    // The number keeps apart those that are due at the same instant.
    let mut queue = BTreeMap::<(Instant, u32), Box<PulseLoop<H>>>::new();
    let mut arrived = 0_u32;
    loop {
        let sleep = queue.keys().next().map_or(Duration::MAX, |(due, _)| {
            due.saturating_duration_since(Instant::now())
        });
        match arrivals.recv_timeout(sleep) {
            Ok(game) => {
                // A loop's beat is set by its first poll.
                let phase = game.context().rate().period() * (arrived % PHASES) / PHASES;
                queue.insert((Instant::now() + phase, arrived), game);
                arrived = arrived.wrapping_add(1);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if let Some(first) = queue.first_entry()
            && first.key().0 <= Instant::now()
        {
            let ((_, number), mut game) = first.remove_entry();
            match game.poll() {
                Some(wait) => _ = queue.insert((Instant::now() + wait, number), game),
                None => _ = count.fetch_sub(1, Ordering::Relaxed),
            }
        }
    }
    for mut game in queue.into_values() {
        game.context().control().stop();
        game.poll(); // carries out the requests that it has accepted, such as a last save
    }
}
