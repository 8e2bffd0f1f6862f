//! Recording a loop and replaying it. The world is a log, so equal worlds did equal things in order.

#[path = "../profiler/capture.rs"]
mod capture;
mod damage;
mod diverging;
mod inputs;
mod mailbox;
mod model;
mod processes;
mod recording;
mod snapshots;

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pulsewheel::prelude::*;
use pulsewheel::tape::{Ending, Error, Recorder, Replay};
use pulsewheel::{Config, ManualClock};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Event, Serialize, Deserialize)]
enum Action {
    Hit(u64),
    Heal(u64),
    #[event(job)]
    Job(JobRun),
    #[event(forward)]
    Routine(Routine<World>),
}

struct World {
    scheduler: Scheduler<Action>,
    clock: ManualClock,
    log: Vec<String>,
}

impl Host for World {
    type Event = Action;

    fn scheduler(&mut self) -> &mut Scheduler<Action> {
        &mut self.scheduler
    }
}

impl World {
    /// Logs `what@tick`.
    fn note(&mut self, what: impl std::fmt::Display) {
        self.log.push(format!("{what}@{}", self.scheduler.now()));
    }
}

type Server = PulseLoop<World>;

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn server_with(config: PulseConfig) -> Server {
    let clock = ManualClock::new();
    let world = |scheduler| World {
        scheduler,
        clock: clock.clone(),
        log: Vec::new(),
    };
    let handle = |world: &mut World, fired: Fired<Action>, _: &mut Context<World>| {
        match &fired.event {
            Action::Routine(routine) => routine.resume(world, &fired),
            action => world.note(format!("{action:?}")),
        };
    };
    PulseLoop::with_clock(config, clock.clone(), world, handle).unwrap()
}

/// A file in memory, which can be read while it is being written.
#[derive(Clone, Default)]
struct Tape(Arc<Mutex<Vec<u8>>>);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Tape {
    fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }

    fn replay(&self) -> Replay<Action> {
        open(self.bytes()).unwrap()
    }

    /// Sets a loop up for it, and plays it as far as it goes.
    fn play(&self, set_up: impl FnOnce(&mut Server)) -> (Result<(), Error>, Server) {
        let mut replay = self.replay();
        let mut server = server_with(replay.configure(PulseConfig::default()));
        set_up(&mut server);
        (replay.run(&mut server), server)
    }

    /// The log of a replay that must reach the end.
    fn log(&self, set_up: impl FnOnce(&mut Server)) -> Vec<String> {
        let (outcome, server) = self.play(set_up);
        outcome.unwrap();
        server.into_world().log
    }

    /// The message of a replay that must diverge.
    fn divergence(&self, set_up: impl FnOnce(&mut Server)) -> String {
        self.play(set_up).0.unwrap_err().to_string()
    }
}

fn open(bytes: Vec<u8>) -> Result<Replay<Action>, Error> {
    Replay::new(Cursor::new(bytes))
}

fn start<H: Host + 'static>(server: &mut PulseLoop<H>, recorder: Recorder<H::Event>) {
    server.parts().1.start_recording(|_, _| Ok(recorder));
}

/// Sets a loop up, and records what `drive` does with it. Returns its log too.
fn record(
    set_up: impl FnOnce(&mut Server),
    drive: impl FnOnce(&mut Server),
) -> (Tape, Vec<String>) {
    let (mut server, tape) = (server_with(PulseConfig::default()), Tape::default());
    set_up(&mut server);
    start(&mut server, Recorder::new(tape.clone()));
    drive(&mut server);
    (tape, server.into_world().log)
}

fn pulses(count: usize) -> impl Fn(&mut Server) {
    move |server| (0..count).for_each(|_| server.pulse())
}

fn each_pulse(
    server: &mut Server,
    name: &str,
    call: impl FnMut(&mut World, &mut Context<World>) + Send + 'static,
) {
    (server.parts().1.add_task(Task::each_pulse(name), call)).unwrap();
}

/// A failed recording is not waited for, so its last words may take a moment.
fn reason_for_ending(tape: &Tape, set_up: impl Fn(&mut Server)) -> (String, Vec<String>) {
    for _ in 0..6_000 {
        if let Ok(mut replay) = open(tape.bytes()) {
            let mut server = server_with(replay.configure(PulseConfig::default()));
            set_up(&mut server);
            replay.run(&mut server).unwrap();
            if let Some(Ending::Failed(reason)) = replay.ending() {
                return (reason.into(), server.into_world().log);
            }
        }
        std::thread::sleep(ms(10));
    }
    panic!("the tape never got its end");
}
