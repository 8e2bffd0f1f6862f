//! Several hosts: silent ones, dead ones and standbys.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::net::UnixListener;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use tempfile::TempDir;

use crate::cluster::SUPERUSER;
use crate::user::User;
use crate::*;

/// Logged in, and ready for a query.
const WELCOME: &[u8] = b"R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I";

/// A server that gives each caller some answers, and then says no more.
pub(crate) struct Silent {
    port: u16,
    stop: mpsc::Sender<()>,
    callers: JoinHandle<Vec<TcpStream>>,
}

impl Silent {
    pub(crate) fn at_once() -> Silent {
        Silent::after(&[])
    }

    fn after(answers: &'static [&[u8]]) -> Silent {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (port, (stop, stopped)) = (listener.local_addr().unwrap().port(), mpsc::channel());
        let callers = thread::spawn(move || {
            let mut callers = Vec::new();
            loop {
                let wait = stopped.recv_timeout(Duration::from_millis(5));
                while let Ok((mut caller, _)) = listener.accept() {
                    caller.set_nonblocking(false).unwrap();
                    for answer in answers {
                        _ = caller
                            .read(&mut [0; 1024])
                            .and_then(|_| caller.write_all(answer));
                    }
                    callers.push(caller);
                }
                if wait != Err(mpsc::RecvTimeoutError::Timeout) {
                    return callers;
                }
            }
        });
        Silent {
            port,
            stop,
            callers,
        }
    }

    pub(crate) fn port(&self) -> u16 {
        self.port
    }

    /// How many have called. It fails if one of them stays on the line.
    pub(crate) fn hung_up_callers(self) -> usize {
        drop(self.stop);
        let callers = self.callers.join().unwrap();
        for mut caller in &callers {
            caller
                .set_read_timeout(Some(Duration::from_secs(60)))
                .unwrap();
            io::copy(&mut caller, &mut io::sink()).expect("the caller should hang up");
        }
        callers.len()
    }
}

fn url(ports: &[u16], options: &str) -> String {
    format!("{}?{options}", cluster::url(SUPERUSER, ports, "postgres"))
}

#[test]
fn silence_at_any_step_is_given_up_on_and_leaves_no_socket() {
    let steps: [&[&[u8]]; 4] = [&[], &[b"S"], &[b"N"], &[b"N", WELCOME]];
    thread::scope(|scope| {
        for answers in steps {
            scope.spawn(move || {
                let server = Silent::after(answers);
                let error = Store::open(&url(&[server.port], "connect_timeout=1")).unwrap_err();
                assert!(
                    error.to_string().contains("did not answer within 1s"),
                    "{error}"
                );
                assert_eq!(server.hung_up_callers(), 1);
            });
        }
    });
}

#[test]
#[cfg(target_os = "linux")]
fn silent_hosts_leave_no_thread_or_file_open_and_each_is_named() {
    const IS_ALONE: &str = "PULSEWHEEL_TEST_IS_ALONE";
    if std::env::var_os(IS_ALONE).is_none() {
        let name = "dialing::silent_hosts_leave_no_thread_or_file_open_and_each_is_named";
        let output = user::this_test(name).env(IS_ALONE, "1").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains(" 1 passed"), "{output:?}");
    }
    // Neither accepts, like a frozen server.
    let (folder, by_tcp) = (
        TempDir::new().unwrap(),
        TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let port = by_tcp.local_addr().unwrap().port();
    let _by_socket = UnixListener::bind(folder.path().join(format!(".s.PGSQL.{port}"))).unwrap();
    let folder = folder.path().display();
    let held = || {
        ["task", "fd"].map(|kind| {
            std::fs::read_dir(format!("/proc/self/{kind}"))
                .unwrap()
                .count()
        })
    };

    // The first runtime of a process may open files that tokio keeps for its signals.
    Store::open(&format!("postgres://game@/game?host={folder}/none")).unwrap_err();
    let before = held();
    let url = format!(
        "postgres://game@/game?host=127.0.0.1,{folder},{folder}/none&port={port}&connect_timeout=1"
    );
    let error = Store::open(&url).unwrap_err().to_string();
    assert_eq!(held(), before);
    for reason in [
        format!("127.0.0.1 port {port}: the server did not answer within 1s; "),
        format!("{folder} port {port}: the server did not answer within 1s; "),
        format!("{folder}/none port {port}: error connecting"),
    ] {
        assert!(error.contains(&reason), "{error}");
    }
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_silent_host_does_not_keep_us_from_the_next_whose_limit_ends_with_its_start_up() {
    let (silent, cluster) = (Silent::at_once(), Cluster::start());
    let mut store = Store::open(&url(&[silent.port, cluster.port()], "connect_timeout=2")).unwrap();
    assert_eq!(silent.hung_up_callers(), 1);
    script(&mut store, "SELECT pg_sleep(2.1)");
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn each_target_picks_its_kind_of_server() {
    let clusters = [(); 3].map(|()| Cluster::start());
    for (cluster, name) in clusters.iter().zip(["writer", "reader", "standby"]) {
        let mut store = cluster.open();
        script(
            &mut store,
            &format!("CREATE VIEW server AS SELECT '{name}'"),
        );
        if name == "reader" {
            script(
                &mut store,
                "ALTER DATABASE postgres SET default_transaction_read_only = on",
            );
        }
    }
    clusters[2].shut_down();
    clusters[2].write("data/standby.signal", "");
    clusters[2].start_again();
    let [writer, reader, standby] = clusters.each_ref().map(Cluster::port);

    let user = User::asking("TABLE server");
    let cases: [(_, &[_], _); 11] = [
        ("any", &[standby, writer], Ok("standby")),
        ("read-write", &[standby, reader, writer], Ok("writer")),
        (
            "read-write",
            &[standby, reader],
            Err("the session is read-only; 127.0.0.1"),
        ),
        ("read-only", &[writer, reader, standby], Ok("reader")),
        ("read-only", &[writer], Err("the session is not read-only")),
        ("primary", &[standby, reader, writer], Ok("reader")),
        ("primary", &[standby], Err("the server is a standby")),
        ("standby", &[writer, reader, standby], Ok("standby")),
        ("standby", &[reader], Err("the server is not a standby")),
        ("prefer-standby", &[writer, reader, standby], Ok("standby")),
        ("prefer-standby", &[reader, writer], Ok("reader")),
    ];
    for (target, ports, expected) in cases {
        user.both_get(
            &url(ports, &format!("target_session_attrs={target}")),
            &[],
            expected,
        );
    }

    user.we_get(&url(&[standby, reader, writer], ""), &[], Ok("writer"));
    user.we_get(&url(&[reader, standby], ""), &[], Ok("reader"));
    let promote = "SELECT pg_promote()::int::bigint";
    assert_eq!(number(&mut clusters[2].open(), promote), 1);
    user.we_get(&url(&[reader, standby], ""), &[], Ok("standby"));

    let shuffled = url(&[writer, standby], "load_balance_hosts=random");
    for port in [writer, standby] {
        eventually("each host has its turn", || {
            let mut store = Store::open(&shuffled).unwrap();
            number(&mut store, "SELECT inet_server_port()::bigint") == i64::from(port)
        });
    }
}
