//! Starting with 1,000,000 future deadlines, against 1,000.
//!
//! Each start is a new process, so that its memory includes SQLite's own, which our allocator
//! does not see. It ends when a worker has delivered the one deadline that is due.

use std::process::Command;
use std::time::Duration;

use pulsewheel::Scheduler;
use pulsewheel::mailbox::Mailbox;
use pulsewheel_durable::{Deadline, IfExists, Queue, Worker};

use super::open;
use crate::harness::Bound::AtMost;
use crate::harness::{Contender, Figure, Report, Scale, Tally, cost_ratio};

/// Not an argument, as it may hold a password.
const STORE: &str = "PULSEWHEEL_STORE";
const STARTS: u64 = 10;

pub(super) fn run(store: &str, [small, large]: [String; 2], scale: Scale) -> Report {
    fill(&small, scale.of(1_000));
    fill(&large, scale.of(1_000_000));
    let memory = start(&large) / start(&small);
    let cases = [("small", small), ("large", large)].map(|(name, address)| {
        Contender::new(name, move || {
            (0..STARTS).for_each(|_| _ = start(&address));
            Tally::of(STARTS)
        })
    });
    let about_equal = |ratio: Figure| ratio.required(AtMost(1.5));
    let mut report = cost_ratio(&format!("{store}_start"), cases, about_equal);
    let name = format!("{store}_start_memory_ratio");
    report.add(about_equal(Figure::new(name, memory, "x")));
    report
}

fn fill(address: &str, rows: u64) {
    let later = |row| Deadline::after(format!("ban:{row:09}"), Duration::from_secs(86_400 + row));
    let mut deadlines = Vec::from_iter((0..rows).map(later));
    deadlines.push(Deadline::after("due", Duration::ZERO));
    Queue::default()
        .put_all(&mut open(address), &deadlines, IfExists::Replace)
        .expect("the store works");
}

/// Returns the process's resident bytes.
fn start(address: &str) -> f64 {
    let output = std::env::current_exe()
        .and_then(|this| {
            Command::new(this)
                .arg("start-worker")
                .env(STORE, address)
                .output()
        })
        .expect("this program can run itself");
    let printed = String::from_utf8_lossy(&output.stdout);
    printed.trim().parse().expect("the worker started")
}

/// The child's part. Dropping the worker gives the claim back for the next start.
pub(crate) fn start_once() -> usize {
    let store = open(&std::env::var(STORE).expect("the suite names a store"));
    let (mut scheduler, mut mailbox) = (Scheduler::new(), Mailbox::new());
    let _worker = Worker::spawn(store, Queue::default(), mailbox.sender(), |delivery| {
        delivery
    })
    .expect("a thread can start");
    while scheduler.is_empty() {
        std::thread::sleep(Duration::from_micros(50));
        mailbox.apply(&mut scheduler);
    }
    memory_stats::memory_stats()
        .expect("the system reports memory")
        .physical_mem
}
