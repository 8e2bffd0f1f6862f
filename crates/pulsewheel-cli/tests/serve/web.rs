use fantoccini::key::Key;
use serde_json::Value;
use tungstenite::client::IntoClientRequest;

use crate::chromium::Chromium;
use crate::*;

#[test]
fn the_console_and_the_play_page_share_a_port() {
    let server = Server::start("");
    assert!(server.get("/").contains("Pulse time"));
    assert!(server.get("/play").contains("play.js"));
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
    let (mut socket, _) = tungstenite::connect(format!("ws://{}/ws", server.http)).unwrap();
    for (line, answer, secret) in [
        ("ann", "Choose a password", true),
        (PASSWORD, "Repeat", true),
        (PASSWORD, "Bob is here.", false),
    ] {
        socket.send(line.into()).unwrap();
        let message = eventually(|| {
            let message: Value =
                serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap();
            message["text"]
                .as_str()
                .unwrap()
                .contains(answer)
                .then_some(message)
        });
        assert_eq!(message["secret"], secret);
    }
    socket.send("say one\r\nYou die.".into()).unwrap();
    bob.until("Ann says, \"one You die.\"\r\n");

    socket.send("x".repeat(2_000).into()).unwrap();
    eventually(|| {
        socket
            .read()
            .unwrap()
            .to_text()
            .unwrap()
            .contains("at most 1024 bytes")
            .then_some(())
    });
    assert!(socket.read().unwrap().is_close());
}

#[test]
fn another_sites_page_cannot_connect() {
    let server = Server::start("");
    let mut request = format!("ws://{}/ws", server.http)
        .into_client_request()
        .unwrap();
    request
        .headers_mut()
        .insert("Origin", "http://other.example".parse().unwrap());
    assert!(
        tungstenite::connect(request)
            .unwrap_err()
            .to_string()
            .contains("403")
    );
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_play_page_hides_passwords_and_shows_markup_as_text() {
    let server = Server::start("limits.idle_hours = 1000");
    let page = Chromium::open(&format!("http://{}/play", server.http));
    page.click("input");
    for (question, answer, field) in [
        ("Name: ", "ann", "text"),
        ("Choose", PASSWORD, "password"),
        ("Repeat", PASSWORD, "password"),
    ] {
        page.await_text("pre", question);
        page.type_in(
            &format!("input[type={field}]"),
            &format!("{answer}{}", Key::Enter),
        );
    }
    page.await_text("pre", "The market square");
    Player::log_in(&server, "bob").ask("say <img src=x onerror=alert(1)>", "You say");
    page.await_text("pre", "Bob says, \"<img src=x onerror=alert(1)>\"");
    assert_eq!(page.value("document.images.length"), 0);
    assert!(!page.text("pre").contains(PASSWORD));
}
