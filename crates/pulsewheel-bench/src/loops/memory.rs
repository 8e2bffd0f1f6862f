//! The memory of a dungeon, when it has just been filled and once its buffers have grown.
//!
//! A console's thread holds part of each loop's memory, and our allocator sees one thread. So these
//! are the resident bytes of a new process, less what it had before its first dungeon.

use std::process::Command;

use clap::ValueEnum;
use pulsewheel_console::Console;

use super::hosts::{Design, Server, empty_loop};
use crate::harness::Bound::AtMost;
use crate::harness::{Figure, Report, bytes_kept};

/// Past the windows of the profiler and of analytics.
const WARM_AFTER: u64 = 400;
/// Few enough that a console drops none of them.
const PULSES_AT_ONCE: u64 = 10;

pub(super) fn run(dungeons: u64) -> Report {
    let mut report = Report::default();
    let fresh = bytes_kept(|| Box::new(empty_loop()));
    report.add(Figure::new("empty_loop_fresh_bytes", fresh as f64, "B").required(AtMost(150e3)));
    let warm = bytes_kept(|| {
        let mut game = Box::new(empty_loop());
        (0..WARM_AFTER).for_each(|_| game.pulse());
        game
    });
    report.add(Figure::new("empty_loop_warm_bytes", warm as f64, "B").aim(AtMost(150e3)));
    for design in Design::ALL {
        for (age, bytes) in ["fresh", "warm"].into_iter().zip(weigh(design, dungeons)) {
            let name = format!("dungeon_{}_{age}_bytes", design.name());
            report.add(Figure::new(name, bytes / dungeons as f64, "B"));
        }
    }
    report
}

fn weigh(design: Design, dungeons: u64) -> [f64; 2] {
    let design = design.to_possible_value().expect("none is skipped");
    let mut child = Command::new(std::env::current_exe().expect("this program has a path"));
    child.args(["weigh-dungeons", design.get_name(), &dungeons.to_string()]);
    let output = child.output().expect("this program can run itself");
    serde_json::from_slice(&output.stdout).expect("the dungeons were weighed")
}

/// The child's part: what all the dungeons add, fresh and warm.
pub(crate) fn weigh_once(design: Design, dungeons: u64) -> [usize; 2] {
    let resident = || {
        let stats = memory_stats::memory_stats();
        stats.expect("the system reports memory").physical_mem
    };
    let mut server = Server::new(design);
    let before = resident();
    server.fill(design, dungeons, 1);
    let fresh = resident();
    for _ in 0..WARM_AFTER / PULSES_AT_ONCE {
        server.shares[0].play(PULSES_AT_ONCE);
        server.console.iter().for_each(wait_for);
    }
    [fresh, resident()].map(|after| after.saturating_sub(before))
}

/// To answer, the console takes in all that the loops have sent.
fn wait_for(console: &Console) {
    let agent = ureq::Agent::config_builder().proxy(None).build();
    let overview = format!("http://{}/api/loops?most=1", console.address());
    (agent.new_agent().get(overview).call()).expect("the console answers");
}
