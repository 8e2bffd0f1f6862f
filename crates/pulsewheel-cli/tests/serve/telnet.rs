use std::io::Write;
use std::process::{Command, Stdio};

use crate::*;

#[test]
fn a_password_is_hidden_hashed_and_needed() {
    let server = Server::start("");
    assert!(
        Player::log_in(&server, "bob")
            .ask("quit", "Farewell.")
            .ends_with("Farewell.")
    );
    let hash = server::database(&server.folder).query_row(
        "SELECT password_hash FROM accounts",
        [],
        |row| row.get::<_, String>(0),
    );
    assert!(hash.unwrap().starts_with("$argon2id$"));

    let mut bob = Player::connect(&server);
    bob.send("  BOB ");
    bob.until_bytes(b"\xff\xfb\x01Password: \xff\xf9");
    bob.send("a wrong guess");
    bob.until_bytes(b"That is the wrong password.\r\n");
    bob.send("bob");
    assert!(!bob.ask(PASSWORD, "The market square").contains(PASSWORD));
}

#[test]
fn utf8_is_offered_and_other_options_are_refused() {
    let server = Server::start("");
    let mut client = Player::connect(&server);
    client.until_bytes(b"\xff\xfb\x2a");
    client
        .stream
        .write_all(b"\xff\xfd\x2a\xff\xfb\x1f")
        .unwrap();
    client.until_bytes(b"\xff\xfa\x2a\x01;UTF-8\xff\xf0\xff\xfe\x1f");
}

#[test]
fn a_players_words_reach_others_with_no_codes_in_them() {
    let server = Server::start("");
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| Player::log_in(&server, name));
    bob.stream
        .write_all(
            b"say gr\xc3\xbc\xc3\x9f \x1b[31m\x07\xc2\x9b\xe2\x80\xae\xff\xff\xfb\x01 dich\r\n",
        )
        .unwrap();
    ann.until("Bob says, ");
    assert_eq!(ann.until("\r\n"), "\"grüß [31m\u{fffd}\u{fffd} dich\"\r\n");
}

#[test]
fn an_immortals_name_can_be_taken_only_with_the_operators_code() {
    let mut server = Server::start("immortals = ['Odin']");
    let code = server.printed_after("log in with the code ");
    let mut odin = Player::connect(&server);
    odin.ask("odin", "That name is reserved.");
    odin.ask("password", "That is the wrong code.");
    for line in ["odin", &code, PASSWORD, PASSWORD] {
        odin.send(line);
    }
    odin.ask("world events periodic", "autosave");
}

#[test]
#[ignore = "needs tintin++"]
fn tintin_logs_in_and_plays() {
    let server = Server::start("");
    let (host, port) = server.telnet.split_once(':').unwrap();
    let script = format!(
        "#config charset utf-8\n#config log plain\n\
         #event {{IAC WILL ECHO}} {{#line log seen echo-off}}\n\
         #event {{SESSION DISCONNECTED}} {{#end}}\n\
         #action {{^Name: }} {{#send tin}}\n#action {{password: }} {{#send {PASSWORD}}}\n\
         #action {{Welcome. Type}} {{#send say héllo ✓}}\n\
         #action {{You say, %*}} {{#line log seen {{said %1}};#send quit}}\n\
         #delay 50 {{#end}}\n#session mud {host} {port}\n"
    );
    std::fs::write(server.folder.path().join("play.tin"), script).unwrap();
    // Debian keeps it with the games, and it wants a terminal, which `script` lends it.
    let run = "stty rows 40 columns 100; PATH=$PATH:/usr/games tt++ -G play.tin";
    let mut command = Command::new("script");
    command
        .args(["-qec", run, "/dev/null"])
        .current_dir(&*server.folder)
        .env("TERM", "xterm");
    let mut tintin = command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let _keyboard = tintin.stdin.take();
    tintin.wait().unwrap();
    let seen = std::fs::read_to_string(server.folder.path().join("seen")).unwrap();
    assert_eq!(
        Vec::from_iter(seen.lines()),
        ["echo-off", "said \"héllo ✓\""]
    );
}
