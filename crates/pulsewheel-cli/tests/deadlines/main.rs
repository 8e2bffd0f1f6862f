//! Runs `pulsewheel deadlines` on real stores.

// These tests send signals.
#![cfg(unix)]

mod changing;
#[path = "../../../pulsewheel-durable/tests/postgres/cluster/mod.rs"]
#[allow(dead_code, reason = "the library's tests use the rest")]
mod cluster;
mod crashes;
mod listing;
mod outputs;
mod passwords;
mod postgres;
mod repeating;
mod tables;
mod taking;

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use pulsewheel_durable::jiff::Timestamp;
use pulsewheel_durable::{Deadline, IfExists, Queue, Store};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

fn deadlines(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pulsewheel"));
    command
        .env_remove("PULSEWHEEL_STORE")
        .env_remove("PGPASSWORD")
        .arg("deadlines")
        .args(args);
    command
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", text(output.stderr));
    text(output.stdout)
}

fn key_of(line: &str) -> String {
    let object: Value = serde_json::from_str(line).unwrap();
    object["key"].as_str().unwrap().to_owned()
}

/// A queue that no other test uses.
struct Fixture {
    address: String,
    queue_name: String,
    folder: TempDir,
}

impl Fixture {
    fn sqlite() -> Fixture {
        let folder = tempfile::tempdir().unwrap();
        Fixture {
            address: format!("sqlite:{}", folder.path().join("game.db").display()),
            queue_name: "default".into(),
            folder,
        }
    }

    fn open(&self) -> (Queue, Store) {
        (
            Queue::named(&self.queue_name).unwrap(),
            Store::open(&self.address).unwrap(),
        )
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = deadlines(&["--store", &self.address, "--queue", &self.queue_name]);
        command.args(args);
        command
    }

    fn run(&self, args: &[&str]) -> String {
        succeeded(self.command(args).output().unwrap())
    }

    fn refusal(&self, args: &[&str]) -> String {
        let output = self.command(args).output().unwrap();
        assert!(
            !output.status.success() && output.stdout.is_empty(),
            "{args:?}"
        );
        text(output.stderr)
    }

    fn list(&self) -> Vec<Value> {
        serde_json::from_str(&self.run(&["list", "--json"])).unwrap()
    }

    fn put_due(&self, count: usize, payload: &[u8]) -> Vec<String> {
        let keys = Vec::from_iter((0..count).map(|number| format!("due:{number:05}")));
        let due = |key| Deadline::at(key, Timestamp::UNIX_EPOCH).payload(payload);
        let (queue, mut store) = self.open();
        queue
            .put_all(
                &mut store,
                &Vec::from_iter(keys.iter().map(due)),
                IfExists::Replace,
            )
            .unwrap();
        keys
    }

    /// Fails the one deadline that is due, for the last time.
    fn bury(&self, reason: &str) {
        let (queue, mut store) = self.open();
        let queue = queue.max_attempts(1).unwrap();
        let claimed = queue.claim(&mut store, 1).unwrap();
        queue.fail(&mut store, &claimed[0], reason).unwrap();
    }

    fn follow(&self) -> Follower {
        let mut command = self.command(&["take", "--follow"]);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Follower {
            lines: lines(child.stdout.take().unwrap()),
            messages: lines(child.stderr.take().unwrap()),
            process: Process(child),
        }
    }
}

fn lines(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        BufReader::new(pipe)
            .lines()
            .try_for_each(|line| sender.send(line.unwrap()))
    });
    receiver
}

/// A child that does not outlive its test.
struct Process(Child);

impl Process {
    fn ends_cleanly_on(&mut self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
        assert_eq!(self.0.wait().unwrap().code(), Some(0));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Follower {
    process: Process,
    lines: Receiver<String>,
    messages: Receiver<String>,
}

impl Follower {
    fn next_key(&self) -> String {
        key_of(&self.lines.recv_timeout(PATIENCE).unwrap())
    }

    fn says(&self, words: &str) {
        let message = self.messages.recv_timeout(PATIENCE).unwrap();
        assert!(message.contains(words), "{message}");
    }
}
