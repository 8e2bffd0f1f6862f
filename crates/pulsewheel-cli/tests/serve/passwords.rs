//! Passwords by telnet: which are taken, and that none is shown.

use std::io::Write;

use crate::*;

/// "пароль123" and "другой123" in CP1251.
const CYRILLIC: &[u8] = b"\xef\xe0\xf0\xee\xeb\xfc123";
const AS_LONG: &[u8] = b"\xe4\xf0\xf3\xe3\xee\xe9123";
/// What a server stored for the first, when it still took such passwords.
const OLD_ACCOUNT: &str = "INSERT INTO accounts VALUES ('Ivan', \
    '$argon2id$v=19$m=19456,t=2,p=1$WLX64Rxg/xgNH4XJ0FdlCg$Wk3yILD7I+XaBZJyBareTAPNtvUwDXeCzBXAx8x0FtQ')";

const WILL_ECHO: &[u8] = b"\xff\xfb\x01";
const WONT_ECHO: &[u8] = b"\xff\xfc\x01";
const DO_ECHO: &[u8] = b"\xff\xfd\x01";
const DO_TIMING_MARK: &[u8] = b"\xff\xfd\x06";
const WONT_TIMING_MARK: &[u8] = b"\xff\xfc\x06";

fn contains(bytes: &[u8], part: impl AsRef<[u8]>) -> bool {
    let part = part.as_ref();
    bytes.windows(part.len()).any(|window| window == part)
}

/// A client that leaves the showing to the server, as a terminal does.
fn terminal(server: &Server) -> Player {
    let mut player = Player::connect(server);
    assert!(contains(&player.until_bytes(b"Name: "), WILL_ECHO));
    player.stream.write_all(DO_ECHO).unwrap();
    player
}

#[test]
fn a_new_password_is_refused_if_others_would_match_it() {
    let server = Server::start("");
    let mut ivan = Player::connect(&server);
    ivan.ask("ivan", "Choose a password: ");
    // The last has CP1251's я, which is also the byte that begins a telnet command.
    for password in [CYRILLIC, "replaced \u{fffd}".as_bytes(), b"password\xff1"] {
        ivan.send_bytes(password);
        let answer = ivan.until("password: ");
        assert!(answer.contains("must be UTF-8"), "{answer}");
    }
    ivan.ask("пароль123", "Repeat the password: ");
    ivan.ask("пароль123", "The market square");
}

#[test]
fn what_is_cleaned_out_of_commands_counts_in_a_password() {
    let server = Server::start("");
    let password = " tab\tbell\x07\u{202e} ";
    Player::connect(&server).ask(&format!("ann\n{password}\n{password}"), "mv> ");
    let mut ann = Player::connect(&server);
    ann.ask("ann\n tab bell ", "wrong password");
    ann.ask(password.trim(), "wrong password");
    ann.ask(password, "mv> ");
}

#[test]
fn an_old_password_that_is_not_utf8_gets_in_only_to_be_changed() {
    let server = Server::start("");
    let database = server::database(&server.folder);
    database.execute(OLD_ACCOUNT, []).unwrap();
    let try_password = |password, answer| {
        let mut ivan = Player::connect(&server);
        ivan.ask("ivan", "Password: ");
        ivan.send_bytes(password);
        ivan.until(answer);
        ivan
    };
    // Hanging up changes nothing.
    drop(try_password(CYRILLIC, "must be changed"));

    let [mut ivan, mut late] = [CYRILLIC; 2].map(|it| try_password(it, "Choose a password: "));
    ivan.send_bytes(CYRILLIC);
    ivan.until("must be UTF-8");
    ivan.ask(&format!("{PASSWORD}\n{PASSWORD}"), "The market square");
    late.ask("too late now\ntoo late now", "just changed the password");

    try_password(CYRILLIC, "wrong password");
    try_password(AS_LONG, "wrong password");
    try_password(PASSWORD.as_bytes(), "The market square");
}

#[test]
fn a_refused_secret_is_asked_for_again_and_stays_hidden() {
    let mut server = Server::start("immortals = ['Odin']");
    let code = server.printed_after("log in with the code ");
    let (new, known) = (
        [
            "odin",
            "wrongcode",
            &code,
            "tiny",
            "swordfish",
            "swordfihs",
            "swordfish",
            "swordfish",
        ],
        ["odin", "swordfihs", "swordf", "swordfish"],
    );
    for lines in [&new[..], &known] {
        let mut odin = terminal(&server);
        odin.send(&lines.join("\r\n"));
        let hidden = odin.until_bytes(WONT_ECHO).to_ascii_lowercase();
        assert!(contains(&hidden, "odin\r\n") && !contains(&hidden, "name: "));
        assert!(!lines[1..].iter().any(|secret| contains(&hidden, secret)));
        assert_eq!(odin.until("Welcome."), "Welcome.");
    }
}

#[test]
fn after_a_wrong_password_one_can_start_over_or_give_a_name() {
    let server = Server::start("");
    Player::log_in(&server, "ann");
    Player::log_in(&server, "bob");
    for (next, question) in [("", "Name: "), ("ann", "Password: "), ("bob", "Password: ")] {
        let mut player = Player::connect(&server);
        player.ask("ann\na wrong guess", "wrong password.");
        player.until("Password: ");
        assert!(!player.ask(next, question).contains("wrong"));
        if next.is_empty() {
            player.send("bob");
        }
        player.ask(PASSWORD, "mv> ");
    }
}

#[test]
fn a_password_typed_ahead_of_a_refused_name_is_not_shown() {
    let server = Server::start("");
    let mut player = terminal(&server);
    player.send("r2d2\r\nswordfish");
    let seen = player.until_bytes(b"Please give your name again.");
    assert!(contains(&seen, DO_TIMING_MARK) && !contains(&seen, "wordfish"));

    let mut player = terminal(&server);
    player.ask("r2d2", "Name: ");
    player.stream.write_all(WONT_TIMING_MARK).unwrap();
    player.ask("artoo", "artoo\r\n");
}

#[test]
fn a_login_that_is_cut_off_leaves_the_typing_hidden() {
    let server = Server::start("");
    let mut player = terminal(&server);
    player.ask("ann", "Choose a password: ");
    player.send(&"x".repeat(2_000));
    assert!(!contains(&player.until_bytes(b"1024 bytes."), WONT_ECHO));
}

#[test]
fn an_immortal_whose_account_is_deleted_is_still_reserved() {
    let mut server = Server::start("immortals = ['Odin']");
    let code = server.printed_after("log in with the code ");
    Player::connect(&server).ask(&format!("odin\n{code}\n{PASSWORD}\n{PASSWORD}"), "mv> ");
    let server = Server::start_in(server.stop(rustix::process::Signal::TERM).1);
    let deleted = server::database(&server.folder).execute("DELETE FROM accounts", []);
    assert_eq!(deleted, Ok(1));
    Player::connect(&server).ask("odin", "That name is reserved. Code: ");
}
