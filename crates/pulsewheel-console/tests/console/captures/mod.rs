//! When captures are taken, and what they hold.

mod folder;
mod hangs;
mod overflows;
mod process;

use std::fs;
use std::path::{Path, PathBuf};

use pulsewheel::jobs::{Job, JobEvent, JobRun, Outcome};
use pulsewheel::pulse::{PulseConfig, PulseLoop, Task};
use pulsewheel::{Event, Every, Scheduler, Ticks, Timer};
use pulsewheel_console::Capture;
use tempfile::{TempDir, tempdir};

use crate::*;

fn capturing() -> (TempDir, ConsoleConfig) {
    let folder = tempdir().unwrap();
    let config = any_port().captures(folder.path());
    (folder, config)
}

fn watched_dungeon() -> (TempDir, Dungeon, Client) {
    let ((folder, config), mut dungeon) = (capturing(), Dungeon::new());
    let client = dungeon.watch(config);
    (folder, dungeon, client)
}

/// The files whose names hold `part`, the oldest first.
fn files(folder: impl AsRef<Path>, part: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let wanted = entries.filter(|entry| entry.file_name().to_string_lossy().contains(part));
    let mut files = Vec::from_iter(wanted.map(|entry| entry.path()));
    files.sort();
    files
}

/// Waits for such a file, and checks that it opens.
fn captured(folder: impl AsRef<Path>, part: &str) -> Value {
    let file = eventually(|| files(&folder, part).pop());
    Capture::open(&file).unwrap();
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

#[test]
fn a_request_is_answered_once_the_file_is_there() {
    let (folder, mut dungeon, client) = watched_dungeon();
    dungeon.run(30, "think", 2);

    let (status, answer) = client.post("/api/capture", "");
    assert_eq!(status, 200, "{answer}");
    let answer: Value = serde_json::from_str(&answer).unwrap();
    let file = folder.path().join(answer["file"].as_str().unwrap());
    assert_eq!(answer["path"], json!(file));
    assert_eq!(
        Capture::open(file).unwrap().workload().unwrap(),
        client.text("/api/workload")
    );
    let moment = &captured(&folder, "request")["moment"];
    assert_eq!(
        (&moment["reason"], &moment["pulse"]),
        (&json!("request"), &json!(29))
    );
}

#[test]
fn requests_are_limited() {
    let (folder, _dungeon, client) = watched_dungeon();
    let granted = (0..1_000)
        .take_while(|_| client.post("/api/capture", "").0 == 200)
        .count();
    assert!((5..1_000).contains(&granted), "{granted}");
    assert_eq!(files(&folder, "").len(), granted.min(8));
}

#[test]
fn it_holds_no_event_key_panic_message_or_token() {
    #[derive(Clone, Debug)]
    enum Happening {
        Whisper(#[expect(dead_code)] &'static str),
        Job(JobRun),
    }
    impl Event for Happening {
        fn kind(&self) -> &str {
            "whisper"
        }
    }
    impl From<JobRun> for Happening {
        fn from(run: JobRun) -> Happening {
            Happening::Job(run)
        }
    }
    impl JobEvent for Happening {
        fn as_job(&self) -> Option<&JobRun> {
            match self {
                Happening::Job(run) => Some(run),
                Happening::Whisper(_) => None,
            }
        }
    }

    let world = |it: Scheduler<Happening>| it;
    let mut game = PulseLoop::new(PulseConfig::default(), world, |_, _, _| {}).unwrap();
    let (world, context) = game.parts();
    let timer = Timer::after(Ticks(0))
        .owner(world.add_owner(918_273_645_546))
        .key(192_837_465_564);
    world
        .repeat(
            timer,
            Every::rate(Ticks(1)),
            Happening::Whisper("my secret"),
        )
        .unwrap();
    let job = Job::new("mail", Every::rate(Ticks(1_000_000))).first(Ticks(0));
    let fail = |_: &mut _| -> Outcome { panic!("cannot deliver \"her secret\"") };
    context.jobs_mut().register(world, job, fail).unwrap();
    let (folder, config) = capturing();
    let console = Console::start(config).unwrap();
    let client = Client::of(&console);
    console.attach(context);
    (0..3).for_each(|_| game.pulse());
    assert!(client.text("/page/tables").contains("her secret"));

    client.post("/api/capture", "");
    let text = captured(&folder, "request").to_string();
    assert!(text.contains("whisper") && text.contains("mail") && text.contains("panicked"));
    for private in ["secret", "918273645546", "192837465564", &client.token] {
        assert!(!text.contains(private), "{private}");
    }
}

#[test]
fn one_that_would_be_too_large_keeps_the_pulses_nearest_the_moment() {
    let (folder, config) = capturing();
    let mut dungeon = Dungeon::new();
    for number in 0..200 {
        let task = Task::each_pulse(&format!("{number:0128}"));
        dungeon.context().add_task(task, |_, _| {}).unwrap();
    }
    let _client = dungeon.watch(config);
    dungeon.run(200, "think", 1);
    dungeon.run(1, "quake", 300);
    dungeon.run(50, "think", 1);
    drop(dungeon);

    let capture = captured(&folder, "overflow");
    let pulses = capture["pulses"].as_array().unwrap();
    let numbers = [pulses.first(), pulses.last()]
        .map(|it| it.unwrap()["summary"]["number"].as_u64().unwrap());
    assert!(
        (2..200).contains(&numbers[0]) && (202..250).contains(&numbers[1]),
        "{numbers:?}"
    );
}
