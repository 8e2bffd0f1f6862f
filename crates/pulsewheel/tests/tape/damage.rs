//! Tapes that are cut short, damaged, or from another release.

use pulsewheel::pulse::Idle;
use pulsewheel::tape;

use super::mailbox::{send_everything, with_mobs};
use super::*;

/// It has every sort of entry. The sample was recorded from it, so it must not change.
fn sampled_game(prices: &Signal<u64>) -> impl Fn(&mut Server) {
    move |server| {
        with_mobs(server);
        let (world, context) = server.parts();
        let (prices, sender) = (prices.clone(), context.mailbox().sender());
        let trade = move |cx: Cx<World>| async move {
            let price = tape::input_async("price", prices.wait()).await;
            cx.with(|world| world.note(price));
        };
        world.scheduler.spawn(Ticks(0), "trader", trade).unwrap();
        let job = Job::new("census", Every::rate(Ticks(9)));
        context.add_job(world, job, |_, _| Outcome::Done).unwrap();
        let upkeep = context.maintenance_mut().add(|world: &mut World, upkeep| {
            while upkeep.take(1) {
                world.clock.advance(ms(15));
                world.note("upkeep");
            }
        });
        let marker = context.maintenance_mut().marker(upkeep).unwrap();
        context.add_idle(Idle::saving(), |world, context| {
            world.note(format!("{} {:?}", context.has_time(), context.time_left()));
            if context.now() == Tick(30) {
                context.set_job_enabled(world, "census", false).unwrap();
            }
        });
        each_pulse(server, "io", move |world, context| {
            tape::check("log", || world.log.len());
            world.note(tape::input("line", || fastrand::u8(..)));
            match context.now().0 {
                27 => marker.mark(),
                28 => _ = sender.schedule(Ticks(0), Action::Heal(9)),
                26 => world.note(format!("{:?}", tape::input("sent", || Some(())))),
                29 => _ = context.mailbox_mut().clear(),
                31 => tape::input("fault", || panic!("no socket")),
                _ => {}
            }
        });
        (server
            .context()
            .remote()
            .request_reload(|world, _| world.note("reload")))
        .unwrap();
    }
}

fn record_sampled_game() -> (Tape, Vec<String>) {
    let prices = Signal::new();
    record(sampled_game(&prices), |server| {
        send_everything(server);
        prices.emit(40);
        (0..2).for_each(|_| _ = server.poll());
        server.context().control().stop();
        server.poll();
    })
}

/// How it ended, how many pulses it played, and its log.
fn play(bytes: &[u8]) -> (Result<Ending, Error>, usize, Vec<String>) {
    let mut replay = match open(bytes.into()) {
        Ok(replay) => replay,
        Err(error) => return (Err(error), 0, Vec::new()),
    };
    let mut server = server_with(replay.configure(PulseConfig::default()));
    sampled_game(&Signal::new())(&mut server);
    let outcome = replay
        .run(&mut server)
        .map(|()| replay.ending().unwrap().clone());
    (
        outcome,
        server.context().now().0 as usize,
        server.into_world().log,
    )
}

#[test]
fn the_sample_of_version_1_plays_to_its_recorded_world() {
    let (outcome, _, log) = play(include_bytes!("v1.tape"));
    assert_eq!(outcome.unwrap(), Ending::Stopped);
    assert_eq!(log, Vec::from_iter(include_str!("v1.log").lines()));
}

#[test]
fn a_tape_cut_at_any_byte_plays_up_to_its_last_whole_pulse() {
    let (tape, log) = record_sampled_game();
    let (bytes, mut most) = (tape.bytes(), 0);
    for length in (0..bytes.len()).step_by(7) {
        let (outcome, pulses, played) = play(&bytes[..length]);
        match outcome {
            Err(Error::Empty) => assert!(length < 400),
            outcome => assert_eq!(outcome.unwrap(), Ending::Truncated),
        }
        assert!(
            (most..=most + 1).contains(&pulses) && log.starts_with(&played),
            "{length}"
        );
        assert!(
            played
                .last()
                .is_none_or(|last| last.starts_with("true") || last.starts_with("false"))
        );
        most = pulses;
    }
    assert_eq!(most, 33);
}

#[test]
fn zeros_after_a_loss_of_power_are_an_end_and_not_damage() {
    let mut bytes = record_sampled_game().0.bytes();
    let (half, length) = (bytes.len() / 2, bytes.len());
    let expected = play(&bytes[..half]).1;
    bytes[half..length].fill(0);
    let (outcome, pulses, _) = play(&bytes);
    assert!(outcome.unwrap() == Ending::Truncated && (expected..=expected + 1).contains(&pulses));
}

#[test]
fn a_changed_byte_is_found_before_its_pulse_is_played() {
    let (tape, log) = record_sampled_game();
    let bytes = tape.bytes();
    for place in (8..bytes.len()).step_by(11) {
        let mut changed = bytes.clone();
        changed[place] ^= 0x10;
        let (outcome, _, played) = play(&changed);
        let is_placed = |offset| (place.saturating_sub(400)..=place).contains(&(offset as usize));
        assert!(
            matches!(outcome, Err(Error::Damaged { offset, .. }) if is_placed(offset)),
            "{place}"
        );
        assert!(log.starts_with(&played));
    }
}

#[test]
fn other_bytes_and_later_versions_are_refused_by_name() {
    let snapshot = Scheduler::<u8>::new().snapshot().unwrap();
    let message = |bytes: &[u8]| open(bytes.into()).unwrap_err().to_string();
    assert_eq!(message(&snapshot), "the bytes are not a pulsewheel tape");
    assert_eq!(
        message(b"PWTP\x02\0\0\0"),
        "the tape is in format version 2, but this release reads up to 1"
    );
}
