//! PgBouncer in transaction mode: each transaction gets whichever server connection is free.

use std::process::Child;

use pulsewheel_durable::postgres::{Client, NoTls};

use super::{Cluster, Folder, NOT_ON_PATH, PASSWORD, SUPERUSER, eventually, ports_to_try, url};

pub(crate) struct Pooler {
    process: Child,
    folder: Folder,
    port: u16,
}

impl Pooler {
    pub(crate) fn start(cluster: &Cluster, server_connections: u32) -> Pooler {
        let mut log = String::new();
        for port in ports_to_try() {
            let mut pooler = Pooler::spawn(port, cluster.port, server_connections);
            let mut has_ended = false;
            eventually("PgBouncer starts or gives up", || {
                has_ended = pooler.process.try_wait().unwrap().is_some();
                log = pooler.folder.log();
                has_ended || log.contains("process up")
            });
            if !has_ended {
                return pooler;
            }
        }
        panic!("PgBouncer did not start:\n{log}");
    }

    fn spawn(port: u16, server_port: u16, server_connections: u32) -> Pooler {
        let folder = Folder::new();
        folder.write("users", &format!("\"{SUPERUSER}\" \"{PASSWORD}\"\n"));
        // Left to itself, it would shun a server that has crashed for 15 s.
        let settings = format!(
            "[databases]
             postgres = host=127.0.0.1 port={server_port}
             [pgbouncer]
             listen_addr = 127.0.0.1
             listen_port = {port}
             unix_socket_dir =
             logfile = log
             auth_type = scram-sha-256
             auth_file = users
             admin_users = {SUPERUSER}
             pool_mode = transaction
             default_pool_size = {server_connections}
             server_login_retry = 0.1\n"
        );
        folder.write("pgbouncer.ini", &settings);
        let process = folder
            .command("pgbouncer")
            .args(["--quiet", "pgbouncer.ini"])
            .spawn()
            .expect(NOT_ON_PATH);
        Pooler {
            process,
            folder,
            port,
        }
    }

    /// It says that there is a pooler.
    pub(crate) fn url(&self) -> String {
        format!("{}?pooler=true", self.plain_url())
    }

    /// It does not say that there is a pooler.
    pub(crate) fn plain_url(&self) -> String {
        url(SUPERUSER, &[self.port], "postgres")
    }

    /// A connection that no store has touched, though the server's behind it may have been.
    pub(crate) fn client(&self) -> Client {
        Client::connect(&self.plain_url(), NoTls).unwrap()
    }

    /// Its clients stay connected, and their next transactions run on connections that are new.
    pub(crate) fn replace_server_connections(&self) {
        self.order(["RECONNECT", "WAIT_CLOSE"]);
    }

    /// Closes every connection, and then takes new ones.
    #[allow(dead_code, reason = "the command's tests use it")]
    pub(crate) fn drop_clients(&self) {
        self.order(["KILL postgres", "RESUME postgres"]);
    }

    fn order(&self, commands: [&str; 2]) {
        let console = url(SUPERUSER, &[self.port], "pgbouncer");
        let mut console = Client::connect(&console, NoTls).unwrap();
        for command in commands {
            console.batch_execute(command).unwrap();
        }
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
