//! A scratch PostgreSQL on loopback, which a test can configure, stop and start. Dropping it removes it.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::{Command, Output};

use tempfile::TempDir;

use crate::*;

pub(crate) const PASSWORD: &str = "open-sesame-4711";

pub(crate) struct Cluster {
    folder: TempDir,
    /// PostgreSQL refuses to run as root, so root hands the cluster to the `postgres` user.
    is_root: bool,
    port: u16,
}

impl Cluster {
    pub(crate) fn start() -> Cluster {
        Cluster::start_with("", &[])
    }

    /// `settings` are lines of `postgresql.conf`, and `files` go beside it.
    pub(crate) fn start_with(settings: &str, files: &[(&str, &str)]) -> Cluster {
        let folder = TempDir::with_prefix("pulsewheel-postgres.").unwrap();
        let mut cluster = Cluster {
            is_root: folder.path().metadata().unwrap().uid() == 0,
            folder,
            port: 0,
        };
        cluster.write("password", PASSWORD);
        let options = "--username pulsewheel --pwfile password --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync";
        cluster.must_run("initdb", options);
        for (name, text) in files {
            cluster.write(&format!("data/{name}"), text);
        }
        // Only the server crashes here, never the machine, so what it has written needs no sync.
        let common = "listen_addresses = '127.0.0.1'\nunix_socket_directories = ''\nfsync = off";
        // Binding is the only sure test of a port. These lie below those given to outgoing connections.
        for _ in 0..10 {
            let port = fastrand::u16(10_000..20_000);
            let settings = format!("{common}\nport = {port}\n{settings}\n");
            cluster.write("data/postgresql.auto.conf", &settings);
            if cluster.run("pg_ctl", "start --log log").status.success() {
                cluster.port = port;
                return cluster;
            }
        }
        panic!("the server did not start:\n{}", cluster.log());
    }

    pub(crate) fn url(&self) -> String {
        let port = self.port;
        format!("postgres://pulsewheel:{PASSWORD}@127.0.0.1:{port}/postgres")
    }

    pub(crate) fn open(&self) -> Store {
        Store::open(&self.url()).unwrap()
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
        let path = self.folder.path().join(name);
        fs::write(&path, text).unwrap();
        // The server refuses a key that others can read.
        fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
        if self.is_root {
            let mut chown = Command::new("chown");
            chown.arg("postgres").arg(self.folder.path()).arg(&path);
            assert!(chown.status().unwrap().success());
        }
        path.display().to_string()
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap_or_default()
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(if self.is_root { "runuser" } else { program });
        if self.is_root {
            command.args(["-u", "postgres", "--", program]);
        }
        command
            .args(["--pgdata", "data"])
            .args(arguments.split(' '))
            .env_remove("PGPORT")
            .current_dir(&self.folder);
        command
    }

    fn run(&self, program: &str, arguments: &str) -> Output {
        self.command(program, arguments)
            .output()
            .expect("PostgreSQL's programs should be on the PATH; use .ci/with-postgres")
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
        // It fails if the server is down already.
        _ = self.command("pg_ctl", "stop --mode immediate").output();
    }
}
