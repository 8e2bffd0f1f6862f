//! Scratch servers on loopback: a PostgreSQL that a test can configure, stop and start, a standby of
//! it, and a PgBouncer before it. Dropping one removes it. The command's tests use this module too.

mod folder;
mod pooler;
mod standby;

use std::process::Output;
use std::time::{Duration, Instant};

use pulsewheel_durable::Store;
use pulsewheel_durable::postgres::{Client, NoTls};

use folder::{Folder, NOT_ON_PATH};
pub(crate) use pooler::Pooler;
pub(crate) use standby::Pair;

pub(crate) const PASSWORD: &str = "open-sesame-4711";

pub(crate) const SUPERUSER: &str = "pulsewheel";

#[track_caller]
pub(crate) fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let give_up = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < give_up, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Binding is the only sure test of a port. These lie below those given to outgoing connections.
fn ports_to_try() -> impl Iterator<Item = u16> {
    (0..10).map(|_| fastrand::u16(10_000..20_000))
}

pub(crate) fn url(role: &str, ports: &[u16], database: &str) -> String {
    let hosts = Vec::from_iter(ports.iter().map(|port| format!("127.0.0.1:{port}")));
    let hosts = hosts.join(",");
    format!("postgres://{role}:{PASSWORD}@{hosts}/{database}")
}

pub(crate) struct Cluster {
    folder: Folder,
    port: u16,
}

impl Cluster {
    pub(crate) fn start() -> Cluster {
        Cluster::start_with("", &[])
    }

    /// `settings` are lines of `postgresql.conf`, and `files` go beside it.
    pub(crate) fn start_with(settings: &str, files: &[(&str, &str)]) -> Cluster {
        let cluster = Cluster::without_data();
        cluster.write("password", PASSWORD);
        let options =
            "--pwfile password --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync";
        cluster.must_run("initdb", &format!("--username {SUPERUSER} {options}"));
        for (name, text) in files {
            cluster.write(&format!("data/{name}"), text);
        }
        cluster.start_on_a_free_port(settings)
    }

    fn without_data() -> Cluster {
        Cluster {
            folder: Folder::new(),
            port: 0,
        }
    }

    fn start_on_a_free_port(mut self, settings: &str) -> Cluster {
        // Only the server crashes here, never the machine, so what it has written needs no sync.
        let common = "listen_addresses = '127.0.0.1'\nunix_socket_directories = ''\nfsync = off";
        for port in ports_to_try() {
            let settings = format!("{common}\nport = {port}\n{settings}\n");
            self.write("data/postgresql.auto.conf", &settings);
            if self.run("pg_ctl", "start --log log").status.success() {
                self.port = port;
                return self;
            }
        }
        panic!("the server did not start:\n{}", self.log());
    }

    pub(crate) fn port(&self) -> u16 {
        self.port
    }

    pub(crate) fn url(&self) -> String {
        self.url_for(SUPERUSER, "postgres")
    }

    /// The role must have [`PASSWORD`].
    pub(crate) fn url_for(&self, role: &str, database: &str) -> String {
        url(role, &[self.port], database)
    }

    pub(crate) fn open(&self) -> Store {
        Store::open(&self.url()).unwrap()
    }

    /// A connection that no store has touched.
    pub(crate) fn client(&self) -> Client {
        Client::connect(&self.url(), NoTls).unwrap()
    }

    /// Says goodbye to its clients, as for an upgrade.
    pub(crate) fn shut_down(&self) {
        self.must_run("pg_ctl", "stop --mode fast");
    }

    /// Loses all that is only in its memory, and must recover when it starts again.
    pub(crate) fn crash(&self) {
        self.must_run("pg_ctl", "stop --mode immediate");
    }

    pub(crate) fn start_again(&self) {
        self.must_run("pg_ctl", "start --log log");
    }

    /// Returns the file's whole path.
    pub(crate) fn write(&self, name: &str, text: &str) -> String {
        self.folder.write(name, text)
    }

    pub(crate) fn log(&self) -> String {
        self.folder.log()
    }

    fn run(&self, program: &str, arguments: &str) -> Output {
        self.folder
            .command(program)
            .args(["--pgdata", "data"])
            .args(arguments.split(' '))
            .output()
            .expect(NOT_ON_PATH)
    }

    fn must_run(&self, program: &str, arguments: &str) {
        let output = self.run(program, arguments);
        assert!(
            output.status.success(),
            "{program} {arguments} failed:\n{}{}",
            String::from_utf8_lossy(&output.stderr),
            self.log()
        );
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let stop = ["stop", "--pgdata", "data", "--mode", "immediate"];
        // It fails if the server is down already.
        _ = self.folder.command("pg_ctl").args(stop).output();
    }
}
