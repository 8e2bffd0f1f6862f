use std::io::Write;

use crate::*;

#[test]
fn connections_past_either_cap_are_turned_away_until_one_ends() {
    for cap in ["connections", "connections_per_address"] {
        let server = Server::start(&format!("limits.{cap} = 2"));
        let mut two = vec![Player::connect(&server), Player::connect(&server)];
        two.iter_mut().for_each(|player| _ = player.until("Name: "));
        assert!(
            Player::connect(&server)
                .until_closed()
                .contains("too many connections")
        );
        two.pop();
        eventually(|| {
            Player::connect(&server)
                .until("\r\n")
                .contains("Welcome")
                .then_some(())
        });
    }
}

#[test]
fn guessing_is_limited_for_a_connection_and_for_an_address() {
    let server = Server::start("limits.logins_per_minute = 2");
    let mut mumbler = Player::connect(&server);
    mumbler.send("1\n2\n3\n4\n5");
    assert!(mumbler.until_closed().contains("too many attempts"));

    Player::log_in(&server, "bob");
    let mut guesser = Player::connect(&server);
    guesser.ask("bob\nfirst guess", "wrong password");
    guesser.send(&format!("bob\n{PASSWORD}"));
    assert!(guesser.until_closed().contains("too many attempts"));
}

#[test]
fn a_client_that_floods_is_dropped_and_others_play_on() {
    let server = Server::start("");
    let mut ann = Player::log_in(&server, "ann");
    let endless_subnegotiation = [&b"\xff\xfa\x1f"[..], &[0; 100_000]].concat();
    for flood in [
        b"look\n".repeat(1_000),
        vec![b'x'; 2_000],
        endless_subnegotiation,
    ] {
        let mut flooder = Player::log_in(&server, "bob");
        _ = flooder.stream.write_all(&flood);
        flooder.until_closed();
        ann.ask("say still here", "You say, \"still here\"");
    }
}

#[test]
fn a_client_that_never_reads_is_dropped_and_others_play_on() {
    let server = Server::start("limits.link_dead = 1\nlimits.idle_hours = 1000");
    let noisy = "function onSpec(me) if name(me) == 'Deaf' then every(1, function() \
                 for _ = 1, 16 do tell(me, ('x'):rep(1000)) end end) end end";
    std::fs::write(
        server
            .folder
            .path()
            .join("pulsewheel-data/scripts/player.lua"),
        noisy,
    )
    .unwrap();
    let mut ann = Player::log_in(&server, "ann");
    let _deaf = Player::log_in(&server, "deaf");
    ann.until("Deaf has left the game.");
    ann.ask("who", "Playing: Ann.");
}

#[test]
fn a_bad_start_says_why() {
    let running = Server::start("");
    std::fs::write(
        running.folder.path().join("bad.toml"),
        "[every]\ncombat = 'soon'",
    )
    .unwrap();
    let other = tempfile::TempDir::new().unwrap();
    for (folder, arguments, why) in [
        (&*running.folder, &[][..], "another server is using it"),
        (&*running.folder, &["--config", "bad.toml"], "bad.toml:2: "),
        (
            &other,
            &["--world", "nowhere.toml"],
            "cannot read nowhere.toml",
        ),
        (
            &other,
            &["--scripts", "nowhere"],
            "cannot read scripts from nowhere",
        ),
        (&other, &["--immortal", "r2d2"], "a name is 2 to 16 letters"),
    ] {
        let output = server::command(folder).args(arguments).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && error.contains(why), "{error}");
    }
}
