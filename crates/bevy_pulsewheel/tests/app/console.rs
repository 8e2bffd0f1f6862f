//! The console, over a real socket.

use std::thread;
use std::time::{Duration, Instant};

use bevy_app::App;
use bevy_pulsewheel::prelude::*;
use bevy_pulsewheel::pulsewheel_console::ConsoleConfig;
use bevy_pulsewheel::{Cx, TimerConsole, TimerConsolePlugin};
use bevy_time::TimePlugin;

use crate::game::{Game, Log, Note, plugin};

/// Runs frames of so many `steps` until the page at `path` has all the `wanted` text.
fn wait_for(game: &mut Game, steps: u32, path: &str, wanted: &[&str]) {
    let url = game.0.world().resource::<TimerConsole>().url();
    let url = format!("{}{path}", url.split_once('#').unwrap().0);
    let start = Instant::now();
    loop {
        let page = thread::scope(|scope| {
            let agent = ureq::Agent::config_builder()
                .proxy(None)
                .build()
                .new_agent();
            let url = &url;
            let client = scope.spawn(move || agent.get(url).call()?.body_mut().read_to_string());
            while !client.is_finished() {
                game.frame(steps);
                thread::sleep(Duration::from_millis(5));
            }
            client
                .join()
                .unwrap()
                .unwrap_or_else(|error| error.to_string())
        });
        if wanted.iter().all(|it| page.contains(it)) {
            return;
        }
        assert!(start.elapsed().as_secs() < 60, "{page}");
    }
}

#[test]
fn the_console_names_kinds_after_types_and_answers_while_paused_and_after_a_rollback() {
    let config = ConsoleConfig::default().address(([127, 0, 0, 1], 0));
    let mut app = App::new();
    app.add_plugins((
        TimePlugin,
        plugin(),
        TimerConsolePlugin::with_config(config),
    ));
    app.init_resource::<Log>().register_timer_event::<Note>();
    let mut game = Game(app);
    let orc = game.spawn();
    game.every(orc, Ticks(1), "");
    let savepoint = game.timers().savepoint().unwrap();
    game.frame(50);
    game.timers().roll_back(&savepoint).unwrap();
    let idle = async |cx: Cx<_>| loop {
        cx.sleep(Ticks(1)).await;
    };
    game.timers()
        .spawn_routine(Ticks(0), "patrol", idle)
        .unwrap();

    let kinds = ["app::game::Note", "patrol"];
    wait_for(&mut game, 1, "metrics", &kinds);
    wait_for(&mut game, 0, "page/timers", &kinds);
}
