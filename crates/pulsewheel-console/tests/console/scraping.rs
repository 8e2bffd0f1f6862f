//! A real Prometheus scrapes the console, and is asked what it has stored.

use std::fs;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use pulsewheel::pulse::{PulseConfig, PulseLoop};
use pulsewheel::{ManualClock, Scheduler, Ticks};
use tempfile::TempDir;

use crate::program::Program;
use crate::*;

struct Prometheus {
    _program: Program,
    address: SocketAddr,
    _folder: TempDir,
}

impl Prometheus {
    fn scraping(console: &Client) -> Prometheus {
        let folder = TempDir::new().unwrap();
        // JSON is YAML.
        let config = json!({ "scrape_configs": [{
            "job_name": "game",
            "scrape_interval": "2s",
            "authorization": { "credentials": console.token },
            "static_configs": [{ "targets": [console.address] }],
        }] });
        fs::write(folder.path().join("prometheus.yml"), config.to_string()).unwrap();
        // It does not say which port it took for port 0.
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        drop(listener);
        let child = Command::new("prometheus")
            .current_dir(folder.path())
            .args(["--config.file=prometheus.yml", "--storage.tsdb.path=data"])
            .args([
                "--log.level=warn",
                &format!("--web.listen-address={address}"),
            ])
            .stdin(Stdio::null())
            .spawn()
            .expect("prometheus is installed");
        Prometheus {
            _program: Program(child),
            address,
            _folder: folder,
        }
    }

    /// The labels and value of each series, once Prometheus is ready.
    fn query(&self, query: &str) -> Option<Vec<(Value, f64)>> {
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .build()
            .new_agent();
        let request = agent.get(format!("http://{}/api/v1/query", self.address));
        let mut answer = request.query("query", query).call().ok()?;
        let answer: Value = answer.body_mut().read_json().unwrap();
        let series = |it: &Value| {
            let value = it["value"][1].as_str().unwrap().parse().unwrap();
            (it["metric"].clone(), value)
        };
        Some(
            answer["data"]["result"]
                .as_array()?
                .iter()
                .map(series)
                .collect(),
        )
    }

    #[track_caller]
    fn await_series(&self, query: &str, wanted: &[(Value, f64)]) {
        eventually(|| self.query(query).filter(|series| series == wanted));
    }

    #[track_caller]
    fn await_value(&self, query: &str, wanted: f64) {
        self.await_series(&format!("sum({query})"), &[(json!({}), wanted)]);
    }
}

#[test]
#[ignore = "needs Prometheus"]
fn prometheus_stores_a_games_figures_and_names() {
    // An allowed host makes reading need the token.
    let game = Game::start(any_port().allow_host("game.example"));
    let prometheus = Prometheus::scraping(&game);
    game.slow_event("flood");
    game.minute_long_pulse();
    let pulses = game.freeze() as f64;

    for (query, value) in [
        ("up", 1.0),
        ("pulsewheel_frozen", 1.0),
        ("pulsewheel_pulses_total{loop=''}", pulses),
        ("pulsewheel_pending_timers", 122.0),
        ("pulsewheel_pulse_period_seconds", 0.05),
        (
            "pulsewheel_overflows_total",
            game.status("overflows") as f64,
        ),
        ("pulsewheel_pulse_work_seconds_sum >= bool 60", 1.0),
        (
            "histogram_quantile(1, pulsewheel_pulse_work_seconds_bucket)",
            2.5,
        ),
    ] {
        prometheus.await_value(query, value);
    }
    let job = json!({ "key": format!("{MARKUP}\\\n") });
    prometheus.await_series("sum by (key) (pulsewheel_job_enabled)", &[(job, 1.0)]);
}

#[test]
#[ignore = "needs Prometheus"]
fn prometheus_tells_named_loops_apart_and_forgets_one_that_has_ended() {
    let console = Console::start(any_port()).unwrap();
    let open = |name: &str, timers| {
        let (config, clock) = (PulseConfig::default(), ManualClock::new());
        let world = |it: Scheduler<()>| it;
        let mut dungeon = PulseLoop::with_clock(config, clock, world, |_, _, _| {}).unwrap();
        let (world, context) = dungeon.parts();
        (0..timers).for_each(|_| _ = world.schedule(Ticks(1_000), ()).unwrap());
        console.attach_named(name, context).unwrap();
        (0..3).for_each(|_| dungeon.pulse());
        dungeon
    };
    let odd_name = format!("{MARKUP}\\ 龍");
    let (crypt, _odd) = (open("crypt", 3), open(&odd_name, 7));
    let prometheus = Prometheus::scraping(&Client::of(&console));

    let pending = "sort_desc(sum by (loop) (pulsewheel_pending_timers))";
    let series = [
        (json!({ "loop": odd_name }), 7.0),
        (json!({ "loop": "crypt" }), 3.0),
    ];
    prometheus.await_series(pending, &series);
    prometheus.await_value("count(pulsewheel_pulse_work_seconds_count{loop!=''})", 2.0);
    drop(crypt);
    prometheus.await_series(pending, &series[..1]);
}
