//! A headless Chromium, driven through its `chromedriver`, with calls that block.

#![allow(
    dead_code,
    reason = "several test programs share it, and each uses a part"
)]

use std::fmt::Debug;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::key::Key;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

/// Waits for the page to come to a state. The limit only ends a test that has failed.
#[track_caller]
fn until<T, Why: Debug>(mut look: impl FnMut() -> Result<T, Why>) -> T {
    let started = Instant::now();
    loop {
        match look() {
            Ok(found) => return found,
            Err(why) => assert!(started.elapsed().as_secs() < 60, "gave up at {why:?}"),
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}

pub(crate) struct Chromium {
    client: Client,
    runtime: Runtime,
    devtools_url: String,
    _driver: Driver,
}

struct Driver(Child);

impl Drop for Driver {
    fn drop(&mut self) {
        _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        _ = self.0.wait();
    }
}

impl Chromium {
    pub(crate) fn open(url: &str) -> Chromium {
        let mut command = Command::new("chromedriver");
        command
            .arg("--port=0")
            .process_group(0)
            .stdout(Stdio::piped());
        let mut driver = Driver(command.spawn().expect("chromedriver is installed"));
        let mut lines = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines();
        let port = lines.find_map(|line| {
            let line = line.unwrap();
            Some(line.split_once("successfully on port ")?.1.replace('.', ""))
        });

        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --window-size=1400,1000";
        let as_root = geteuid().is_root().then_some("--no-sandbox");
        let options = json!({ "args": Vec::from_iter(flags.split_whitespace().chain(as_root)) });
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(
            [("goog:chromeOptions".into(), options)]
                .into_iter()
                .collect(),
        );
        let address = format!("http://127.0.0.1:{}", port.expect("chromedriver started"));
        let client = runtime.block_on(builder.connect(&address)).unwrap();
        runtime.block_on(client.goto(url)).unwrap();
        let session = runtime.block_on(client.session_id()).unwrap().unwrap();
        Chromium {
            client,
            runtime,
            devtools_url: format!("{address}/session/{session}/goog/cdp/execute"),
            _driver: driver,
        }
    }

    pub(crate) fn go_to(&self, url: &str) {
        self.runtime.block_on(self.client.goto(url)).unwrap();
    }

    /// A command of the DevTools protocol, for what WebDriver cannot do.
    pub(crate) fn devtools(&self, command: &str, parameters: Value) -> Value {
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .build()
            .new_agent();
        let order = json!({ "cmd": command, "params": parameters });
        let mut answer = agent.post(&self.devtools_url).send_json(order).unwrap();
        answer.body_mut().read_json::<Value>().unwrap()["value"].take()
    }

    /// Becomes a small phone, in the colour scheme `light` or `dark`.
    pub(crate) fn become_phone(&self, scheme: &str) {
        let screen =
            json!({ "width": 320, "height": 640, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setScrollbarsHidden", json!({ "hidden": true }));
        self.devtools("Emulation.setDeviceMetricsOverride", screen);
        let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
        self.devtools(
            "Emulation.setEmulatedMedia",
            json!({ "features": features }),
        );
    }

    /// Becomes a touch screen of this size.
    pub(crate) fn become_touch_screen(&self, width: u32, height: u32) {
        let screen =
            json!({ "width": width, "height": height, "deviceScaleFactor": 2, "mobile": true });
        self.devtools("Emulation.setDeviceMetricsOverride", screen);
        let touch = json!({ "enabled": true });
        self.devtools("Emulation.setTouchEmulationEnabled", touch);
    }

    pub(crate) fn tap(&self, selector: &str) {
        let point = self.value(&format!(
            "(box => ({{ x: box.left + box.width / 2, y: box.top + box.height / 2 }}))
                (document.querySelector({selector:?}).getBoundingClientRect())"
        ));
        for (kind, points) in [("touchStart", json!([point])), ("touchEnd", json!([]))] {
            let touch = json!({ "type": kind, "touchPoints": points });
            self.devtools("Input.dispatchTouchEvent", touch);
        }
    }

    /// Presses keys wherever the focus is. Shift and Control are held until the end.
    pub(crate) fn press(&self, keys: &str) {
        let mut actions = KeyActions::new("keyboard".into());
        for value in keys.chars() {
            actions = actions.then(KeyAction::Down { value });
            if ![Key::Shift, Key::Control].map(char::from).contains(&value) {
                actions = actions.then(KeyAction::Up { value });
            }
        }
        let press = async {
            self.client.perform_actions(actions).await?;
            self.client.release_actions().await
        };
        self.runtime.block_on(press).unwrap();
    }

    /// Moves the mouse to this share of an element's width.
    pub(crate) fn point_at(&self, selector: &str, share: f64) {
        let place = self.value(&format!(
            "(it => {{
                it.scrollIntoView({{ block: 'center' }});
                const box = it.getBoundingClientRect();
                return [box.left + {share} * box.width, box.top + box.height / 2];
            }})(document.querySelector({selector:?}))"
        ));
        let movement = json!({ "type": "mouseMoved", "x": place[0], "y": place[1] });
        self.devtools("Input.dispatchMouseEvent", movement);
    }

    /// How many of the elements that match can be seen.
    pub(crate) fn count(&self, selector: &str) -> u64 {
        let all = format!("[...document.querySelectorAll({selector:?})]");
        let count = self.value(&format!("{all}.filter(it => it.checkVisibility()).length"));
        count.as_u64().unwrap()
    }

    #[track_caller]
    pub(crate) fn await_count(&self, selector: &str, count: u64) {
        until(|| match self.count(selector) {
            seen if seen == count => Ok(()),
            seen => Err(seen),
        });
    }

    /// The value of a JavaScript expression.
    pub(crate) fn value(&self, expression: &str) -> Value {
        let script = format!("return {expression}");
        self.runtime
            .block_on(self.client.execute(&script, Vec::new()))
            .unwrap()
    }

    #[track_caller]
    pub(crate) fn await_value(&self, expression: &str, wanted: impl Into<Value>) {
        let wanted = wanted.into();
        until(|| match self.value(expression) {
            seen if seen == wanted => Ok(()),
            seen => Err(seen),
        });
    }

    pub(crate) fn text(&self, selector: &str) -> String {
        let text = self.value(&format!(
            "document.querySelector({selector:?})?.textContent"
        ));
        text.as_str().unwrap_or_default().into()
    }

    #[track_caller]
    pub(crate) fn await_text(&self, selector: &str, part: &str) {
        until(|| match self.text(selector) {
            seen if seen.contains(part) => Ok(()),
            seen => Err(seen),
        });
    }

    /// Clicks as a user does, once the element is there and enabled.
    #[track_caller]
    pub(crate) fn click(&self, selector: &str) {
        let selector = format!("{selector}:not(:disabled)");
        let click = || async {
            self.client
                .find(Locator::Css(&selector))
                .await?
                .click()
                .await
        };
        until(|| self.runtime.block_on(click()).map_err(Box::new));
    }

    #[track_caller]
    pub(crate) fn type_in(&self, selector: &str, keys: &str) {
        let press = || async {
            self.client
                .find(Locator::Css(selector))
                .await?
                .send_keys(keys)
                .await
        };
        until(|| self.runtime.block_on(press()).map_err(Box::new));
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        _ = self.runtime.block_on(self.client.clone().close());
    }
}
