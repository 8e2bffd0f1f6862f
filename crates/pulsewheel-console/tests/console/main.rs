//! The console over real sockets, beside a game that runs on a thread of its own.

mod bare;
#[cfg(unix)]
mod browser;
mod captures;
#[cfg(unix)]
mod chromium;
mod controls;
#[cfg(unix)]
mod dashboard;
mod dungeon;
#[cfg_attr(windows, allow(dead_code, reason = "the browser's tests use the rest"))]
mod game;
mod guards;
mod many;
mod own_routes;
mod perfetto;
mod program;
mod reading;
mod scraping;
mod viewing;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use pulsewheel_console::{Console, ConsoleConfig};
use serde_json::{Value, json};

use dungeon::Dungeon;
use game::{BOSS, Game, MARKUP, PHASE};

fn any_port() -> ConsoleConfig {
    ConsoleConfig::default().address(([127, 0, 0, 1], 0))
}

/// Waits for something that another thread does. The limit only ends a test that has failed.
#[track_caller]
fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let limit = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < limit, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

struct Client {
    address: SocketAddr,
    token: String,
}

impl Client {
    fn of(console: &Console) -> Client {
        Client {
            address: ([127, 0, 0, 1], console.address().port()).into(),
            token: console.token().into(),
        }
    }

    /// A POST if there is a body. Returns the status and the text.
    fn send(&self, path: &str, headers: &[(&str, &str)], body: Option<&str>) -> (u16, String) {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None);
        let mut request = ureq::http::Request::builder()
            .method(if body.is_some() { "POST" } else { "GET" })
            .uri(format!("http://{}{path}", self.address));
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let request = request.body(body.unwrap_or_default()).unwrap();
        let mut response = config.build().new_agent().run(request).unwrap();
        (
            response.status().as_u16(),
            response.body_mut().read_to_string().unwrap(),
        )
    }

    fn bearer(&self) -> String {
        format!("Bearer {}", self.token)
    }

    fn text(&self, path: &str) -> String {
        let (status, text) = self.send(path, &[("Authorization", &self.bearer())], None);
        assert_eq!(status, 200, "{path}: {text}");
        text
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.text(path)).unwrap()
    }

    fn status(&self, field: &str) -> u64 {
        self.json("/api/status")[field].as_u64().unwrap()
    }

    fn post(&self, path: &str, body: &str) -> (u16, String) {
        self.send(path, &[("Authorization", &self.bearer())], Some(body))
    }

    fn order(&self, order: Value) -> (u16, String) {
        self.post("/api/control", &order.to_string())
    }

    /// Freezes the game, and returns its last pulse once the console knows of it.
    fn freeze(&self) -> u64 {
        assert_eq!(self.order(json!({ "action": "freeze" })).0, 200);
        // Each of these waits for a turn of the game thread.
        (0..3).for_each(|_| assert_eq!(self.order(json!({ "action": "check" })).0, 200));
        eventually(|| {
            let status = self.json("/api/status");
            status["pulse"]
                .as_u64()
                .filter(|&pulse| status["tick"] == pulse)
        })
    }
}
