//! Draining deadlines that are all due: a long queue against a short one, and the command against the library.

use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;

use pulsewheel_durable::{Deadline, IfExists, Queue, Store};

use super::{BATCH, PAYLOAD, execute, open};
use crate::harness::Bound::AtMost;
use crate::harness::{Contender, ROUNDS, Report, Scale, Tally, cost_ratio_named};

/// The warm-up too.
const ALL_ROUNDS: u64 = ROUNDS as u64 + 1;

/// What PostgreSQL's planner last saw of the table.
#[derive(Clone, Copy)]
pub(super) enum Statistics {
    /// The table as it is.
    Fresh,
    /// 5,000 rows, in another queue.
    Stale,
    /// No rows, in pages that had held some.
    Emptied,
}

/// Each round drains a whole short queue, in a store of its own, or the next part of the long one.
pub(super) fn long_against_short(
    name: &str,
    address: impl Fn(&str) -> String,
    statistics: Statistics,
    scale: Scale,
) -> Report {
    let (short, long) = (scale.of(20_000), scale.of(1_000_000));
    let prepare = |name: &str, count| with_statistics(open(&address(name)), statistics, count);
    let mut short_ones =
        Vec::from_iter((0..ALL_ROUNDS).map(|round| prepare(&format!("short{round}"), short)));
    let mut long_one = prepare("long", long);
    let cases = [
        Contender::new("short", move || {
            let mut store = short_ones.pop().expect("each round has one");
            drain(&mut store, &Queue::default(), short)
        }),
        Contender::new("long", move || {
            drain(&mut long_one, &Queue::default(), long / ALL_ROUNDS)
        })
        .other_work(),
    ];
    cost_ratio_named(name, cases, |ratio| ratio.required(AtMost(1.25)))
}

fn with_statistics(mut store: Store, statistics: Statistics, count: u64) -> Store {
    execute(
        &mut store,
        "ALTER TABLE pulsewheel_deadlines SET (autovacuum_enabled = off)",
    );
    let other = Queue::named("other").expect("the name is sound");
    match statistics {
        Statistics::Fresh => {}
        Statistics::Stale => {
            fill(&mut store, &other, 5_000);
            execute(&mut store, "VACUUM ANALYZE pulsewheel_deadlines");
        }
        Statistics::Emptied => {
            fill(&mut store, &other, 5_000);
            drain(&mut store, &other, 5_000);
            execute(&mut store, "ANALYZE pulsewheel_deadlines");
        }
    }
    fill(&mut store, &Queue::default(), count);
    if let Statistics::Fresh = statistics {
        execute(&mut store, "ANALYZE pulsewheel_deadlines");
    }
    store
}

/// The command writes to a file, and its time includes starting and connecting.
pub(super) fn command_against_library(store: &str, address: &str, scale: Scale) -> Report {
    let command = std::env::current_exe().expect("this program has a path");
    let command = command.with_file_name(format!("pulsewheel{}", std::env::consts::EXE_SUFFIX));
    if !command.is_file() {
        eprintln!(
            "warning: `take` is not measured, as {} has not been built",
            command.display()
        );
        return Report::default();
    }
    let (count, mut library) = (scale.of(50_000), open(address));
    let queue = |name: &str| Queue::named(name).expect("the name is sound");
    let [mut for_library, mut for_command] = ["library", "command"].map(|user| {
        let names = Vec::from_iter((0..ALL_ROUNDS).map(|round| format!("{user}{round}")));
        for name in &names {
            fill(&mut library, &queue(name), count);
        }
        names.into_iter()
    });
    let (address, folder) = (
        address.to_owned(),
        tempfile::tempdir().expect("there is a temporary folder"),
    );
    let cases = [
        Contender::new("library", move || {
            drain(
                &mut library,
                &queue(&for_library.next().expect("each round has one")),
                count,
            )
        }),
        Contender::new("command", move || {
            let output = folder.path().join("lines");
            let status = Command::new(&command)
                .args([
                    "deadlines",
                    "take",
                    "--queue",
                    &for_command.next().expect("each round has one"),
                ])
                .env("PULSEWHEEL_STORE", &address)
                .stdout(File::create(&output).expect("the folder is there"))
                .status();
            assert!(status.expect("the command starts").success());
            Tally::of(
                fs::read_to_string(output)
                    .expect("it wrote text")
                    .lines()
                    .count() as u64,
            )
        }),
    ];
    cost_ratio_named(&format!("{store}_take_vs_library"), cases, |ratio| {
        ratio.required(AtMost(2.0))
    })
}

fn fill(store: &mut Store, queue: &Queue, count: u64) {
    for first in (0..count).step_by(10_000) {
        let due_now = |number| {
            Deadline::after(format!("auction:{number:09}"), Duration::ZERO).payload(PAYLOAD)
        };
        let deadlines = Vec::from_iter((first..count.min(first + 10_000)).map(due_now));
        queue
            .put_all(store, &deadlines, IfExists::Keep)
            .expect("the store works");
    }
}

fn drain(store: &mut Store, queue: &Queue, count: u64) -> Tally {
    for done in (0..count).step_by(BATCH as usize) {
        let batch = BATCH.min(count - done) as usize;
        let finished = queue
            .claim(store, batch)
            .and_then(|claimed| queue.acknowledge_all(store, &claimed));
        assert_eq!(finished.expect("the store works"), batch);
    }
    Tally::of(count)
}
