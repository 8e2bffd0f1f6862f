//! What an operator may do to the data folder, by mistake or on purpose.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rustix::process::Signal;
use tempfile::TempDir;

use crate::*;

/// Nothing saves by itself, and an auction does not end.
const STILL: &str = "calendar.hour = '1h'\nevery.auction = '1h'\nimmortals = ['Odin']";

fn data(folder: &TempDir) -> PathBuf {
    folder.path().join("pulsewheel-data")
}

fn cut(file: &Path, length: u64) {
    let file = File::options().write(true).open(file).unwrap();
    file.set_len(length).unwrap();
}

fn with_odin() -> (Server, Player) {
    let mut server = Server::start(STILL);
    let code = server.printed_after("log in with the code ");
    let mut odin = Player::connect(&server);
    odin.ask(&format!("odin\n{code}\n{PASSWORD}\n{PASSWORD}"), "mv> ");
    (server, odin)
}

#[track_caller]
fn returning(server: &Server, name: &str) -> Player {
    let mut player = Player::connect(server);
    player.until("Name: ");
    let question = player.ask(name, ": ");
    assert!(question.ends_with("Password: "), "{question}");
    player.ask(PASSWORD, "mv> ");
    player
}

#[test]
fn a_confirmed_save_outlasts_whatever_befell_the_files() {
    let mishaps: [fn(&Path); 6] = [
        |data| fs::remove_file(data.join("game.db")).unwrap(),
        |data| fs::remove_file(data.join("game.db-wal")).unwrap(),
        |data| cut(&data.join("game.db"), 0),
        |data| cut(&data.join("game.db"), 10_000),
        |data| fs::rename(data, data.with_extension("old")).unwrap(),
        // The server may make it again before this has finished.
        |data| _ = fs::remove_dir_all(data),
    ];
    let (mut server, mut odin) = with_odin();
    odin.ask("get sword\nauction sword\nsave", "Saved.");
    for (mishap, area) in mishaps
        .iter()
        .zip(["Mirror Lake", "Millbrook"].iter().cycle())
    {
        mishap(&data(&server.folder));
        odin.ask(&format!("goto {area}\nsave"), "Saved.");
        server = Server::start_in(server.stop(Signal::KILL).1);
        odin = returning(&server, "odin");
        let seen = odin.ask("look\nauction\nsay done", "\"done\"");
        assert!(
            seen.contains(area) && seen.contains("Odin offers"),
            "{seen}"
        );
    }
}

#[test]
fn a_deleted_game_is_written_again_unasked_and_takes_new_accounts() {
    let (server, mut odin) = with_odin();
    let game = data(&server.folder).join("game.db");
    fs::remove_file(&game).unwrap();
    odin.until("game.db was deleted or moved.");
    odin.until("The whole game has been written to game.db again.");

    fs::remove_file(&game).unwrap();
    let _bob = Player::log_in(&server, "bob");
    fs::remove_file(&game).unwrap();
    let (status, folder) = server.stop(Signal::TERM);
    assert!(status.success());

    let server = Server::start_in(folder);
    returning(&server, "odin");
    returning(&server, "bob");
}

#[test]
fn a_backup_in_the_games_place_is_kept_and_the_stop_fails_with_the_game_beside_it() {
    let (server, mut odin) = with_odin();
    let data = data(&server.folder);
    let (game, backup) = (data.join("game.db"), data.join("backup.db"));
    server::database(&server.folder)
        .execute("VACUUM INTO ?1", [backup.to_str()])
        .unwrap();
    odin.ask("get sword\nsave", "Saved.");
    fs::copy(&backup, &game).unwrap();
    odin.until("The game as last saved is in");
    odin.until("which the server will not overwrite");
    odin.ask("goto Mirror Lake\nsave", "Saving is failing.");

    let (status, folder) = server.stop(Signal::TERM);
    assert_eq!(status.code(), Some(1));
    assert!(!odin.until_closed().contains("Saved."));
    assert!(fs::read(&game).unwrap() == fs::read(&backup).unwrap());

    let mut files = fs::read_dir(&data).unwrap().map(|it| it.unwrap().path());
    let rescued = files.find(|path| path.to_str().unwrap().contains("rescued-"));
    fs::rename(rescued.unwrap(), &game).unwrap();
    let server = Server::start_in(folder);
    let seen = returning(&server, "odin").ask("look\ninventory\nsay done", "\"done\"");
    assert!(
        seen.contains("Mirror Lake") && seen.contains("sword"),
        "{seen}"
    );
}

#[test]
fn an_empty_game_file_is_refused() {
    let (_, folder) = Server::start("").stop(Signal::TERM);
    let game = data(&folder).join("game.db");
    cut(&game, 0);
    let mut command = server::command(&folder);
    // A server that did start would fail at this instead, and not hang the test.
    let output = command.args(["--scripts", "missing"]).output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(
        complaint.contains("game.db has a length of 0,"),
        "{complaint}"
    );
    assert_eq!(fs::metadata(&game).unwrap().len(), 0);
}
