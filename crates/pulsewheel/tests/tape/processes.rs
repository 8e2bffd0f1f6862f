//! A real loop in another process, with real time, a thread and a file, which is killed.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, thread};

use pulsewheel::pulse::{Idle, Priority};
use pulsewheel::tape;

use super::*;

const TAPE_TO_RECORD: &str = "PULSEWHEEL_TEST_TAPE";

fn set_up(config: PulseConfig) -> Server {
    let world = |scheduler| World {
        scheduler,
        clock: ManualClock::new(),
        log: Vec::new(),
    };
    let handle = |world: &mut World, fired: Fired<Action>, _: &mut Context<World>| {
        let until = Instant::now() + Duration::from_micros(20);
        while Instant::now() < until {}
        world.note(format!("{:?} {}", fired.event, fired.late));
    };
    let budget = Config::default().time_budget(ms(1)).catch_up_time(ms(0));
    let config = config.rate(Rate::new(200).unwrap()).scheduler(budget);
    let mut server = PulseLoop::new(config, world, handle).unwrap();
    let (world, context) = server.parts();
    for it in 0..100 {
        (world
            .scheduler
            .repeat(Ticks(0), Every::rate(Ticks(1)), Action::Heal(it)))
        .unwrap();
    }
    context.add_idle(Idle::new("saving").margin(ms(3)), |world, context| {
        let rows = (0..).take_while(|_| context.has_time()).count();
        world.note(rows);
    });
    server
}

fn digest(world: &World) -> String {
    let mut hasher = DefaultHasher::new();
    world.log.hash(&mut hasher);
    format!("world {} {}", world.scheduler.now(), hasher.finish())
}

/// It tells its world before each pulse's output, until it is killed.
fn record_for_ever(file: File) {
    let mut server = set_up(PulseConfig::default());
    let (_, context) = server.parts();
    let sender = context.mailbox().sender();
    thread::spawn(move || {
        for it in 0.. {
            _ = sender.schedule(Ticks(0), Action::Hit(it));
            thread::sleep(ms(1));
        }
    });
    let tell = |world: &mut World, _: &mut Context<World>| {
        tape::input("output", || println!("{}", digest(world)));
    };
    let output = Task::each_pulse("output").priority(Priority::IO_WRITE);
    context.add_task(output, tell).unwrap();
    context.start_recording(|_, _| Ok(Recorder::new(file)));
    server.run();
}

#[test]
fn the_tape_of_a_killed_process_replays_to_the_world_that_it_had() {
    if let Some(path) = env::var_os(TAPE_TO_RECORD) {
        return record_for_ever(File::create(path).unwrap());
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut game = Command::new(env::current_exe().unwrap())
        .args(["--nocapture", "--exact", thread::current().name().unwrap()])
        .env(TAPE_TO_RECORD, file.path())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut told = Vec::new();
    for line in BufReader::new(game.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap)
    {
        told.extend(line.find("world ").map(|start| line[start..].to_owned()));
        if told.len() >= 60 && file.as_file().metadata().unwrap().len() > 12_000 {
            game.kill().unwrap();
        }
    }
    assert!(!game.wait().unwrap().success());

    let mut replay = Replay::new(file.reopen().unwrap()).unwrap();
    let mut server = set_up(replay.configure(PulseConfig::default()));
    let worlds = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&worlds);
    let output = Task::each_pulse("output").priority(Priority::IO_WRITE);
    let tell = move |world: &mut World, _: &mut Context<World>| {
        tape::input("output", || -> () { panic!("a replay has no output") });
        seen.lock().unwrap().push(digest(world));
    };
    server.parts().1.add_task(output, tell).unwrap();
    replay.run(&mut server).unwrap();
    assert_eq!(replay.ending(), Some(&Ending::Truncated));
    let worlds = worlds.lock().unwrap();
    assert!(!worlds.is_empty() && told.starts_with(&worlds));
    assert!(server.world().scheduler.health().debt.count > 0);
}
