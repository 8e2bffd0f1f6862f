use std::io::{Read, Write};
use std::net::TcpStream;

use pulsewheel_console::Error;

use crate::*;

const FREEZE: Option<&str> = Some(r#"{"action":"freeze"}"#);
const READINGS: [&str; 10] = [
    "/api/status",
    "/api/trace",
    "/metrics",
    "/page/live",
    "/page/tables",
    "/page/timers",
    "/page/kinds",
    "/page/loops",
    "/api/loops",
    "/page/pulses/1",
];

/// What comes back before the console hangs up.
fn raw(mut stream: TcpStream, request: &str) -> String {
    _ = stream.write_all(request.as_bytes());
    let mut answer = Vec::new();
    _ = stream.read_to_end(&mut answer);
    String::from_utf8_lossy(&answer).into()
}

#[test]
fn controls_need_the_token_even_on_loopback() {
    let game = Game::start(any_port());
    let wrong = [
        &game.bearer()[..20],
        "Bearer ",
        &game.token,
        &format!("{}0", game.bearer()),
    ];
    for authorization in wrong {
        assert_eq!(
            game.send("/api/control", &[("Authorization", authorization)], FREEZE)
                .0,
            401
        );
    }
    assert_eq!(game.send("/api/control", &[], FREEZE).0, 401);
    let (status, text) = game.send("/api/status", &[], None);
    assert!(status == 200 && text.contains(r#""frozen":false"#));
}

#[test]
fn reading_needs_the_token_wherever_others_could_reach_it() {
    for config in [
        any_port().address(([0, 0, 0, 0], 0)),
        any_port().allow_host("game.example"),
    ] {
        let game = Game::start(config);
        eventually(|| (game.status("pulse") > 0).then_some(()));
        for path in READINGS {
            assert_eq!(game.send(path, &[], None).0, 401, "{path}");
            assert!(!game.text(path).is_empty());
        }
        assert_eq!(game.send("/", &[], None).0, 200);
    }
}

#[test]
fn another_site_is_refused_even_with_the_token() {
    let game = Game::start(any_port().allow_host("Game.Example"));
    let (bearer, own) = (game.bearer(), format!("http://{}", game.address));
    let status = |header, path, body| {
        game.send(path, &[("Authorization", &bearer), header], body)
            .0
    };
    for header in [
        ("Origin", "http://other.example"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
        ("Host", "other.example"),
        ("Host", "localhost.other.example"),
    ] {
        assert_eq!(status(header, "/api/control", FREEZE), 403, "{header:?}");
        for path in READINGS.into_iter().chain(["/"]) {
            assert_eq!(status(header, path, None), 403, "{header:?} {path}");
        }
    }
    for header in [
        ("Origin", &*own),
        ("Host", "LOCALHOST:9"),
        ("Host", "[::1]:9"),
        ("Host", "game.example"),
    ] {
        assert_eq!(status(header, "/api/status", None), 200, "{header:?}");
    }
}

#[test]
fn oversized_requests_are_refused() {
    let game = Game::start(any_port());
    assert_eq!(
        game.order(json!({ "action": "job", "key": "k".repeat(5_000), "enabled": true }))
            .0,
        413
    );
    let head = format!(
        "GET / HTTP/1.1\r\nHost: localhost\r\nCookie: {}",
        "c".repeat(16_400)
    );
    let answer = raw(TcpStream::connect(game.address).unwrap(), &head[..16_384]);
    assert!(answer.starts_with("HTTP/1.1 431"), "{answer}");
}

#[test]
fn connections_past_the_cap_are_closed_until_one_ends() {
    let game = Game::start(any_port().max_connections(2));
    let connect = || TcpStream::connect(game.address).unwrap();
    let request = "GET /api/status HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
    let (first, _second) = (connect(), connect());
    assert_eq!(raw(connect(), request), "");
    drop(first);
    eventually(|| {
        raw(connect(), request)
            .starts_with("HTTP/1.1 200")
            .then_some(())
    });
}

#[test]
fn the_game_runs_on_while_a_client_never_reads() {
    let game = Game::start(any_port());
    let mut deaf = TcpStream::connect(game.address).unwrap();
    let request = "GET /page/vendor/uPlot.iife.min.js HTTP/1.1\r\nHost: localhost\r\n\r\n";
    deaf.write_all(request.repeat(400).as_bytes()).unwrap();
    let pulse = game.status("pulse");
    eventually(|| (game.status("pulse") > pulse + 5).then_some(()));
}

#[test]
#[cfg(feature = "axum-0-8")]
fn the_games_own_routes_share_the_port_without_the_guards() {
    use pulsewheel_console::axum::{Router, extract::ConnectInfo, routing::get};

    let peer = async |ConnectInfo(peer): ConnectInfo<SocketAddr>| peer.ip().to_string();
    let game = Game::start(any_port().routes(Router::new().route("/play", get(peer))));
    assert_eq!(
        game.send("/play", &[("Host", "mud.example")], None),
        (200, "127.0.0.1".into())
    );
    assert_eq!(game.send("/nothing", &[], None).0, 404);
}

#[test]
fn bad_settings_are_refused_and_a_dropped_console_frees_its_port() {
    assert!(matches!(
        Console::start(any_port().token("secret")),
        Err(Error::BadToken)
    ));
    assert!(matches!(
        Console::start(any_port().allow_host("http://a.example")),
        Err(Error::BadHost(_))
    ));

    let first = Console::start(any_port().token("read-from-a-file-1234\r\n")).unwrap();
    assert_eq!(first.token(), "read-from-a-file-1234");
    assert!(!format!("{first:?}").contains(first.token()));
    let same_port = any_port().address(first.address());
    assert!(matches!(
        Console::start(same_port.clone()),
        Err(Error::Listen { .. })
    ));
    drop(first);
    // Another test may be between `fork` and `exec`, with a copy of the socket.
    eventually(|| Console::start(same_port.clone()).ok());
}

#[test]
fn reading_through_a_proxy_needs_the_token() {
    let game = Game::start(any_port());
    assert_eq!(
        game.send("/api/status", &[("X-Forwarded-For", "192.0.2.1")], None)
            .0,
        401
    );
}
