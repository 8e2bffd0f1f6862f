use std::fs;

use crate::*;

#[test]
fn a_changed_script_is_reloaded_and_a_broken_one_leaves_the_old_running() {
    let mut server = Server::start("immortals = ['Odin']\nevery.players = 2");
    let code = server.printed_after("log in with the code ");
    let mut odin = Player::connect(&server);
    odin.ask(&format!("odin\n{code}\n{PASSWORD}\n{PASSWORD}"), "mv> ");
    let path = server
        .folder
        .path()
        .join("pulsewheel-data/scripts/player.lua");

    fs::write(
        &path,
        "\u{feff}function onSpec(me)\r\n  tell(me, 'second edition')\r\nend",
    )
    .unwrap();
    odin.until("Script player is loaded.");
    odin.until("Second edition");

    fs::write(&path, "function onSpec(me)\n  tell(me 'third edition'\n").unwrap();
    odin.until("Script player is refused, and any older version runs on: player.lua:3:");
    odin.until("Second edition");

    fs::write(
        &path,
        "function onSpec() while true do pcall(function() while true do end end) end end",
    )
    .unwrap();
    odin.until("Script player is loaded.");
    odin.until("Script player has failed: player.lua:1: over the limit of");
    odin.until("player.lua is suspended until it is reloaded");
    odin.ask("world scripts", "SUSPENDED");

    fs::remove_file(&path).unwrap();
    odin.until("Script player is unloaded.");
    odin.ask("reload", "Script guard is loaded.");
}
