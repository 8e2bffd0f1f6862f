//! A recording that cannot go on ends, says why, and never harms the game.

use std::sync::mpsc;

use pulsewheel::tape;
use serde::ser::Error as _;

use super::*;

fn counting(server: &mut Server) {
    each_pulse(server, "io", |world, _| {
        world.note(tape::input("line", || "look".to_owned()))
    });
}

#[derive(Clone, Deserialize)]
struct Unwritable(bool);

impl Serialize for Unwritable {
    fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        assert!(!self.0, "it panics");
        Err(S::Error::custom("it is a socket"))
    }
}

#[test]
fn an_input_that_cannot_be_serialized_ends_the_tape_before_its_pulse() {
    for (panics, why) in [(false, "it is a socket"), (true, "it panics")] {
        let set_up = move |server: &mut Server| {
            each_pulse(server, "io", move |world, context| {
                if context.now() == Tick(2) {
                    tape::input("peer", || Unwritable(panics));
                }
                world.note("io");
            })
        };
        let (tape, log) = record(set_up, |server| {
            pulses(4)(server);
            assert!(!server.context().is_recording());
        });
        let reason =
            format!("the task \"io\" has an input \"peer\" that cannot be serialized: {why}");
        assert_eq!(log.len(), 4);
        assert_eq!(
            reason_for_ending(&tape, set_up),
            (reason, log[..2].to_vec())
        );
    }
}

#[test]
fn an_event_that_cannot_be_serialized_is_still_delivered() {
    let (mut server, tape) = (server_with(PulseConfig::default()), Tape::default());
    start(
        &mut server,
        Recorder::standing_in(tape.clone(), |_| Unwritable(false)),
    );
    (server
        .context()
        .mailbox()
        .sender()
        .schedule(Ticks(0), Action::Hit(1)))
    .unwrap();
    server.pulse();
    assert_eq!(server.world().log, ["Hit(1)@0"]);
    let reason = "the mailbox had an event that cannot go on the tape: \"hit\": it is a socket";
    assert_eq!(reason_for_ending(&tape, |_| {}).0, reason);
}

#[test]
fn a_start_that_cannot_be_serialized_is_logged_and_records_nothing() {
    let mut server = server_with(PulseConfig::default());
    let recorder = Recorder::new(Tape::default()).starting_from(&Unwritable(false));
    start(&mut server, recorder);
    let lines = capture::logged(|| server.pulse());
    assert!(!server.context().is_recording());
    assert!(lines.concat().contains("it is a socket"), "{lines:?}");
}

#[test]
fn a_tape_ends_at_its_limit_with_whole_pulses() {
    let (mut server, tape) = (server_with(PulseConfig::default()), Tape::default());
    counting(&mut server);
    start(&mut server, Recorder::new(tape.clone()).max_bytes(2_000));
    pulses(100)(&mut server);
    let log = server.into_world().log;
    let (reason, played) = reason_for_ending(&tape, counting);
    assert_eq!(reason, "it reached its limit of 2000 bytes");
    assert!(played.len() > 10 && log.starts_with(&played));
    assert!((1_900..2_100).contains(&tape.bytes().len()));
}

#[test]
fn a_full_disk_ends_the_recording_and_not_the_game() {
    let mut server = server_with(PulseConfig::default());
    start(&mut server, Recorder::new(Cursor::new([0; 300])));
    while server.context().is_recording() {
        server.pulse();
        std::thread::sleep(ms(1));
    }
    let tick = server.context().now();
    server.pulse();
    assert_eq!(server.context().now(), tick + Ticks(1));
}

/// It writes nothing until its sender is dropped.
struct Stuck(mpsc::Receiver<()>);

impl Write for Stuck {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        _ = self.0.recv();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_new_tape_does_not_wait_for_the_last_to_be_written() {
    let (mut server, (unstick, stuck)) = (server_with(PulseConfig::default()), mpsc::channel());
    start(&mut server, Recorder::new(Stuck(stuck)));
    server.pulse();
    start(&mut server, Recorder::new(Tape::default()));
    each_pulse(&mut server, "operator", |_, context| {
        context.stop_recording()
    });
    pulses(2)(&mut server);
    assert!(!server.context().is_recording());
    drop(unstick);
}

#[test]
fn a_file_that_cannot_be_opened_is_logged() {
    let mut server = server_with(PulseConfig::default());
    server
        .parts()
        .1
        .start_recording(|_, _| Err("no such folder".into()));
    let lines = capture::logged(|| server.pulse());
    assert_eq!(
        lines,
        ["the recording has failed reason=\"no such folder\""]
    );
    assert!(!server.context().is_recording());
}

#[test]
fn a_replay_is_told_that_it_is_recording_and_begins_no_tape() {
    let set_up = |server: &mut Server| {
        each_pulse(server, "operator", |world, context| {
            world.note(context.is_recording());
            if context.now() == Tick(1) {
                context.start_recording(|world, _| {
                    world.note("another tape");
                    Ok(Recorder::new(Tape::default()))
                });
            }
        });
    };
    let (tape, log) = record(set_up, pulses(3));
    assert_eq!(log, ["true@0", "true@1", "another tape@2", "true@2"]);
    let (outcome, mut server) = tape.play(set_up);
    outcome.unwrap();
    server.pulse();
    assert_eq!(server.world().log, ["true@0", "true@1", "false@2"]);
}

#[test]
fn a_disk_that_is_stuck_holds_up_no_pulse_and_takes_bounded_memory() {
    let (mut server, (_unstick, stuck)) = (server_with(PulseConfig::default()), mpsc::channel());
    each_pulse(&mut server, "io", |_, _| {
        _ = tape::input("map", || "x".repeat(1 << 20))
    });
    start(&mut server, Recorder::new(Stuck(stuck)));
    pulses(60)(&mut server);
    assert!(server.context().is_recording());
    let lines = capture::logged(|| pulses(10)(&mut server));
    assert!(!server.context().is_recording());
    assert!(lines.concat().contains("fell 64 MiB behind"), "{lines:?}");
}

#[test]
fn a_task_that_stops_the_recording_has_its_pulse_on_the_tape() {
    let set_up = |server: &mut Server| {
        counting(server);
        each_pulse(server, "operator", |_, context| {
            if context.now() == Tick(2) {
                context.stop_recording();
            }
        });
    };
    let (tape, log) = record(set_up, pulses(5));
    assert_eq!(tape.log(set_up), log[..3]);
}

#[test]
fn a_replay_tells_how_long_each_pulse_took_then_and_now() {
    let costing = |millis: u64| {
        move |it: &mut Server| {
            each_pulse(it, "rooms", move |world, _| world.clock.advance(ms(millis)))
        }
    };
    let mut replay = record(costing(300), pulses(1)).0.replay();
    let mut server = server_with(replay.configure(PulseConfig::default()));
    costing(20)(&mut server);
    let played = replay.pulse(&mut server).unwrap().unwrap();
    assert_eq!((played.recorded, played.replayed), (ms(300), ms(20)));
}

#[test]
fn a_loop_goes_on_live_after_its_replay() {
    let (outcome, mut server) = record(counting, pulses(2)).0.play(counting);
    outcome.unwrap();
    server.pulse();
    (server
        .context()
        .mailbox()
        .sender()
        .schedule(Ticks(0), Action::Hit(1)))
    .unwrap();
    server.pulse();
    assert_eq!(server.world().log[2..], ["look@2", "Hit(1)@3", "look@3"]);
}
