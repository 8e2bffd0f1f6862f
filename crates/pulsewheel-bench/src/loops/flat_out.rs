//! How many pulses of dungeons each design runs in a second, with no waiting.
//!
//! A console that falls behind leaves pulses out, so its figure is what publishing costs the game's
//! threads, and not what the console can take in.

use std::thread;

use super::hosts::{Design, Server};
use super::workload::RATE;
use crate::harness::Bound::AtLeast;
use crate::harness::{Contender, Figure, Race, Report, Tally};
use crate::queues::OURS;

/// The profilers' timelines are full after two rounds, so the median round is a warm one.
const PULSES: u64 = 120;

pub(super) fn run(dungeons: u64) -> Report {
    let mut report: Report = [1, 2].map(|it| race(dungeons, it)).into_iter().collect();
    let cost = |threads| report.value(&format!("loops_{threads}t_{OURS}_ns"));
    let (one, two) = (cost(1), cost(2));
    report.add(Figure::new("loops_2t_speedup", one / two, "x").aim(AtLeast(1.5)));
    let share = one * (dungeons * u64::from(RATE.per_second())) as f64 / 1e7;
    report.add(Figure::new("loops_share_of_a_core", share, "%"));
    report
}

fn race(dungeons: u64, threads: usize) -> Report {
    let contenders = Design::ALL.map(|design| {
        let mut server = Server::with_dungeons(design, dungeons, threads);
        let contender = Contender::new(design.name(), move || {
            let mut tally = Tally::of(dungeons * PULSES);
            tally.note(play(&mut server), 0);
            tally
        });
        match design {
            Design::Console => contender.for_reference(),
            _ => contender,
        }
    });
    let name = format!("loops_{threads}t");
    let mut report = Race(contenders.into()).run(&name, |lead| lead);
    for case in Design::ALL.map(|design| format!("{name}_{}", design.name())) {
        let rate = 1e9 / report.value(&format!("{case}_ns"));
        report.add(Figure::new(format!("{case}_pulses"), rate, "/s"));
    }
    report
}

fn play(server: &mut Server) -> u64 {
    thread::scope(|scope| {
        let shares = server.shares.iter_mut();
        let threads = Vec::from_iter(shares.map(|share| scope.spawn(|| share.play(PULSES))));
        let checksums = threads.into_iter().map(|it| it.join().expect("it plays"));
        checksums.fold(0, u64::wrapping_add)
    })
}
