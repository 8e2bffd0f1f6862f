//! How long passes take while routines have far more to do than fits in one.

use std::collections::VecDeque;
use std::time::Duration;

use pulsewheel::Ticks;
use pulsewheel::routine::{Cx, Signal};

use super::Zone;
use crate::harness::Bound::AtMost;
use crate::harness::{Figure, ROUNDS, Report, Scale, dice, median, nanos};

const RATE: u32 = 100;
/// What is recommended for that rate: half a tick, and a tenth more while in debt.
const BUDGET: Duration = Duration::from_millis(5);
const CATCH_UP: Duration = Duration::from_millis(1);
const SIDE: usize = 96;

pub(super) fn run(scale: Scale) -> Report {
    let mut report = Report::default();
    let paths = [(); ROUNDS].map(|()| find_paths(scale.of(5_000)));
    let passes = median(paths.iter().map(|passes| passes.len() as f64).collect());
    report.add(Figure::new("routine_paths_passes", passes, "passes"));
    let worst = Figure::new("routine_paths_worst_pass", worst_over(BUDGET, &paths), "x");
    report.add(worst.required(AtMost(1.1)));

    let (emits, passes): (Vec<f64>, Vec<_>) =
        (0..ROUNDS).map(|_| dawn(scale.of(1_000_000))).unzip();
    report.add(Figure::new("routine_crowd_emit_ns", median(emits), "ns"));
    let worst = worst_over(BUDGET + CATCH_UP, &passes);
    report.add(Figure::new("routine_crowd_worst_pass", worst, "x").required(AtMost(1.1)));
    report
}

/// The median, over rounds, of each round's longest pass.
fn worst_over(budget: Duration, rounds: &[Vec<f64>]) -> f64 {
    let worst = |passes: &Vec<f64>| passes.iter().copied().fold(0.0, f64::max);
    median(rounds.iter().map(worst).collect()) / budget.as_nanos() as f64
}

/// The nanoseconds of each whole tick, until the zone has `done` this many things.
fn time_ticks(zone: &mut Zone, done: u64) -> Vec<f64> {
    let mut ticks = Vec::new();
    while zone.tally.operations < done {
        ticks.push(nanos(|| zone.tick()).1);
    }
    ticks
}

fn find_paths(paths: u64) -> Vec<f64> {
    let mut zone = Zone::new(RATE);
    let job = async move |cx: Cx<Zone>| {
        let walls = Vec::from_iter((0..SIDE * SIDE).map(|cell| dice(cell as u64, 0).u8(..4) == 0));
        for path in 0..paths {
            let [from, to] = [1, 2].map(|end| dice(path, end).usize(..walls.len()));
            let steps = distance(&walls, from, to);
            cx.with(|zone| zone.tally.count(path, steps.unwrap_or(0).into()));
            cx.checkpoint().await;
        }
    };
    zone.scheduler
        .spawn(Ticks(0), "paths", job)
        .expect("there is room");
    time_ticks(&mut zone, paths)
}

/// A breadth-first search of a grid whose edges wrap.
fn distance(walls: &[bool], from: usize, to: usize) -> Option<u32> {
    let (mut closed, mut open) = (walls.to_vec(), VecDeque::from([(from, 0)]));
    while let Some((cell, steps)) = open.pop_front() {
        if cell == to {
            return Some(steps);
        }
        for stride in [1, SIDE, SIDE * SIDE - 1, SIDE * SIDE - SIDE] {
            let next = (cell + stride) % (SIDE * SIDE);
            if !std::mem::replace(&mut closed[next], true) {
                open.push_back((next, steps + 1));
            }
        }
    }
    None
}

/// Wakes them all with one signal. Returns the nanoseconds of the `emit`, and of each tick after it.
fn dawn(waiters: u64) -> (f64, Vec<f64>) {
    let (mut zone, dawn) = (Zone::new(RATE), Signal::new());
    for mob in 0..waiters {
        let wait = dawn.wait();
        let body = async move |cx: Cx<Zone>| {
            let day = wait.await;
            cx.with(|zone| zone.tally.count(mob, day));
            cx.sleep(Ticks(1_000)).await;
        };
        zone.scheduler
            .spawn(Ticks(0), "rise", body)
            .expect("there is room");
    }
    while zone.tick().deferred > 0 {}
    let (_, emit) = nanos(|| dawn.emit(1));
    (emit, time_ticks(&mut zone, waiters))
}
