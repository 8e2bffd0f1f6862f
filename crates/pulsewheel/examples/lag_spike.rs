//! Records a game that has a lag spike, finds the spike in a replay, and tries a fix on the same tape.
//!
//! `record FILE`, `replay FILE` and `fixed FILE` each do one of these. With no file, it does all
//! three, each in a process of its own.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs::File;
use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{env, thread};

use pulsewheel::prelude::*;
use pulsewheel::tape::{self, Recorder, Replay};
use serde::{Deserialize, Serialize};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

#[derive(Clone, Event, Serialize, Deserialize)]
enum Action {
    Wander,
    /// The network's thread sends these.
    Loot {
        coins: u64,
    },
}

struct World {
    scheduler: Scheduler<Action>,
    dice: fastrand::Rng,
    hoard: Vec<u64>,
    steps: u64,
    last_login: Option<SystemTime>,
    is_fixed: bool,
}

impl Host for World {
    type Event = Action;

    fn scheduler(&mut self) -> &mut Scheduler<Action> {
        &mut self.scheduler
    }
}

impl World {
    /// Keeps one coin of each mint. Looking through the whole hoard for each is the spike.
    fn loot(&mut self, coins: u64) {
        let mut known = BTreeSet::from_iter(self.hoard.iter().copied().filter(|_| self.is_fixed));
        for _ in 0..coins {
            let mint = self.dice.u64(..1_000_000);
            let is_new = match self.is_fixed {
                true => known.insert(mint),
                false => self.hoard.iter().all(|&kept| kept != mint),
            };
            self.hoard.extend(is_new.then_some(mint));
        }
    }

    fn summary(&self) -> (usize, u64, u64) {
        (self.hoard.len(), self.hoard.iter().sum(), self.steps)
    }
}

/// The game and its replay share this.
fn set_up(config: PulseConfig, seed: u64, is_fixed: bool) -> Result<PulseLoop<World>> {
    let world = |scheduler| World {
        scheduler,
        dice: fastrand::Rng::with_seed(seed),
        hoard: Vec::new(),
        steps: 0,
        last_login: None,
        is_fixed,
    };
    let config = config.rate(Rate::new(20)?);
    let mut server = PulseLoop::new(config, world, |world, fired, _| match fired.event {
        Action::Wander => world.steps += world.dice.u64(..4),
        Action::Loot { coins } => world.loot(coins),
    })?;
    let (world, context) = server.parts();
    for _ in 0..2_000 {
        let every = Every::rate(Ticks(10)).spread();
        world.scheduler.repeat(Ticks(0), every, Action::Wander)?;
    }
    context.add_task(Task::each_pulse("logins"), |world, _| {
        world.last_login = Some(tape::input("time of day", SystemTime::now));
        tape::check("world", || world.summary());
    })?;
    Ok(server)
}

fn record(path: &str) -> Result {
    let seed = fastrand::u64(..);
    let mut server = set_up(PulseConfig::default(), seed, false)?;
    let (_, context) = server.parts();
    let file = File::create(path)?;
    context.start_recording(move |_, _| Ok(Recorder::new(file).starting_from(&seed)));

    let (sender, control) = (context.mailbox().sender(), context.control());
    thread::spawn(move || {
        let dragon = fastrand::usize(10..30);
        for kill in 0..40 {
            thread::sleep(Duration::from_millis(fastrand::u64(..60)));
            let coins = if kill == dragon { 20_000 } else { 5 };
            _ = sender.schedule(Ticks(0), Action::Loot { coins });
        }
        control.stop();
    });
    server.run();
    println!("recorded: the world is {:?}", server.world().summary());
    Ok(())
}

fn replay(path: &str, is_fixed: bool) -> Result {
    let mut replay = Replay::new(File::open(path)?)?;
    let config = replay.configure(PulseConfig::default());
    let mut server = set_up(config, replay.starting_state()?, is_fixed)?;
    let mut pulses = Vec::new();
    while let Some(played) = replay.pulse(&mut server)? {
        pulses.push(played);
    }
    let title = if is_fixed { "with the fix" } else { "replayed" };
    println!("{title}: the world is {:?}", server.world().summary());
    if let Some(spike) = pulses.iter().max_by_key(|it| it.recorded) {
        let (tick, then, now) = (spike.tick, spike.recorded, spike.replayed);
        println!("  tick {tick} took {then:.1?} on the tape, and {now:.1?} here");
    }
    Ok(())
}

fn main() -> Result {
    let arguments = Vec::from_iter(env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["record", path] => record(path),
        ["replay", path] => replay(path, false),
        ["fixed", path] => replay(path, true),
        _ => {
            let tape = tempfile::NamedTempFile::new()?;
            for part in ["record", "replay", "fixed"] {
                let mut process = Command::new(env::current_exe()?);
                if !process.arg(part).arg(tape.path()).status()?.success() {
                    return Err(format!("`{part}` failed").into());
                }
            }
            Ok(())
        }
    }
}
