//! Requests from other threads, on a tape.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use pulsewheel::mailbox::{Address, OwnerPath, Reason, Sender, TimerRequest};
use pulsewheel::{Callback, TimeScale};

use super::*;

pub(super) fn with_mobs(server: &mut Server) {
    let scheduler = &mut server.parts().0.scheduler;
    for mob in [1, 2, 3].map(|key| scheduler.add_owner(key)) {
        let limb = scheduler.add_child(mob, 7).unwrap();
        let timer = Timer::after(Ticks(2)).owner(limb).key(1);
        (scheduler.repeat(timer, Every::rate(Ticks(3)), Action::Heal(0))).unwrap();
    }
}

/// Each sort of request once, a pulse apart.
pub(super) fn send_everything(server: &mut Server) {
    let [one, two, three] = [1, 2, 3].map(OwnerPath::key);
    let scheduler = &server.world().scheduler;
    let limb = (scheduler.find_child(scheduler.find_owner(3).unwrap(), 7)).unwrap();
    let (id, beat) = (
        scheduler.find(Some(limb), 1).unwrap(),
        Address::Path(one.child(7), 1),
    );
    let named = |ticks| TimerRequest::from(Ticks(ticks)).owner(one).target(two);
    let too_deep = (0..20).fold(one, |name, _| name.child(7));
    type Request<'a> = &'a dyn Fn(&Sender<Action>) -> bool;
    let requests: [Request<'_>; 22] = [
        &|to| {
            to.schedule(Timer::at(Tick(4)).urgent().owner(limb), Action::Hit(1))
                .is_ok()
        },
        &|to| to.schedule(ms(600), Action::Hit(2)).is_ok(),
        &|to| to.schedule(named(4).pausing(three), Action::Hit(3)).is_ok(),
        &|to| {
            to.schedule(named(4).holding(two.child(7)), Action::Hit(4))
                .is_ok()
        },
        &|to| {
            to.set(Timer::after(Ticks(30)).key(5), Action::Hit(5))
                .is_ok()
        },
        &|to| {
            to.repeat(
                named(1),
                Every::rate_duration(ms(900)).beats(4),
                Action::Hit(6),
            )
            .is_ok()
        },
        &|to| to.reschedule_at(Address::Key(5), Tick(25)).is_ok(),
        &|to| to.reschedule_after(id, Ticks(5)).is_ok(),
        &|to| to.hasten_by(Address::Owned(limb, 1), Ticks(1)).is_ok(),
        &|to| to.delay_by(beat, Ticks(2)).is_ok(),
        &|to| {
            to.set_every(beat, Every::delay(Ticks(4)).jitter(Ticks(2)))
                .is_ok()
        },
        &|to| to.pause_owner(two).is_ok(),
        &|to| to.hold_owner(limb).is_ok(),
        &|to| to.set_time_scale(one, TimeScale::percent(150)).is_ok(),
        &|to| to.delay_owner(one, Ticks(3)).is_ok(),
        &|to| to.resume_owner(two).is_ok(),
        &|to| to.release_owner(limb).is_ok(),
        &|to| to.elapse(three, Ticks(2)).is_ok(),
        &|to| to.set_parent(two, Some(one)).is_ok(),
        &|to| to.pause_owner(too_deep).is_ok(),
        &|to| to.cancel(id).is_ok(),
        &|to| to.cancel(id).is_ok(),
    ];
    for request in requests {
        assert!(request(&server.context().mailbox().sender()));
        server.pulse();
    }
    pulses(10)(server);
}

#[test]
fn every_sort_of_request_has_the_same_effect_in_a_replay() {
    let mut snapshot = Vec::new();
    let (tape, log) = record(with_mobs, |server| {
        send_everything(server);
        assert_eq!(server.context().mailbox().totals().refused, 2);
        snapshot = server.world().scheduler.snapshot().unwrap();
    });
    let (outcome, server) = tape.play(with_mobs);
    outcome.unwrap();
    assert_eq!(server.world().log, log);
    assert_eq!(server.world().scheduler.snapshot().unwrap(), snapshot);
}

#[test]
fn threads_that_race_the_loop_are_replayed_and_those_of_the_replay_are_turned_away() {
    let with_threads = |server: &mut Server, play: &mut dyn FnMut(&mut Server)| {
        let (sender, is_over) = (server.context().mailbox().sender(), AtomicBool::new(false));
        thread::scope(|scope| {
            for thread in 0..2 {
                let (sender, is_over) = (&sender, &is_over);
                scope.spawn(move || {
                    for it in (0..).take_while(|_| !is_over.load(Relaxed)) {
                        _ = sender.schedule(Ticks(it % 3), Action::Hit(it * 2 + thread));
                        thread::sleep(Duration::from_micros(20));
                    }
                });
            }
            play(server);
            is_over.store(true, Relaxed);
        });
    };
    let until_busy = &mut |server: &mut Server| {
        while server.world().log.len() < 300 {
            server.pulse();
            thread::sleep(Duration::from_micros(200));
        }
    };
    let (tape, log) = record(|_| {}, |server| with_threads(server, until_busy));

    let mut replay = tape.replay();
    let mut server = server_with(replay.configure(PulseConfig::default()));
    let mut outcome = None;
    with_threads(&mut server, &mut |server| {
        outcome = Some(replay.run(server))
    });
    outcome.unwrap().unwrap();
    assert_eq!(server.world().log, log);
    let receipt = server
        .context()
        .mailbox()
        .sender()
        .schedule(Ticks(0), Action::Hit(0));
    assert_eq!(receipt.unwrap().wait().unwrap_err().reason, Reason::Closed);
}

#[test]
fn what_the_set_up_sends_arrives_once() {
    let set_up = |server: &mut Server| {
        let sender = server.context().mailbox().sender();
        sender.schedule(Ticks(0), Action::Hit(1)).unwrap();
        each_pulse(server, "echo", move |_, _| {
            _ = sender.schedule(Ticks(0), Action::Heal(2))
        });
    };
    let (tape, log) = record(set_up, pulses(2));
    assert_eq!(log, ["Hit(1)@0", "Heal(2)@1"]);
    assert_eq!(tape.log(set_up), log);
}

#[test]
fn a_stand_in_takes_the_place_of_a_closure() {
    struct Town(Scheduler<Callback<Town>>, Vec<String>);
    impl Host for Town {
        type Event = Callback<Town>;
        fn scheduler(&mut self) -> &mut Scheduler<Callback<Town>> {
            &mut self.0
        }
    }
    let bell = |kind: String| {
        Callback::new(kind.clone(), move |town: &mut Town, _| {
            town.1.push(kind.clone())
        })
    };
    let set_up = |config| {
        let handle = |town: &mut Town, fired, _: &mut Context<Town>| Callback::run(town, fired);
        PulseLoop::new(config, |scheduler| Town(scheduler, Vec::new()), handle).unwrap()
    };
    let (mut live, tape) = (set_up(PulseConfig::default()), Tape::default());
    let kind = |event: &Callback<Town>| event.kind().to_owned();
    start(&mut live, Recorder::standing_in(tape.clone(), kind));
    (live
        .context()
        .mailbox()
        .sender()
        .schedule(Ticks(0), bell("noon".into())))
    .unwrap();
    live.pulse();
    drop(live);

    let mut replay = Replay::standing_in(Cursor::new(tape.bytes()), bell).unwrap();
    let mut again = set_up(replay.configure(PulseConfig::default()));
    replay.run(&mut again).unwrap();
    assert_eq!(again.world().1, ["noon"]);
}
