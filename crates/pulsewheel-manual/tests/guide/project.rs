//! The reader's folder, outside this workspace, and the commands that are run in it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use tempfile::TempDir;

const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Kept between runs, so that the dependencies are built once.
const TARGET: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/guide");

/// Only so that a program which hangs fails the test.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Project {
    folder: PathBuf,
    _home: TempDir,
}

impl Project {
    pub(crate) fn new() -> Project {
        let home = TempDir::new().unwrap();
        Project {
            folder: home.path().into(),
            _home: home,
        }
    }

    /// `--git URL` becomes this checkout, so that changes need not be committed to be tested.
    pub(crate) fn command(&mut self, line: &str) {
        let words = Vec::from_iter(line.split(' '));
        match words[..] {
            ["cd", folder] => self.folder.push(folder),
            ["cargo", "add", name, ref options @ .., "--git", "URL"] => {
                let path = format!("{WORKSPACE}/crates/{name}");
                self.cargo(&[&["add", name, "--path", &path], options].concat());
            }
            ["cargo", ref arguments @ ..] => drop(self.cargo(arguments)),
            _ => panic!("`{line}` would go untested"),
        }
    }

    pub(crate) fn write_main(&self, text: &str) {
        fs::write(self.folder.join("src/main.rs"), text).unwrap();
    }

    /// A line that ends in `…` may go on in any way. One that is only that stands for Ctrl-C.
    pub(crate) fn run_and_expect(&self, expected: &str) {
        let said = self.cargo(&["build"]);
        assert!(!said.contains("warning"), "{said}");

        let program = Path::new(TARGET)
            .join("debug")
            .join(self.folder.file_name().unwrap());
        let mut command = Command::new(program);
        command.current_dir(&self.folder).stdout(Stdio::piped());
        let mut running = Running(command.spawn().unwrap());
        let output = BufReader::new(running.0.stdout.take().unwrap());
        let (print, printed) = mpsc::channel();
        std::thread::spawn(move || {
            output
                .lines()
                .try_for_each(|line| print.send(line.unwrap()))
        });

        let mut console = None;
        for expected in expected.lines() {
            if expected == "…" {
                return check_console(console.expect("only the console's step runs on"));
            }
            let line = printed.recv_timeout(PATIENCE).expect(expected);
            match expected.strip_suffix('…') {
                Some(start) => assert!(line.starts_with(start), "{line}"),
                None => assert_eq!(line, expected),
            }
            console = console.or(line.strip_prefix("Open ").map(String::from));
        }
        let end = printed.recv_timeout(PATIENCE);
        assert_eq!(end, Err(RecvTimeoutError::Disconnected));
        assert!(running.0.wait().unwrap().success());
    }

    /// It needs no network: our lock file leads it to the versions that this build has fetched.
    fn cargo(&self, arguments: &[&str]) -> String {
        if self.folder.join("Cargo.toml").exists() {
            let ours = Path::new(WORKSPACE).join("Cargo.lock");
            fs::copy(ours, self.folder.join("Cargo.lock")).unwrap();
        }
        let output = Command::new(env!("CARGO"))
            .args(arguments)
            .arg("--offline")
            .current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", TARGET)
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.success(), "cargo {arguments:?}: {said}");
        said
    }
}

fn check_console(url: String) {
    let (page, _token) = url.split_once('#').unwrap();
    let agent = ureq::Agent::config_builder()
        .proxy(None)
        .build()
        .new_agent();
    let mut answer = agent.get(format!("{page}api/status")).call().unwrap();
    let status: serde_json::Value = answer.body_mut().read_json().unwrap();
    assert!(status["pending"].as_u64() > Some(0), "{status}");
}

/// The program is stopped however the test ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
