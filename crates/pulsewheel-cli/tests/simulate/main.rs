//! Runs `pulsewheel simulate` as a user would.

#[cfg(unix)]
mod captures;
mod input;
#[cfg(unix)]
mod live;
mod measured;
mod output;
#[cfg(unix)]
mod phone;
mod results;
mod verdicts;

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const BOOT_STORM: &str = include_str!("../../workloads/boot-storm.toml");

/// A scratch folder that holds one workload, `world.toml`.
struct World(TempDir);

impl World {
    fn new(contents: impl AsRef<[u8]>) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("world.toml"), contents).unwrap();
        Self(folder)
    }

    /// At 4 pulses a second. Each load is a line of keys, and load `n` is on line `n + 3`.
    fn with_loads(pulses: u64, loads: &[&str]) -> Self {
        let loads: String = loads
            .iter()
            .map(|load| format!("{{ {load} }},\n"))
            .collect();
        Self::new(format!(
            "pulse = {{ rate = 4, pulses = {pulses} }}\nload = [\n{loads}]"
        ))
    }

    fn command(&self, flags: &[&str]) -> Command {
        let mut command = simulate();
        command
            .current_dir(self.0.path())
            .arg("world.toml")
            .args(flags);
        command
    }

    fn text(&self, flags: &[&str]) -> String {
        succeeded(self.command(flags).output().unwrap())
    }

    fn json(&self, flags: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[flags, &["--json"]].concat())).unwrap()
    }

    fn html(&self) -> String {
        self.text(&["--html", "report.html"]);
        self.read("report.html")
    }

    fn error(&self, flags: &[&str]) -> String {
        failed(self.command(flags).output().unwrap())
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

fn simulate() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pulsewheel"));
    command.arg("simulate");
    command
}

fn agent() -> ureq::Agent {
    let config = ureq::Agent::config_builder().proxy(None);
    config.build().new_agent()
}

/// Standard output of a run that said nothing else, not even its progress.
fn succeeded(output: Output) -> String {
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

/// Standard error of a run that was refused, which is not a panic.
fn failed(output: Output) -> String {
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(
        matches!(output.status.code(), Some(1 | 2)),
        "{}: {stderr}",
        output.status
    );
    assert!(output.stdout.is_empty());
    stderr
}

#[track_caller]
fn assert_says(text: &impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
