//! The whole server, in a process of its own, with a real MUD's world and bots over loopback.

mod bot;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;

use crate::harness::Bound::AtMost;
use crate::harness::{Figure, Report, Scale, percentile};
use bot::Bot;

const DURIS: &str = include_str!("../../../pulsewheel-mud/worlds/duris.toml");
const CONFIG: &str =
    "scatter_newcomers = true\n[limits]\nconnections_per_address = 700\nlogins_per_minute = 10000";

const RUNAWAY: &str =
    "function onSpec() local line = 'x' while true do line = line .. line end end";

const PERIOD_MS: f64 = 250.0;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// How long the bots play, once all have logged in
    #[arg(long, default_value = "600")]
    seconds: u64,
    /// How many copies of the world to join together
    #[arg(long, default_value = "1", value_parser = clap::value_parser!(u8).range(1..=50))]
    worlds: u8,
    /// Give every scripted mob, object and room a trigger that doubles a string for ever
    #[arg(long)]
    runaway: bool,
}

struct Server {
    process: Child,
    telnet: String,
    site: String,
}

pub(crate) fn run(options: &Options, scale: Scale) -> Report {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let server = Server::start(folder.path(), options);
    let bots = Vec::from_iter(
        (0..scale.of(500).min(700)).map(|number| Bot::log_in(&server.telnet, number)),
    );
    let mut pulses = server.pulses_after(0);
    let before_play = pulses.len();

    let end = Instant::now() + Duration::from_secs(options.seconds);
    let mut answers_ms = thread::scope(|scope| {
        let bots = Vec::from_iter(
            bots.into_iter()
                .map(|bot| scope.spawn(move || bot.play(end))),
        );
        while Instant::now() < end {
            thread::sleep(Duration::from_secs(5));
            pulses.extend(server.pulses_after(pulses.len()));
        }
        Vec::from_iter(
            bots.into_iter()
                .flat_map(|bot| bot.join().expect("every command is answered")),
        )
    });
    let mut work_ms = pulses.split_off(before_play);
    work_ms.sort_by(f64::total_cmp);
    answers_ms.sort_by(f64::total_cmp);

    let overflows = server.get("/api/status")["overflows"]
        .as_f64()
        .expect("it has a status");
    // A command that just misses a pulse waits a whole period, and then for the next pulse's work.
    let by_next_pulse_ms = PERIOD_MS + percentile(&work_ms, 100);
    let late = answers_ms
        .iter()
        .filter(|&&ms| ms > by_next_pulse_ms)
        .count();
    // The world is filled, and a runaway script is suspended, while the bots log in.
    let boot = Figure::new(
        "serve_boot_pulse_ms",
        pulses.into_iter().fold(0.0, f64::max),
        "ms",
    );
    let boot = boot.required(AtMost(PERIOD_MS * if options.runaway { 2.0 } else { 1.0 }));
    let memory = Figure::new("serve_peak_memory", server.peak_megabytes(), "MB");
    let (p99_ms, memory) = match options.worlds {
        1 => (25.0, memory.required(AtMost(500.0))),
        _ => (40.0, memory),
    };
    let mut report = Report::default();
    for figure in [
        boot,
        Figure::new("serve_overflows", overflows, "pulses").required(AtMost(0.0)),
        Figure::new("serve_work_p50_ms", percentile(&work_ms, 50), "ms"),
        Figure::new("serve_work_p99_ms", percentile(&work_ms, 99), "ms").required(AtMost(p99_ms)),
        Figure::new("serve_work_worst_ms", percentile(&work_ms, 100), "ms"),
        Figure::new("serve_commands", answers_ms.len() as f64, "commands"),
        Figure::new("serve_answer_p50_ms", percentile(&answers_ms, 50), "ms"),
        Figure::new("serve_answer_worst_ms", percentile(&answers_ms, 100), "ms"),
        Figure::new("serve_late_answers", late as f64, "commands").required(AtMost(0.0)),
        memory,
    ] {
        report.add(figure);
    }
    report
}

impl Server {
    fn start(folder: &Path, options: &Options) -> Server {
        if options.runaway {
            let scripts = folder.join("pulsewheel-data/scripts");
            let write = |name| fs::write(scripts.join(name), RUNAWAY);
            fs::create_dir_all(&scripts)
                .and_then(|()| {
                    ["guard.lua", "sword.lua", "depths.lua"]
                        .into_iter()
                        .try_for_each(write)
                })
                .expect("the folder is writable");
        }
        let world = (0..options.worlds)
            .map(|copy| DURIS.replace("\"area-", &format!("\"world-{copy}-area-")));
        fs::write(folder.join("world.toml"), String::from_iter(world))
            .and_then(|()| fs::write(folder.join("config.toml"), CONFIG))
            .expect("the folder is writable");
        let arguments =
            "start-server -- --telnet 0 --http 0 --world world.toml --config config.toml"
                .split(' ');
        let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
        command
            .args(arguments)
            .current_dir(folder)
            .stdout(Stdio::piped());
        let mut process = command.spawn().expect("this program can run itself");
        let mut lines = BufReader::new(process.stdout.as_mut().expect("it is piped"))
            .lines()
            .map_while(Result::ok);
        let mut after = |start: &str| {
            lines
                .find_map(|line| Some(line.strip_prefix(start)?.trim().to_owned()))
                .expect("the server started")
        };
        let (telnet, site) = (
            after("Telnet:").replace(' ', ":"),
            after("Play:").replace("/play", ""),
        );
        Server {
            process,
            telnet,
            site,
        }
    }

    fn get(&self, path: &str) -> Value {
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .build()
            .new_agent();
        let mut response = agent
            .get(format!("{}{path}", self.site))
            .call()
            .expect("the console answers");
        serde_json::from_reader(response.body_mut().as_reader()).expect("it is JSON")
    }

    /// The work of each, in milliseconds.
    fn pulses_after(&self, seen: usize) -> Vec<f64> {
        let live = self.get(&format!("/page/live?after={seen}"));
        let pulses = live["pulses"].as_array().expect("it lists pulses");
        pulses
            .iter()
            .filter_map(|pulse| pulse["work_ms"].as_f64())
            .collect()
    }

    fn peak_megabytes(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))
            .expect("this suite needs Linux");
        let kibibytes = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .split_whitespace()
                .next()?
                .parse::<f64>()
                .ok()
        });
        kibibytes.expect("Linux reports the peak") * 1_024.0 / 1e6
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
