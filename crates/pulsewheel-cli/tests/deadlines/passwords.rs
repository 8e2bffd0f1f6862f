//! No output holds a password, wherever it was typed and whatever went wrong.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::thread;

use crate::{Fixture, deadlines, text};

fn discreet_output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let all = text(output.stdout) + &text(output.stderr);
    assert!(
        !all.is_empty() && !all.contains("hunter"),
        "{command:?}: {all}"
    );
    all
}

fn closed_port() -> String {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .to_string()
}

#[test]
fn an_unreachable_or_malformed_store_does_not_show_it() {
    let (host, store) = (closed_port(), Fixture::sqlite());
    for url in [
        format!("postgres://game:hunter2@{host}/game"),
        format!("postgres://game:hunter@hunter@{host}/game"),
        format!("postgres://game:hunter/hunter?hunter@{host}/game"),
        format!("postgres://game@{host}/game?password=hunter2"),
        format!("postgres://game:hunter2@{host}/game?colour=red"),
        format!("postgress://game:hunter2@{host}/game"),
        format!("sqlite:postgres://game:hunter2@{host}/game"),
    ] {
        for args in [&["list"][..], &["take", "--follow"]] {
            let mut command = deadlines(args);
            command.args(["--store", &url]).current_dir(&store.folder);
            let expected = match args {
                ["list"] if url.starts_with("sqlite") => "does not exist",
                _ => "cannot open the store",
            };
            assert!(discreet_output(&mut command).contains(expected));
        }
    }
}

#[test]
fn a_url_in_the_wrong_place_does_not_show_it() {
    let store = Fixture::sqlite();
    let url = &format!(
        "postgres://game:{}@{}/game",
        "hunter2".repeat(10),
        closed_port()
    );
    for args in [
        &[url.as_str()][..],
        &["list", url],
        &["list", "host=db password=hunter2"],
        &["list", "game:hunter2@db"],
        &["list", &format!("--stor={url}")],
        &["list", &format!("--store{url}")],
        &["list", &format!("--json={url}")],
        &["add", "key", "--in", url],
        &["add", "key", &format!("--at={url}")],
        &["take", "--lease", url],
        &["cancel", url],
        &["retry", url],
        &["pause", url],
        &["add", "key", "--cron", url, "--zone", "UTC"],
        &["add", "key", "--cron", "@daily", "--zone", url],
        &["add", url, "--in", "1h"],
        &["add", "--help"],
    ] {
        discreet_output(store.command(args).env("PULSEWHEEL_STORE", url));
    }
}

/// Plays a PostgreSQL server that asks for a password and refuses it. Returns what it was sent.
fn refuse_password(mut client: TcpStream) -> String {
    fn receive(client: &mut TcpStream) -> Vec<u8> {
        let mut length = [0; 4];
        client.read_exact(&mut length).unwrap();
        let mut body = vec![0; u32::from_be_bytes(length) as usize - 4];
        client.read_exact(&mut body).unwrap();
        body
    }
    fn send(client: &mut TcpStream, kind: u8, body: &[u8]) {
        let length = (body.len() as u32 + 4).to_be_bytes();
        client
            .write_all(&[&[kind][..], &length, body].concat())
            .unwrap();
    }
    receive(&mut client);
    send(&mut client, b'R', &3_u32.to_be_bytes());
    client.read_exact(&mut [0]).unwrap();
    let password = receive(&mut client);
    send(
        &mut client,
        b'E',
        b"SFATAL\0C28P01\0Mpassword authentication failed\0\0",
    );
    text(password)
}

#[test]
fn a_wrong_password_is_reported_but_not_shown() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap();
    let server = thread::spawn(move || refuse_password(listener.accept().unwrap().0));
    let url = format!("postgres://game:hunter2@{host}/game?sslmode=disable");
    let output = discreet_output(&mut deadlines(&["list", "--store", &url]));
    assert!(
        output.contains("password authentication failed"),
        "{output}"
    );
    assert_eq!(server.join().unwrap(), "hunter2\0");
}
