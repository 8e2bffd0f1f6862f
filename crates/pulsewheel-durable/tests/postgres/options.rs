//! The forms and options of a URL, checked against `psql`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use tempfile::TempDir;

use crate::cluster::PASSWORD;
use crate::dialing::Silent;
use crate::user::User;
use crate::*;

const WHO: &str =
    "SELECT concat_ws(' ', user, current_database(), coalesce(host(inet_server_addr()), 'socket'))";
const BY_TCP: &str = "pulsewheel postgres 127.0.0.1";

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn urls_mean_what_they_mean_to_psql() {
    let sockets = TempDir::new().unwrap();
    fs::set_permissions(&sockets, Permissions::from_mode(0o777)).unwrap();
    let folder = sockets.path().to_str().unwrap();
    let cluster = Cluster::start_with(&format!("unix_socket_directories = '{folder}'"), &[]);
    let (user, port, url) = (User::asking(WHO), cluster.port(), cluster.url());
    let login = format!("postgresql://pulsewheel:{PASSWORD}@");
    let nowhere = format!("{folder}/nowhere");

    for rest in [
        format!("/postgres?hostaddr=127.0.0.1&port={port}"),
        format!(":{port}/postgres?hostaddr=127.0.0.1"),
        format!("127.0.0.1/postgres?port={port}"),
        format!("localhost:{port}?dbname=postgres"),
        format!("/postgres?host={nowhere},127.0.0.1&port={port}"),
        format!("/postgres?host={nowhere}%2C127.0.0.1&port=1,{port}"),
        format!("/postgres?host={nowhere},db.test&hostaddr=,127.0.0.1&port={port}"),
    ] {
        user.both_get(&format!("{login}{rest}"), &[], Ok(BY_TCP));
    }
    for rest in [
        format!("/postgres?host={folder}&port={port}&sslmode=verify-full"),
        format!("{}:{port}/postgres", folder.replace('/', "%2F")),
    ] {
        user.both_get(
            &format!("{login}{rest}"),
            &[],
            Ok("pulsewheel postgres socket"),
        );
    }
    for options in [
        "keepalives=1&keepalives_idle=5&keepalives_interval=1&keepalives_count=3&tcp_user_timeout=9000",
        "connect_timeout=0&keepalives=0&target_session_attrs=primary&",
        "gssencmode=disable&sslcompression=0&sslsni=0&client_encoding=utf8&sslcert=",
        "application_name=shard@3",
    ] {
        user.both_get(&format!("{url}?{options}"), &[], Ok(BY_TCP));
    }
    let ours = "keepalives_retries=3&load_balance_hosts=random&sslnegotiation=postgres&connect_timeout=9999999999999";
    user.we_get(&format!("{url}?{ours}"), &[], Ok(BY_TCP));
    let added = format!("{login}127.0.0.1:{port}/postgres?host={nowhere}");
    user.we_get(&added, &[], Ok(BY_TCP));
    let elsewhere = [
        ("PGHOST", &*nowhere),
        ("PGDATABASE", "other"),
        ("PGOPTIONS", "-c wrong=1"),
    ];
    user.we_get(&url, &elsewhere, Ok(BY_TCP));

    let settings =
        User::asking("SELECT current_setting('application_name') || current_setting('work_mem')");
    let options = "application_name=a%20b+&fallback_application_name=c&options=-c%20work_mem%3D7MB";
    settings.both_get(&format!("{url}?{options}"), &[], Ok("a b+7MB"));
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn a_password_comes_from_the_url_or_a_variable_or_a_file_in_that_order() {
    let cluster = Cluster::start();
    script(
        &mut cluster.open(),
        "ALTER ROLE pulsewheel PASSWORD 'a:b/c?d=e'",
    );
    let (user, port) = (User::asking(WHO), cluster.port());
    let url = cluster.url().replace(&format!(":{PASSWORD}"), "");
    let (right, wrong) = ([("PGPASSWORD", "a:b/c?d=e")], [("PGPASSWORD", "wrong")]);

    user.both_get(&url, &[], Err("password missing"));
    user.both_get(&url, &right, Ok(BY_TCP));
    user.both_get(&format!("{url}?password=a:b/c?d%3De"), &wrong, Ok(BY_TCP));
    user.both_get(
        &cluster.url().replace(PASSWORD, "a%3Ab%2Fc%3Fd=e"),
        &wrong,
        Ok(BY_TCP),
    );
    user.we_get(
        &cluster.url().replace(PASSWORD, "a:b/c?d=e"),
        &[],
        Ok(BY_TCP),
    );

    let lines = format!(
        "# A comment\nother:*:*:*:wrong\n*:1:*:*:wrong\n*:*:other:*:wrong\n*:*:*:other:wrong\n\
         127.0.0.1:{port}:*:pulsewheel:a\\:b/c?d=e\r\n*:*:*:*:wrong\n"
    );
    let file = cluster.write("passwords", &lines);
    user.both_get(&format!("{url}?passfile={file}"), &[], Ok(BY_TCP));
    user.both_get(&url, &[("PGPASSFILE", &file)], Ok(BY_TCP));
    fs::set_permissions(&file, Permissions::from_mode(0o644)).unwrap();
    user.both_get(&url, &[("PGPASSFILE", &file)], Err("password missing"));
    let own_line = lines.lines().find(|line| line.contains("c?d=e")).unwrap();
    user.keep(".pgpass", &format!("\u{feff}{own_line}"));
    user.we_get(&url, &[], Ok(BY_TCP));
    user.keep(".pgpass", &lines);
    user.both_get(&url, &[], Ok(BY_TCP));
    user.both_get(&url, &wrong, Err("password authentication failed"));
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn told_of_a_pooler_we_set_nothing_for_the_session() {
    let cluster = Cluster::start();
    let user = User::asking("SELECT count(*) > 0 FROM pg_settings WHERE source = 'session'");
    for (options, has_settings) in [("", "t"), ("?pooler=false", "t"), ("?pooler=true", "f")] {
        user.we_get(&(cluster.url() + options), &[], Ok(has_settings));
    }
}

#[test]
fn a_wrong_url_is_refused_with_its_fault_named_and_no_piece_of_a_password() {
    let server = Silent::at_once();
    for (url, words) in [
        ("//HOST/game?colour=red", "`colour` is unknown"),
        ("//game:hunter2@HOST/game?colour=red", "`colour` is unknown"),
        (
            "//HOST/game?pgbouncer=true",
            "`pgbouncer` is not supported; write pooler=true",
        ),
        (
            "//HOST/game?password=hunter2&service=game",
            "`service` is not supported",
        ),
        ("//HOST/game?pooler=yes", "pooler must be true or false"),
        ("//HOST/game?sslmode=", "sslmode must be disable, allow,"),
        ("//HOST/game?sslmode=hunter", "sslmode must be"),
        (
            "//HOST/game?target_session_attrs=hunter",
            "standby or prefer-standby",
        ),
        (
            "//HOST/game?keepalives_count=hunter",
            "keepalives_count must be a whole number",
        ),
        (
            "//HOST/game?client_encoding=LATIN1",
            "client_encoding must be UTF8",
        ),
        (
            "//HOST/game?gssencmode=require",
            "gssencmode must be disable or prefer",
        ),
        ("//HOST/game?user=%FF", "user must be UTF-8"),
        (
            "//HOST/game?hostaddr=hunter",
            "hostaddr must hold IP addresses",
        ),
        (
            "//HOST,HOST/game?hostaddr=127.0.0.1",
            "a hostaddr for each host, but has 1 for 2",
        ),
        (
            "//HOST/game?port=1,2",
            "a port for each host, but has 2 for 1",
        ),
        ("//game:hunter2/game", "a port is not a number"),
        ("//[::1/game", "does not end with `]`"),
        ("///game", "names no host"),
        ("game:hunter2@HOST", "lacks `//`"),
        ("//game:hunter@hunter@HOST/game", "more than one `@`"),
        (
            "//game:hunter@hunter?hunter=hunter@HOST/game",
            "option number 1 is unknown",
        ),
        (
            "//HOST/game?password=hunter&hunter=2",
            "option number 2 is unknown",
        ),
        (
            "//HOST/game?sslpassword=hunter&hunter",
            "option number 2 has no `=`",
        ),
        (
            "//HOST/game?password=hunter@hunter&pooler=yes",
            "pooler must be",
        ),
    ] {
        let url = url.replace("HOST", &format!("127.0.0.1:{}", server.port()));
        let error = Store::open(&format!("postgres:{url}")).unwrap_err();
        let Error::Invalid(message) = error else {
            panic!("{url}: {error}");
        };
        assert!(
            message.contains(words) && !message.contains("hunter"),
            "{url}: {message}"
        );
    }
    assert_eq!(server.hung_up_callers(), 0);
}
