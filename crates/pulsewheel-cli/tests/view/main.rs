//! Runs `pulsewheel view` as an operator would, on captures that `pulsewheel serve` leaves.

// These tests send signals.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::tempdir;

const SAMPLE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../pulsewheel-console/tests/console/samples/v1.capture"
);

fn pulsewheel(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pulsewheel"));
    command.current_dir(folder).args(args);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Killed when it is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

struct Site {
    root: String,
    token: String,
}

impl Site {
    fn printed_to(output: impl Read) -> Site {
        let mut lines = BufReader::new(output).lines().map(Result::unwrap);
        let line = lines.find(|line| line.contains("#token=")).unwrap();
        let url = line.rsplit(' ').next().unwrap();
        let (root, token) = url.split_once("/#token=").unwrap();
        let (root, token) = (root.into(), token.into());
        Site { root, token }
    }

    fn call(&self, method: &str, path: &str) -> (u16, String) {
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.root))
            .header("Authorization", format!("Bearer {}", self.token));
        let agent = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None);
        let response = agent.build().new_agent().run(request.body("").unwrap());
        let (head, mut body) = response.unwrap().into_parts();
        (head.status.into(), body.read_to_string().unwrap())
    }

    fn json(&self, method: &str, path: &str) -> Value {
        serde_json::from_str(&self.call(method, path).1).unwrap()
    }
}

#[test]
fn a_capture_that_serve_left_in_its_data_folder_opens_after_a_kill() {
    let folder = tempdir().unwrap();
    let serve = ["serve", "--telnet", "0", "--http", "0", "--data", "world"];
    let mut server = Running(pulsewheel(folder.path(), &serve).spawn().unwrap());
    let game = Site::printed_to(server.0.stdout.as_mut().unwrap());
    while game.json("GET", "/api/status")["pulse"].as_u64() < Some(3) {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    let answer = game.json("POST", "/api/capture");
    drop(server);

    let file = format!("world/captures/{}", answer["file"].as_str().unwrap());
    let mut viewer = Running(
        pulsewheel(folder.path(), &["view", &file, "--http", "0"])
            .spawn()
            .unwrap(),
    );
    let view = Site::printed_to(viewer.0.stderr.as_mut().unwrap());
    assert!(view.json("GET", "/api/status")["pulse"].as_u64() >= Some(3));
    assert_eq!(
        view.json("GET", "/api/trace")["traceEvents"][1]["name"],
        "pulse"
    );
    assert!(view.call("GET", "/api/workload").1.contains("rate = 4"));
    assert!(view.call("GET", "/").1.contains("<html"));
    assert_eq!(view.call("POST", "/api/control").0, 409);

    kill_process(Pid::from_child(&viewer.0), Signal::INT).unwrap();
    assert!(viewer.0.wait().unwrap().success());
}

#[test]
fn what_cannot_be_viewed_is_named_with_the_reason() {
    let folder = tempdir().unwrap();
    let sample = fs::read_to_string(SAMPLE).unwrap();
    let escaping = sample.replacen("\"overflow\"", "\"\\u001b[2J\"", 1);
    for (name, text) in [
        ("half", &sample[..5_000]),
        ("notes", "rate = 4"),
        ("odd", &escaping),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    for (file, expected) in [
        (
            "half",
            "cannot view half: the capture is damaged: it is cut short",
        ),
        ("notes", "cannot view notes: it is not a pulsewheel capture"),
        (
            "odd",
            "cannot view odd: the capture is damaged: unknown variant",
        ),
        ("missing", "cannot read missing: No such file"),
        (".", "cannot read .: Is a directory"),
        (SAMPLE, "; choose another address with --http"),
    ] {
        let output = pulsewheel(folder.path(), &["view", file, "--http", &taken])
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(said.contains(expected) && !said.contains('\x1b'), "{said}");
        assert_eq!(output.status.code(), Some(1));
    }
}
