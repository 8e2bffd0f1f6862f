#![no_main]

use pulsewheel_fuzz::game::Game;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(mut game) = Game::with_config(text) {
        game.play("look;time;e;s;kill a;get a;auction a;cast haste;world events".split(';'));
        game.close();
    }
});
