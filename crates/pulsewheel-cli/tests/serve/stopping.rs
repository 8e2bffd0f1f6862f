use rustix::process::Signal;

use crate::*;

#[test]
fn the_usual_signals_save_everything() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        // Nothing else would save within this test.
        let server = Server::start("calendar.hour = '1h'\nevery.room_saving = '1h'");
        let mut bob = Player::log_in(&server, "bob");
        bob.ask("get sword\neast\ndrop sword\neast\nsay done", "\"done\"");
        let (status, folder) = server.stop(signal);
        assert!(status.success());
        assert!(bob.until_closed().contains("The world is closing."));
        // `game.db` alone must hold it all.
        for log in ["game.db-wal", "game.db-shm"] {
            _ = std::fs::remove_file(folder.path().join("pulsewheel-data").join(log));
        }

        let server = Server::start_in(folder);
        let mut bob = Player::log_in(&server, "bob");
        bob.ask("look", "A yard");
        bob.ask("west", "A humming sword is here.");
    }
}

/// It is killed by the game's clock, with no look at what has been saved.
#[test]
fn sigkill_loses_less_than_an_hour_behind_a_backlog_of_script_timers() {
    const HOUR: u32 = 120;
    // One timer runs in a pulse, so the backlog is the same on any machine. `onSpec` is no timer.
    const BACKLOG: &str = "
        for _ = 1, 2000 do every(1, function() end) end
        function onSpec(me)
            saved.pulses = (saved.pulses or 0) + 1
            tell(me, 'pulse ' .. saved.pulses .. '.')
        end";
    let server = Server::start(&format!(
        "calendar.hour = {HOUR}
        every = {{ players = 1, room_saving = '1h' }}
        scripts = {{ tick_time = '1s', total_tick_time = '1s' }}
        pulse.scheduler = {{ event_budget = 1, catch_up_events = 0 }}"
    ));
    let (_, folder) = server.stop(Signal::TERM);
    let script = folder.path().join("pulsewheel-data/scripts/player.lua");
    std::fs::write(script, BACKLOG).unwrap();
    let next_pulse = |player: &mut Player| -> u32 {
        player.until("Pulse ");
        player.until(".").trim_end_matches('.').parse().unwrap()
    };

    let server = Server::start_in(folder);
    let mut bob = Player::log_in(&server, "bob");
    bob.until("Pulse 30.");
    bob.ask("get sword\neast\ndrop sword\neast\nsay done", "\"done\"");
    let done = next_pulse(&mut bob);
    bob.until(&format!("Pulse {}.", done + HOUR - 1));

    let server = Server::start_in(server.stop(Signal::KILL).1);
    let mut bob = Player::log_in(&server, "bob");
    assert!(next_pulse(&mut bob) > done);
    let seen = bob.ask("look\nwest\nsay done", "\"done\"");
    assert!(seen.contains("A yard"), "{seen}");
    assert!(seen.contains("A humming sword is here."), "{seen}");
}

/// Two players sell one sword back and forth, and the server is killed at a random moment.
#[test]
fn sigkill_never_duplicates_or_loses_an_auctioned_item_or_its_price() {
    let mut server = Server::start(
        "every.auction = 2\ncalendar.hour = '1000h'\nlimits.logins_per_minute = 1000",
    );
    let mut dice = fastrand::Rng::with_seed(8);
    Player::log_in(&server, "ann").ask("save", "Saved.");
    Player::log_in(&server, "bob").ask("get sword\nsave", "Saved.");
    for round in 0..12 {
        let mut players = ["ann", "bob"].map(|name| Player::log_in(&server, name));
        eventually(|| {
            players[0]
                .ask("auction\nsay so", "\"so\"")
                .contains("Nothing is for sale.")
                .then_some(())
        });
        let has_it = players.each_mut().map(|player| {
            player.ask("inventory", "You carry ");
            player.until("\r\n").matches("sword").count()
        });
        assert_eq!(has_it[0] + has_it[1], 1, "round {round}");

        let seller = has_it[1];
        players[seller].ask("auction sword", "offers a humming sword");
        players[1 - seller].send("bid 3");
        std::thread::sleep(Duration::from_millis(dice.u64(..320)));
        let (_, folder) = server.stop(Signal::KILL);

        let totals = "SELECT (SELECT count(*) FROM items), \
                      (SELECT sum(sheet ->> 'gold') FROM players) + (SELECT coalesce(sum(bid), 0) FROM auction)";
        let totals =
            server::database(&folder).query_row(totals, [], |row| <(u32, u32)>::try_from(row));
        assert_eq!(totals.unwrap(), (1, 200), "round {round}");
        server = Server::start_in(folder);
    }
}
