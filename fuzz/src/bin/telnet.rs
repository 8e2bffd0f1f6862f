//! Bytes go through the telnet parser, and its lines to an immortal's commands.
#![no_main]

#[path = "../../../crates/pulsewheel-mud/src/net/telnet_parser.rs"]
mod telnet_parser;
#[path = "../../../crates/pulsewheel-mud/src/net/wire.rs"]
mod wire;

use std::cell::RefCell;

use pulsewheel_fuzz::game::Game;
use telnet_parser::Telnet;
use wire::Answer;

// Starting a game takes a thousand times as long as a command.
thread_local!(static GAME: RefCell<Game> = RefCell::new(Game::hamlet()));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut telnet, mut lines) = (Telnet::new(), Vec::new());
    for &byte in bytes {
        match telnet.receive(byte) {
            Ok(None) => {}
            Ok(Some(line)) => {
                telnet.expect([Answer::Secret, Answer::Name, Answer::Command][line.text.len() % 3]);
                telnet.send("");
                lines.push(line.text);
            }
            Err(_) => break,
        }
    }
    assert!(telnet.outgoing.len() <= 16 + 12 * bytes.len());
    GAME.with_borrow_mut(|game| game.play(lines.iter().map(String::as_str)));
});
