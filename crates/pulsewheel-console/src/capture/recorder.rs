//! The thread that takes captures. It reads the boards and needs nothing from a game thread, which
//! may be stuck, or from the server's, which runs the game's own routes.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use pulsewheel::pulse::profiler::{Hang, Profiler};
use tokio::sync::oneshot;

use super::Contents;
use super::allowance::{Allowance, Turnstile};
use super::folder::Folder;
use super::silence::Silences;
use crate::lock;
use crate::loops::{Loops, Watched};

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// A disk that does not answer must not hold up the watchdog, or the end of the game, for good.
const LONGEST_WAIT_FOR_DISK: Duration = Duration::from_secs(5);

/// Dropped once the order has been carried out.
type Done = Sender<()>;

enum Order {
    Hang(Arc<Watched>, Hang, Done),
    Request(Arc<Watched>, oneshot::Sender<io::Result<PathBuf>>),
    Finish(Done),
}

/// Dropping it writes what is waiting, and ends the thread.
pub(crate) struct Recorder(Arc<Desk>);

/// Where other threads leave their orders.
pub(crate) struct Desk {
    orders: Sender<Order>,
    requests: Mutex<Allowance>,
}

impl Recorder {
    pub(crate) fn start(folder: &Path, loops: Arc<Loops>) -> io::Result<Recorder> {
        let turnstile = || Line {
            turnstile: Turnstile::new(Allowance::new(3, Duration::from_secs(60))),
            draft: None,
        };
        let worker = Worker {
            // The game may change its working directory.
            folder: Folder(std::path::absolute(folder).unwrap_or_else(|_| folder.into())),
            loops,
            silences: Silences::default(),
            overflows: turnstile(),
            hangs: turnstile(),
        };
        let (orders, inbox) = mpsc::channel();
        thread::Builder::new()
            .name("pulsewheel-captures".into())
            .spawn(move || worker.run(&inbox))?;
        let requests = Mutex::new(Allowance::new(5, Duration::from_secs(2)));
        Ok(Recorder(Arc::new(Desk { orders, requests })))
    }

    pub(crate) fn desk(&self) -> Arc<Desk> {
        Arc::clone(&self.0)
    }

    /// Captures the hangs that `profiler`'s watchdog sees, for as long as the result is kept. The
    /// watchdog waits for the file, since the game's own `on_hang` may well end the process.
    pub(crate) fn listen(&self, profiler: &Profiler, watched: Weak<Watched>) -> impl Send + use<> {
        let (desk, hung) = (self.desk(), watched.clone());
        let listener = Arc::new(move |hang: &Hang| {
            if let Some(watched) = hung.upgrade() {
                desk.order_and_wait(|done| Order::Hang(watched, hang.clone(), done));
            }
        });
        if let Some(watched) = watched.upgrade() {
            let has_watchdog = profiler.report_hangs_to(&listener);
            watched.has_watchdog.store(has_watchdog, Ordering::Relaxed);
        }
        listener
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.0.order_and_wait(Order::Finish);
    }
}

impl Desk {
    /// The answer is the file's path. `None` if there have been too many requests.
    pub(crate) fn request(
        &self,
        watched: Arc<Watched>,
    ) -> Option<oneshot::Receiver<io::Result<PathBuf>>> {
        lock(&self.requests).spend(Instant::now()).then(|| {
            let (reply, answer) = oneshot::channel();
            _ = self.orders.send(Order::Request(watched, reply));
            answer
        })
    }

    fn order_and_wait(&self, order: impl FnOnce(Done) -> Order) {
        let (done, wait) = mpsc::channel();
        _ = self.orders.send(order(done));
        _ = wait.recv_timeout(LONGEST_WAIT_FOR_DISK);
    }
}

struct Worker {
    folder: Folder,
    loops: Arc<Loops>,
    silences: Silences,
    overflows: Line,
    hangs: Line,
}

/// The captures of one reason.
struct Line {
    turnstile: Turnstile<Contents>,
    /// The file of the one that waits.
    draft: Option<PathBuf>,
}

impl Line {
    fn advance(&mut self, folder: &Folder) {
        let now = Instant::now();
        if let Some(contents) = self.turnstile.admit(now) {
            _ = save(folder, contents, self.draft.take().as_deref());
        } else if let Some(contents) = self.turnstile.draft(now)
            && let Ok(file) = save(folder, contents.clone(), self.draft.as_deref())
        {
            self.draft = Some(file);
        }
    }

    fn finish(self, folder: &Folder) {
        if let Some(contents) = self.turnstile.into_waiting() {
            _ = save(folder, contents, self.draft.as_deref());
        }
    }
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Order>) {
        if let Err(error) = self.folder.prepare() {
            tracing::warn!(folder = ?self.folder.0, %error, "the folder for captures cannot be used");
        }
        let mut looked = Instant::now();
        loop {
            match inbox.recv_timeout(LOOK_EVERY.saturating_sub(looked.elapsed())) {
                Ok(Order::Hang(watched, hang, _done)) => {
                    self.hangs
                        .turnstile
                        .offer(0.0, || Contents::of_hang(&watched, hang));
                    self.save_admitted();
                }
                Ok(Order::Request(watched, reply)) => {
                    _ = reply.send(save(&self.folder, Contents::of_request(&watched), None));
                }
                Ok(Order::Finish(_done)) => return self.finish(),
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
            let passed = looked.elapsed();
            if passed >= LOOK_EVERY {
                looked = Instant::now();
                self.look(passed.min(2 * LOOK_EVERY));
            }
        }
    }

    fn look(&mut self, passed: Duration) {
        let loops = self.loops.all();
        if let Some((watched, lasted)) = self.silences.look(&loops, passed) {
            self.hangs
                .turnstile
                .offer(0.0, || Contents::of_silence(watched, lasted));
        }
        self.save_admitted();
        self.capture_spikes(&loops, &self.loops.take_departed());
    }

    /// Those of `running` that are over, and all those of `ended`, from the worst.
    fn capture_spikes(&mut self, running: &[Arc<Watched>], ended: &[Arc<Watched>]) {
        let now = Instant::now();
        let over = running.iter().filter_map(|watched| {
            Some((
                watched,
                watched.board().spike.take_if(|it| it.is_over(now))?,
            ))
        });
        let left =
            (ended.iter()).filter_map(|watched| Some((watched, watched.board().spike.take()?)));
        let mut spikes = Vec::from_iter(over.chain(left));
        spikes.sort_by(|a, b| b.1.work_ms().total_cmp(&a.1.work_ms()));
        for (watched, spike) in spikes {
            self.overflows
                .turnstile
                .offer(spike.work_ms(), || Contents::of_overflow(watched, &spike));
            self.save_admitted();
        }
    }

    fn save_admitted(&mut self) {
        self.hangs.advance(&self.folder);
        self.overflows.advance(&self.folder);
    }

    fn finish(mut self) {
        self.capture_spikes(
            &[],
            &[self.loops.all(), self.loops.take_departed()].concat(),
        );
        self.hangs.finish(&self.folder);
        self.overflows.finish(&self.folder);
    }
}

/// Writes it in the place of `draft`, and logs how it went.
fn save(folder: &Folder, contents: Contents, draft: Option<&Path>) -> io::Result<PathBuf> {
    let name = folder.store(contents).inspect_err(|error| {
        tracing::warn!(folder = ?folder.0, %error, "a capture cannot be written");
    })?;
    let file = folder.0.join(&name);
    if draft != Some(&file) {
        tracing::info!(?file, "a capture was written");
        _ = draft.map(std::fs::remove_file);
    }
    if let Err(error) = folder.prune(&name) {
        tracing::warn!(folder = ?folder.0, %error, "old captures cannot be removed");
    }
    Ok(file)
}
