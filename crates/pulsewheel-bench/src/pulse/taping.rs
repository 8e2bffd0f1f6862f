//! What recording a tape adds to a busy pulse, on the game thread.
//!
//! One loop records to a file in every other stretch of pulses, so that both sides have the same
//! memory and the same noise.

use std::fs::File;
use std::hint::black_box;

use pulsewheel::maintenance::Marker;
use pulsewheel::prelude::*;
use pulsewheel::pulse::Idle;
use pulsewheel::tape::{self, Recorder};

use crate::harness::Bound::AtMost;
use crate::harness::{Figure, Report, Scale, median, nanos};

const EVENTS: u64 = 10_000;
const INTERVAL: u64 = 10;
const PLAYERS: u64 = 100;
const CHUNKS: usize = 200;
const STRETCHES: usize = 150;

struct World {
    scheduler: Scheduler<u64>,
    mobs: Vec<u64>,
    chunks: Vec<Marker>,
    /// How many dependent multiplications a piece of work is.
    effort: u32,
}

impl Host for World {
    type Event = u64;

    fn scheduler(&mut self) -> &mut Scheduler<u64> {
        &mut self.scheduler
    }
}

impl World {
    fn work(&mut self, mob: u64) {
        let place = mob as usize % self.mobs.len();
        let think = |state: u64, _| black_box(state.rotate_left(7).wrapping_mul(0x2545_f491));
        self.mobs[place] = (0..self.effort).fold(self.mobs[place] + 1, think);
    }
}

pub(super) fn run(scale: Scale) -> Report {
    let mut report = Report::default();
    for (case, effort) in [("busy", 400), ("bare", 0)] {
        let mut game = game(scale, effort);
        let file = tempfile::NamedTempFile::new().expect("there is a temporary folder");
        let (mut plain, mut ratios) = (Vec::new(), Vec::new());
        for _ in 0..STRETCHES {
            let without = stretch(&mut game, scale);
            let tape = File::create(file.path()).expect("it exists");
            game.parts()
                .1
                .start_recording(|_, _| Ok(Recorder::new(tape)));
            ratios.push(stretch(&mut game, scale) / without);
            assert!(game.context().is_recording());
            game.parts().1.stop_recording();
            plain.push(without);
        }
        let bytes = file.as_file().metadata().expect("it exists").len() / (INTERVAL + 1);
        let name = |figure| format!("tape_{case}_{figure}");
        let cost = Figure::new(name("cost"), 100.0 * (median(ratios) - 1.0), "%");
        report.add(Figure::new(name("pulse"), median(plain) / 1e3, "µs"));
        report.add(match effort {
            0 => cost,
            _ => cost.required(AtMost(2.0)),
        });
        report.add(Figure::new(name("size"), bytes as f64, "B/pulse"));
    }
    report
}

/// The median nanoseconds of a pulse, after one that starts or ends a tape.
fn stretch(game: &mut PulseLoop<World>, scale: Scale) -> f64 {
    let sender = game.context().mailbox().sender();
    let pulse = |_| {
        for player in 0..scale.of(PLAYERS) {
            (sender.schedule(Ticks(0), player)).expect("there is room");
        }
        nanos(|| game.pulse()).1
    };
    median(Vec::from_iter((0..=INTERVAL).map(pulse)).split_off(1))
}

/// Each pulse has 10,000 events, 100 requests from outside, 100 lines of input, 200 pieces of
/// maintenance, 20 tasks and 200 rows of idle work.
fn game(scale: Scale, effort: u32) -> PulseLoop<World> {
    let mobs = scale.of(EVENTS) * INTERVAL;
    let world = |scheduler| World {
        scheduler,
        mobs: vec![0; mobs as usize],
        chunks: Vec::new(),
        effort,
    };
    let mut game = PulseLoop::new(PulseConfig::default(), world, |world, fired, _| {
        world.work(fired.event)
    })
    .expect("the defaults are in range");
    let (world, context) = game.parts();
    for mob in 0..mobs {
        let timer = Timer::after(Ticks(0)).owner(world.scheduler.add_owner(mob));
        let every = Every::rate(Ticks(INTERVAL)).spread();
        (world.scheduler.repeat(timer, every, mob)).expect("there is room");
    }
    let maintenance = context.maintenance_mut();
    for chunk in 0..CHUNKS as u64 {
        let task = maintenance.add(move |world: &mut World, _| world.work(chunk));
        (world.chunks).push(maintenance.marker(task).expect("it was just added"));
    }
    let commands = move |world: &mut World, _: &mut Context<World>| {
        for player in 0..scale.of(PLAYERS) {
            let line = tape::input("line", || String::from("cast fireball at the orc"));
            world.work(player + line.len() as u64);
        }
        world.chunks.iter().for_each(Marker::mark);
    };
    let mut added = vec![context.add_task(Task::each_pulse("commands"), commands)];
    added.extend((1..20).map(|number| {
        let arm = move |world: &mut World, _: &mut Context<World>| {
            _ = world.scheduler.schedule(Ticks(1), number);
        };
        context.add_task(Task::each_pulse(&format!("task {number}")), arm)
    }));
    assert!(added.iter().all(Result::is_ok));
    context.add_idle(Idle::saving(), |world, context| {
        ((0..200).take_while(|_| context.has_time())).for_each(|row| world.work(row));
    });
    game
}
