//! A headless Chromium, driven through its `chromedriver`, with calls that block.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use crate::eventually;

pub(crate) struct Chromium {
    client: Client,
    runtime: Runtime,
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
        Chromium {
            client,
            runtime,
            _driver: driver,
        }
    }

    /// The value of a JavaScript expression.
    pub(crate) fn value(&self, expression: &str) -> Value {
        let script = format!("return {expression}");
        self.runtime
            .block_on(self.client.execute(&script, Vec::new()))
            .unwrap()
    }

    pub(crate) fn text(&self, selector: &str) -> String {
        let text = self.value(&format!(
            "document.querySelector({selector:?})?.textContent"
        ));
        text.as_str().unwrap_or_default().into()
    }

    #[track_caller]
    pub(crate) fn await_text(&self, selector: &str, part: &str) {
        eventually(|| self.text(selector).contains(part).then_some(()));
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
        eventually(|| self.runtime.block_on(click()).ok());
    }

    pub(crate) fn type_in(&self, selector: &str, keys: &str) {
        let press = || async {
            self.client
                .find(Locator::Css(selector))
                .await?
                .send_keys(keys)
                .await
        };
        eventually(|| self.runtime.block_on(press()).ok());
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        _ = self.runtime.block_on(self.client.clone().close());
    }
}
