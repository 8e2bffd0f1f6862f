//! Each test here runs itself again as a child process, which plays the game.

#![cfg(unix)]

use std::process::{Command, Stdio};

use super::*;

const FOLDER: &str = "PULSEWHEEL_TEST_CAPTURES";

/// `limits` is shell to run first.
fn child(test: &str, folder: &Path, limits: &str) -> Command {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        &format!("{limits} exec \"$0\" --exact captures::process::{test}"),
    ]);
    command
        .arg(std::env::current_exe().unwrap())
        .env(FOLDER, folder);
    command
}

#[test]
fn a_capture_outlives_a_kill() {
    if let Some(folder) = std::env::var_os(FOLDER) {
        let mut dungeon = Dungeon::new();
        let _client = dungeon.watch(any_port().captures(folder));
        for millis in 60..6_000 {
            dungeon.run(1, "quake", millis);
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("nobody killed it");
    }
    let folder = tempdir().unwrap();
    let mut game = child("a_capture_outlives_a_kill", folder.path(), "");
    let mut game = game.stdout(Stdio::null()).spawn().unwrap();
    eventually(|| files(&folder, "overflow").pop());
    game.kill().unwrap();
    assert_eq!(game.wait().unwrap().code(), None);
    assert_eq!(
        captured(&folder, "overflow")["tables"]["kinds"][0]["name"],
        "quake"
    );
}

#[test]
fn a_write_that_fails_half_way_leaves_nothing_and_the_game_goes_on() {
    if let Some(folder) = std::env::var_os(FOLDER) {
        let mut dungeon = Dungeon::new();
        let client = dungeon.watch(any_port().captures(folder));
        dungeon.run(100, "quake", 60);
        assert_eq!(client.post("/api/capture", "").0, 500);
        dungeon.run(100, "quake", 60);
        return assert_eq!(client.status("tick"), 200);
    }
    let folder = tempdir().unwrap();
    let test = "a_write_that_fails_half_way_leaves_nothing_and_the_game_goes_on";
    let output = child(test, folder.path(), "trap '' XFSZ; ulimit -f 8;")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("1 passed"), "{printed}");
    assert!(files(&folder, "").is_empty());
}
