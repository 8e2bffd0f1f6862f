use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::*;

const LOAD: &str = r#"kind = "think", count = 7, every = 1, cost = "1ms""#;

/// Unlike [`World::json`], it allows the console's address on standard error.
fn live_report(world: &World, http: &str) -> Value {
    let mut command = world.command(&["--live", "--http", http, "--json"]);
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

#[test]
fn a_live_run_serves_its_console_and_reports_when_interrupted() {
    let world = World::with_loads(100_000, &[LOAD]);
    let mut command = world.command(&["--live", "--http", "0", "--json"]);
    let mut run = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let line = BufReader::new(run.stderr.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let (site, _token) = line
        .strip_prefix("The console is at ")
        .unwrap()
        .split_once("/#token=")
        .unwrap();

    let agent = ureq::Agent::config_builder()
        .proxy(None)
        .build()
        .new_agent();
    let read = |path| {
        agent
            .get(format!("{site}{path}"))
            .call()
            .unwrap()
            .body_mut()
            .read_json::<Value>()
            .unwrap()
    };
    let has_kinds = (0..3_000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        read("/page/tables")["kinds"][0]["name"] == "think"
    });
    let status = read("/api/status");
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    let report: Value = serde_json::from_slice(&run.wait_with_output().unwrap().stdout).unwrap();

    assert!(has_kinds);
    assert_eq!(status["pending"], 7);
    let played = report["pulses"].as_u64().unwrap();
    assert!((status["pulse"].as_u64().unwrap()..100_000).contains(&played));
}

#[test]
fn a_live_run_ends_with_its_pulses() {
    let world = World::with_loads(2, &[LOAD]);
    assert_eq!(live_report(&world, "localhost:0")["pulses"], 2);
}

#[test]
fn a_port_that_is_taken_is_named() {
    let holder = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = holder.local_addr().unwrap().to_string();
    let error = World::with_loads(2, &[LOAD]).error(&["--live", "--http", &address]);
    assert!(
        error.contains(&format!("cannot listen on {address}")),
        "{error}"
    );
}

#[test]
fn a_live_run_counts_the_time_that_really_passes() {
    let world = World::with_loads(2, &[r#"kind = "free", count = 1000"#]);
    let live = live_report(&world, "0");
    assert!(live["kinds"]["free"]["time_ms"].as_f64().unwrap() > 0.0);
    assert_eq!(world.json(&[])["kinds"]["free"]["time_ms"], 0.0);
}
