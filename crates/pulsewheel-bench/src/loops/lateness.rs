//! How long after its tick is due each event runs, in real time.
//!
//! A loop for each dungeon has a beat for each. In the other designs a thread's dungeons share one,
//! so the last of them waits for all the rest.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;
use std::{mem, thread};

use pulsewheel::Cadence;
use pulsewheel::Ticks;
use pulsewheel::pulse::{Priority, PulseLoop, Task};

use super::hosts::{Design, Heaps, Server, Share, World};
use super::pool::Pool;
use super::workload::{RATE, Thoughts};
use crate::harness::{Figure, Report, percentile};

const PULSES: u64 = 60;
/// The others are reported apart: a loop takes most of its memory in its first pulse, and the first
/// to end give theirs back while the last still run.
const STEADY: Range<u64> = 10..50;

pub(super) fn run(dungeons: u64) -> Report {
    let mut report = Report::default();
    let mut first_checksum = None;
    for threads in [1, 2] {
        for design in Design::ALL {
            let results = play(Server::with_dungeons(design, dungeons, threads));
            let checksum = (results.iter().map(|it| it.checksum)).fold(0, u64::wrapping_add);
            let case = format!("loops_{threads}t_{}", design.name());
            let expected = *first_checksum.get_or_insert(checksum);
            assert_eq!(checksum, expected, "{case} did different work");

            let events = results.into_iter().flat_map(|it| it.lateness);
            let (steady, ends): (Vec<_>, Vec<_>) = events.partition(|it| STEADY.contains(&it.0));
            let at_ends = ends.into_iter().map(|it| it.1).fold(0.0, f64::max);
            report.add(Figure::new(
                format!("{case}_late_at_ends_us"),
                at_ends,
                "us",
            ));
            let mut lateness = Vec::from_iter(steady.into_iter().map(|it| it.1));
            lateness.sort_by(f64::total_cmp);
            for (figure, percent) in [("median", 50), ("p99", 99), ("worst", 100)] {
                let late = percentile(&lateness, percent);
                report.add(Figure::new(format!("{case}_late_{figure}_us"), late, "us"));
            }
        }
    }
    report
}

fn play(server: Server) -> Vec<Thoughts> {
    let Server {
        shares,
        console: _serving,
    } = server;
    let threads = NonZeroUsize::new(shares.len()).expect("there is a thread");
    let pool = Pool::start(threads).expect("threads can start");
    let (done, results) = mpsc::channel();
    for share in shares {
        match share {
            Share::Loops(loops) => {
                (loops.into_iter()).for_each(|game| pool.add(timed(game, done.clone())));
            }
            Share::Heaps(heaps) => {
                let done = done.clone();
                thread::spawn(move || done.send(sleep_and_pulse(heaps)));
            }
        }
    }
    drop(done);
    results.iter().collect()
}

/// Has a loop note its lateness, and hand it in after its last pulse.
fn timed(mut game: PulseLoop<World>, done: Sender<Thoughts>) -> PulseLoop<World> {
    let context = game.parts().1;
    let begin = Task::once("begin").priority(Priority::INITIAL);
    let began = context.add_task(begin, |world, context| {
        // This runs a little after the beat was set, which must not make events look earlier.
        let into_pulse = RATE.period() - context.time_left();
        world.thoughts.origin = Some(Instant::now() - into_pulse);
    });
    let end = Task::once("end").after(Cadence::pulses(PULSES - 1));
    let ended = context.add_task(end, move |world, context| {
        _ = done.send(mem::take(&mut world.thoughts));
        context.control().stop();
    });
    began.and(ended).expect("the tasks are valid");
    game
}

/// It sleeps until each tick's own time, so its errors do not add up.
fn sleep_and_pulse(mut heaps: Heaps) -> Thoughts {
    let origin = *heaps.thoughts.origin.insert(Instant::now());
    for tick in 0..PULSES {
        thread::sleep(RATE.duration(Ticks(tick)).saturating_sub(origin.elapsed()));
        heaps.pulse();
    }
    heaps.thoughts
}
