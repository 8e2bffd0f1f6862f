//! The workload that the server gives while bots play, against its own metrics.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::server::agent;
use crate::*;

/// The pulses that the metrics of kinds cover, and those that a workload does.
const WINDOW: u64 = 300;
const STRETCH: u64 = 1_200;
const BOTS: [&str; 6] = ["ann", "bob", "cid", "dot", "eve", "fay"];
const COMMANDS: [&str; 6] = [
    "cast haste",
    "cast bless",
    "north",
    "south",
    "cast haste",
    "look",
];

/// Each player gets a repeat, and a one-shot that arms itself again at random.
const SCRIPT: &str = "
local started = {}
local function wander() after(math.random(3, 30), wander) end
function onSpec(player)
    if started[player] then return end
    started[player] = true
    every(10, function() name(player) end)
    wander()
end";

struct Operator<'a> {
    server: &'a Server,
    token: String,
}

impl Operator<'_> {
    fn order(&self, order: Value) {
        let request = agent().post(format!("http://{}/api/control", self.server.http));
        let request = request.header("Authorization", format!("Bearer {}", self.token));
        request.send_json(order).unwrap();
    }

    /// The game answers an order about a job between pulses, and then publishes all its tables.
    /// Once it has answered a second, those have been sent.
    fn refresh(&self) {
        for _ in 0..2 {
            self.order(json!({ "action": "job", "key": "autosave", "enabled": true }));
        }
    }

    fn tick(&self) -> u64 {
        let status: Value = serde_json::from_str(&self.server.get("/api/status")).unwrap();
        status["tick"].as_u64().unwrap()
    }

    fn step(&self, pulses: u64) {
        let end = self.tick() + pulses;
        self.order(json!({ "action": "step", "pulses": pulses }));
        eventually(|| (self.tick() == end).then_some(()));
    }

    /// Adds the value of each kind in a metric to `sums`.
    fn add_metric(&self, metric: &str, sums: &mut BTreeMap<String, f64>) {
        let start = format!("pulsewheel_{metric}{{kind=\"");
        for line in self.server.get("/metrics").lines() {
            if let Some((kind, rest)) = line.strip_prefix(&start).and_then(|it| it.split_once('"'))
            {
                let value: f64 = rest.rsplit_once(' ').unwrap().1.parse().unwrap();
                *sums.entry(kind.to_owned()).or_default() += value;
            }
        }
    }
}

#[test]
fn the_workload_of_a_server_with_bots_plays_as_the_server_ran() {
    let mut server = Server::start("every.regeneration = 5\nlimits.idle_hours = 100000");
    let token = server.printed_after("#token=");
    let script = server
        .folder
        .path()
        .join("pulsewheel-data/scripts/player.lua");
    fs::write(script, SCRIPT).unwrap();
    let mut bots = BOTS.map(|name| Player::log_in(&server, name));
    eventually(|| server.get("/metrics").contains("lua:player").then_some(()));

    // Stepping makes the windows of the metrics add up to the workload's pulses on any machine.
    let (server, mut dice) = (&server, fastrand::Rng::with_seed(1));
    let operator = Operator { server, token };
    operator.order(json!({ "action": "freeze" }));
    operator.order(json!({ "action": "speed", "factor": 4 }));
    operator.refresh();
    let (mut events, mut seconds) = (BTreeMap::new(), BTreeMap::new());
    for turn in 1..=STRETCH / 20 {
        for bot in &mut bots {
            bot.send(COMMANDS[dice.usize(..COMMANDS.len())]);
        }
        operator.step(20);
        if (turn * 20).is_multiple_of(WINDOW) {
            operator.refresh();
            operator.add_metric("kind_window_events", &mut events);
            operator.add_metric("kind_window_seconds", &mut seconds);
        }
    }

    let (file, path) = (
        server.get("/api/workload"),
        server.folder.path().join("measured.toml"),
    );
    fs::write(&path, &file).unwrap();
    let mut simulate = Command::new(env!("CARGO_BIN_EXE_pulsewheel"));
    let output = simulate.args(["simulate", "--json"]).arg(path).output();
    let report: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();

    println!("{file}");
    assert_eq!(report["pulses"], STRETCH);
    assert!(
        events["cast"] > 20.0 && events["regenerate"] > 100.0 && events.len() > 3,
        "{events:?}"
    );
    for (kind, events) in events {
        let played = |figure: &str| report["kinds"][&kind][figure].as_f64().unwrap_or(0.0);
        let [ran, time] = [
            played("ran") / events,
            played("time_ms") / 1e3 / seconds[&kind],
        ];
        println!("{kind}: {events} events; played {ran:.3} of them, in {time:.3} of their time");
        assert!((0.9..=1.1).contains(&ran), "the events of {kind}");
        assert!((0.75..=1.25).contains(&time), "the time of {kind}");
    }
}
