//! Changes bytes of a real tape, repairs its checksums so that the damage gets in, and replays it.

#![no_main]

use std::fs::File;
use std::io::Cursor;
use std::sync::LazyLock;

use pulsewheel::mailbox::{Address, OwnerPath, TimerRequest};
use pulsewheel::prelude::*;
use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::tape::{Recorder, Replay};
use pulsewheel::{Config, ManualClock, TimeScale};

type Game = PulseLoop<Scheduler<u32>>;

/// It takes no input, since one that the tape lacks panics on purpose.
fn game(config: PulseConfig) -> Game {
    let mut game =
        PulseLoop::with_clock(config, ManualClock::new(), |it| it, |_, _, _| {}).unwrap();
    let (scheduler, context): (&mut Scheduler<u32>, _) = game.parts();
    let mob = scheduler.add_owner(1);
    scheduler.add_child(mob, 2).unwrap();
    let upkeep = context.maintenance_mut().add(|_, _| {});
    let marker = context.maintenance_mut().marker(upkeep).unwrap();
    let task = Task::every("task", Cadence::pulses(2));
    (context.add_task(task, move |_, context| {
        if context.has_time() {
            marker.mark();
        }
    }))
    .unwrap();
    let sweep = Sweep::new("sweep", Cadence::pulses(3)).then("second stage");
    context.add_sweep(sweep, |_, _| {}).unwrap();
    game
}

static TAPE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut game = game(PulseConfig::default().scheduler(Config::default().tag(1)));
    game.pulse();
    let recorder = Recorder::new(File::create(file.path()).unwrap());
    game.parts().1.start_recording(|_, _| Ok(recorder));
    let (sender, mob) = (game.context().mailbox().sender(), OwnerPath::key(1));
    let timer = TimerRequest::from(Timer::after(Ticks(1)).key(3)).owner(mob);
    let every = Every::rate(Ticks(2)).jitter(Ticks(1)).beats(9);
    sender
        .repeat(timer.pausing(mob.child(2)), every, 4)
        .unwrap();
    sender.set_time_scale(mob, TimeScale::percent(130)).unwrap();
    sender.set_every(Address::Path(mob, 3), every).unwrap();
    sender.delay_by(Address::Path(mob, 3), Ticks(1)).unwrap();
    sender.elapse(mob, Ticks(2)).unwrap();
    (0..5).for_each(|_| game.pulse());
    drop(game);
    std::fs::read(file.path()).unwrap()
});

/// Each frame's length is the sound tape's.
fn reseal(tape: &mut [u8]) {
    let mut start = 8;
    while let Some(length) = TAPE[start..].first_chunk() {
        let end = start + 12 + u32::from_le_bytes(*length) as usize;
        let (head, body) = tape[start..end].split_at_mut(12);
        head[..4].copy_from_slice(length);
        head[4..8].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
        let checksum = crc32fast::hash(&head[..8]);
        head[8..].copy_from_slice(&checksum.to_le_bytes());
        start = end;
    }
}

libfuzzer_sys::fuzz_target!(|changes: &[u8]| {
    let mut tape = TAPE.clone();
    for &[low, high, byte] in changes.as_chunks().0 {
        tape[usize::from(u16::from_le_bytes([low, high])) % TAPE.len()] = byte;
    }
    reseal(&mut tape);
    if let Ok(mut replay) = Replay::new(Cursor::new(tape)) {
        let config = PulseConfig::default().scheduler(Config::default().start_at(Tick(1)));
        let mut game = game(replay.configure(config));
        let outcome = replay.run(&mut game);
        assert!(outcome.is_ok() || !changes.is_empty(), "{outcome:?}");
        game.world().check_invariants().unwrap();
    }
});
