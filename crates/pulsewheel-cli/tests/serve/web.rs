use std::io::Write;
use std::net::TcpStream;

use rustix::process::Signal;
use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

use crate::*;

struct Client(WebSocket<TcpStream>);

impl Client {
    fn connect(server: &Server) -> Client {
        let stream = TcpStream::connect(&server.http).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let url = format!("ws://{}/ws", server.http);
        Client(tungstenite::client(url, stream).unwrap().0)
    }

    fn log_in(server: &Server, name: &str) -> Client {
        let mut client = Client::connect(server);
        assert_eq!(client.ask(name, "Choose a password")["secret"], true);
        assert_eq!(client.ask(PASSWORD, "Repeat")["secret"], true);
        assert_eq!(client.ask(PASSWORD, "mv> ")["secret"], false);
        client
    }

    fn next(&mut self) -> Value {
        loop {
            if let Message::Text(text) = self.0.read().unwrap() {
                return serde_json::from_str(&text).unwrap();
            }
        }
    }

    fn until(&mut self, part: &str) -> Value {
        let mut messages = std::iter::repeat_with(|| self.next());
        let found = messages.find(|message| message["text"].as_str().unwrap().contains(part));
        found.unwrap()
    }

    fn ask(&mut self, line: &str, answer: &str) -> Value {
        self.0.send(line.into()).unwrap();
        self.until(answer)
    }

    fn close_code(mut self) -> u16 {
        loop {
            if let Message::Close(frame) = self.0.read().unwrap() {
                return frame.unwrap().code.into();
            }
        }
    }
}

#[test]
fn the_console_and_the_play_page_share_a_port() {
    let server = Server::start("");
    assert!(server.get("/").contains("Pulse time"));
    assert!(server.get("/play").contains("play.js"));
    assert_eq!(server.get("/play/"), server.get("/play"));
    assert!(server.get("/api/status").contains("\"overflows\""));
    eventually(|| {
        server
            .get("/metrics")
            .contains("name=\"combat\"")
            .then_some(())
    });
}

#[test]
fn a_websocket_player_meets_a_telnet_one() {
    let server = Server::start("");
    let mut bob = Player::log_in(&server, "bob");
    let mut ann = Client::log_in(&server, "ann");
    ann.ask("say one\r\nYou die.", "You say");
    bob.until("Ann says, \"one You die.\"\r\n");
}

#[test]
fn no_remark_or_farewell_uncovers_a_password() {
    let server = Server::start("");
    let mut client = Client::connect(&server);
    client.ask("ann", "Choose a password");
    for (line, answer) in [
        ("short", "at least 8"),
        ("replaced \u{fffd}", "must be UTF-8"),
        (&"x".repeat(2_000), "at most 1024 bytes"),
    ] {
        assert_eq!(client.ask(line, answer)["secret"], true, "{answer}");
    }
}

#[test]
fn an_empty_binary_message_is_answered_and_changes_nothing() {
    let server = Server::start("");
    let mut client = Client::connect(&server);
    client.ask("ann", "Choose a password");
    for bytes in [&b"ignored"[..], b""] {
        client.0.send(bytes.into()).unwrap();
    }
    assert_eq!(client.next(), json!({ "text": "", "secret": true }));
    client.0.send(PASSWORD.into()).unwrap();
    assert_eq!(client.next()["text"], "Repeat the password: ");
}

#[test]
fn the_close_code_says_what_the_client_did_wrong() {
    const TEXT: u8 = 0x81;
    const UNKNOWN_KIND: u8 = 0x83;
    // The mask is all zeros.
    let frame = |kind: u8, bytes: &[u8]| {
        let length = match u16::try_from(bytes.len()).unwrap() {
            short @ ..126 => vec![0x80 | short as u8],
            long => [&[0x80 | 126][..], &long.to_be_bytes()].concat(),
        };
        [&[kind], &*length, &[0; 4], bytes].concat()
    };
    let server = Server::start("");
    for (bytes, code) in [
        (frame(UNKNOWN_KIND, b""), 1002),
        (frame(TEXT, b"caf\xe9"), 1007),
        (frame(TEXT, b"1").repeat(5), 1008),
        (frame(TEXT, &[b'x'; 1_025]), 1009),
        (frame(TEXT, &[b'x'; 60_000]), 1009),
    ] {
        let mut client = Client::connect(&server);
        client.0.get_mut().write_all(&bytes).unwrap();
        assert_eq!(client.close_code(), code);
    }
}

#[test]
fn the_close_code_tells_quitting_from_a_full_or_stopping_server() {
    let server = Server::start("limits.connections = 2");
    let [mut ann, bob] = ["ann", "bob"].map(|name| Client::log_in(&server, name));
    assert_eq!(Client::connect(&server).close_code(), 1013);
    ann.ask("quit", "Farewell.");
    assert_eq!(ann.close_code(), 1000);
    server.stop(Signal::TERM);
    assert_eq!(bob.close_code(), 1001);
}

#[test]
fn one_who_is_still_logging_in_is_told_of_a_stop() {
    let server = Server::start("");
    let mut client = Client::connect(&server);
    client.until("Name: ");
    server.stop(Signal::TERM);
    client.until("The world is closing.");
    assert_eq!(client.close_code(), 1001);
}

#[test]
fn only_our_own_page_can_connect_whatever_a_proxy_does_to_the_port() {
    let server = Server::start("");
    for (origin, host, status) in [
        ("http://mud.example:8080", "mud.example:8080", 101),
        ("https://mud.example:8443", "mud.example", 101),
        ("https://mud.example", "MUD.example:443", 101),
        ("http://[::1]:8080", "[::1]", 101),
        ("http://mud.example:8081", "mud.example:8080", 403),
        ("http://mud.example", "mud.example:8080", 403),
        ("http://other.example", &server.http, 403),
        ("https://other.example:8443", "mud.example", 403),
        ("https://mud.example.other.example", "mud.example", 403),
        ("null", "null", 403),
    ] {
        let url = format!("ws://{}/ws", server.http);
        let mut request = url.into_client_request().unwrap();
        for (name, value) in [("Origin", origin), ("Host", host)] {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        let answered = match tungstenite::connect(request) {
            Ok((_, response)) => response.status(),
            Err(tungstenite::Error::Http(response)) => response.status(),
            Err(error) => panic!("{error}"),
        };
        assert_eq!(answered, status, "{origin} at {host}");
    }
}
