//! A server process, in a scratch folder.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::rc::Rc;

use pulsewheel_durable::rusqlite::Connection;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

pub(crate) struct Server {
    process: Child,
    greeting: Lines<BufReader<ChildStdout>>,
    pub(crate) folder: Rc<TempDir>,
    pub(crate) telnet: String,
    pub(crate) http: String,
}

pub(crate) fn command(folder: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pulsewheel"));
    command
        .current_dir(folder)
        .args(["serve", "--telnet", "0", "--http", "0"]);
    command
}

impl Server {
    /// It runs at 50 pulses a second, to keep the tests short.
    pub(crate) fn start(config: &str) -> Server {
        let folder = TempDir::new().unwrap();
        fs::write(
            folder.path().join("config.toml"),
            format!("pulse.rate = 50\n{config}"),
        )
        .unwrap();
        Server::start_in(Rc::new(folder))
    }

    pub(crate) fn start_in(folder: Rc<TempDir>) -> Server {
        let mut command = command(&folder);
        command
            .args(["--config", "config.toml"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let greeting = BufReader::new(process.stdout.take().unwrap()).lines();
        let (telnet, http) = Default::default();
        let mut server = Server {
            process,
            greeting,
            folder,
            telnet,
            http,
        };
        server.telnet = server.printed_after("Telnet:  ").replace(' ', ":");
        server.http = server
            .printed_after("Play:    http://")
            .replace("/play", "");
        server
    }

    pub(crate) fn printed_after(&mut self, start: &str) -> String {
        let found = self
            .greeting
            .find_map(|line| Some(line.unwrap().split_once(start)?.1.to_owned()));
        found.expect("the server started")
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub(crate) fn stop(mut self, signal: Signal) -> (ExitStatus, Rc<TempDir>) {
        self.signal(signal);
        (self.process.wait().unwrap(), Rc::clone(&self.folder))
    }

    pub(crate) fn get(&self, path: &str) -> String {
        let mut response = agent()
            .get(format!("http://{}{path}", self.http))
            .call()
            .unwrap();
        response.body_mut().read_to_string().unwrap()
    }
}

pub(crate) fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}

pub(crate) fn database(folder: &TempDir) -> Connection {
    Connection::open(folder.path().join("pulsewheel-data/game.db")).unwrap()
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
