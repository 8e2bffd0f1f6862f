//! A real thread. A pulse hangs by waiting for the watchdog's own message.

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use pulsewheel::Tick;
use pulsewheel::pulse::profiler::{Category, Hang, ProfilerConfig};

use crate::support::{Game, ms};

const LIMIT: Duration = ms(200);

fn watched() -> (Game, Receiver<Hang>) {
    let (sender, hangs) = channel();
    let config = ProfilerConfig::default()
        .watchdog(LIMIT)
        .on_hang(move |hang| sender.send(hang.clone()).unwrap());
    (Game::with(config), hangs)
}

fn next(hangs: &Receiver<Hang>) -> Hang {
    hangs
        .recv_timeout(ms(60_000))
        .expect("the watchdog reports the hang")
}

#[test]
fn each_hang_names_its_pulse_and_innermost_span() {
    let (mut game, hangs) = watched();
    for (tick, name) in [(0, "mobiles"), (1, "rooms")] {
        game.pulse(|game| {
            game.around("sweeps", Category::Sweeps, |game| {
                game.around(name, Category::Sweep, |game| {
                    game.task("finished", 1);
                    let hang = next(&hangs);
                    assert_eq!((hang.tick, hang.name.as_deref()), (Tick(tick), Some(name)));
                    assert_eq!((hang.category, hang.lasted), (Some(Category::Sweep), LIMIT));
                });
            });
        });
    }
    drop(game);
    // This ends only because the thread has, and its sender with it.
    assert_eq!(hangs.iter().count(), 0);
}

#[test]
fn idle_work_of_a_frozen_loop_may_wait_as_long_as_it_was_allowed() {
    let (mut game, hangs) = watched();
    game.profiler.allow_idle(ms(100));
    game.around("sockets", Category::Idle, |_| {
        assert_eq!(next(&hangs).lasted, LIMIT + ms(100))
    });
}

#[test]
fn a_sleeping_loop_is_left_alone() {
    let (mut asleep, false_alarms) = watched();
    asleep.pulse(|game| game.task("input", 1));
    let (mut witness, hangs) = watched();
    for _ in 0..3 {
        witness.pulse(|_| assert_eq!(next(&hangs).name, None));
    }
    drop(asleep);
    assert_eq!(false_alarms.iter().count(), 0);
}
