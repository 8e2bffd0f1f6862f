use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::*;

const LOAD: &str = r#"kind = "think", count = 7, every = 1, cost = "1ms""#;

/// Unlike [`World::json`], it allows the console's address on standard error.
fn live_report(world: &World, http: &str) -> Value {
    let mut command = world.command(&["--live", "--http", http, "--json"]);
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

/// A live run that is going on.
pub(crate) struct Live {
    run: Child,
    site: String,
}

impl Live {
    pub(crate) fn start(world: &World, flags: &[&str]) -> Live {
        let mut command = world.command(&["--live", "--http", "0", "--json"]);
        let command = command.args(flags).stdout(Stdio::piped());
        let mut run = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(run.stderr.as_mut().unwrap()).lines();
        let line = lines.next().unwrap().unwrap();
        let url = line.strip_prefix("The console is at ").unwrap();
        let site = url.split_once("/#token=").unwrap().0.to_owned();
        Live { run, site }
    }

    fn read(&self, path: &str) -> Value {
        let mut response = agent().get(format!("{}{path}", self.site)).call().unwrap();
        response.body_mut().read_json().unwrap()
    }

    /// Gives its report.
    fn interrupt(mut self) -> Value {
        kill_process(Pid::from_child(&self.run), Signal::INT).unwrap();
        serde_json::from_reader(self.run.stdout.take().unwrap()).unwrap()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        _ = self.run.kill();
        _ = self.run.wait();
    }
}

#[track_caller]
pub(crate) fn wait_until(mut is_so: impl FnMut() -> bool) {
    let has_happened = (0..3_000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        is_so()
    });
    assert!(has_happened, "it never happened");
}

#[test]
fn a_live_run_serves_its_console_and_reports_when_interrupted() {
    let world = World::with_loads(100_000, &[LOAD]);
    let live = Live::start(&world, &[]);
    wait_until(|| live.read("/page/tables")["kinds"][0]["name"] == "think");
    let status = live.read("/api/status");
    let report = live.interrupt();

    assert_eq!(status["pending"], 7);
    let played = report["pulses"].as_u64().unwrap();
    assert!((status["pulse"].as_u64().unwrap()..100_000).contains(&played));
}

#[test]
fn an_interrupted_run_is_judged_and_plotted_as_one_of_that_length() {
    // Only events are limited, so the backlog is the same in real time.
    let world = World::new(
        "pulse = { rate = 50, pulses = 14400 }
        budget = { time = 0, events = 10, catch_up_events = 0 }
        load = [{ kind = 'flood', count = 216000, first = [0, 14399] }]",
    );
    let live = Live::start(&world, &["--html", "live.html"]);
    wait_until(|| live.read("/api/status")["pulse"].as_u64() >= Some(40));
    let cut = live.interrupt();
    let pulses = cut["pulses"].to_string();
    let short = world.json(&["--pulses", &pulses, "--html", "short.html"]);

    assert_eq!(cut["verdict"], "falls behind");
    for field in ["verdict", "ran", "max_backlog", "final_backlog", "max_late"] {
        assert_eq!(cut[field], short[field], "{field}");
    }
    let [cut, short] = ["live.html", "short.html"].map(|name| {
        let page = world.read(name);
        let paths = page.split(" d=\"").skip(1);
        Vec::from_iter(paths.map(|path| path.split('"').next().unwrap().to_owned()))
    });
    // The pass times come first, and are real in one run.
    assert_eq!(cut.len(), short.len());
    assert_eq!(cut.last().unwrap(), short.last().unwrap());
    assert!(cut.last().unwrap().matches('H').count() >= 40);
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
