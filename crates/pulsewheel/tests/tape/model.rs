//! A seeded game under overload, which uses everything that depends on a clock or a thread. Its
//! replay has a clock that stands still, other budgets and no other threads.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use pulsewheel::mailbox::{Address, Limits, OwnerPath, Sender, TimerRequest};
use pulsewheel::maintenance::Marker;
use pulsewheel::prelude::*;
use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::pulse::{Idle, Priority};
use pulsewheel::tape::{self, Recorder};
use pulsewheel::{Config, ManualClock, Stop, TimeScale};
use serde::{Deserialize, Serialize};

use crate::{Tape, start};

const MOBS: u64 = 12;

#[derive(Clone, Debug, Event, Serialize, Deserialize)]
enum Deed {
    Think(u64),
    Message(u64),
    #[event(job)]
    Job(JobRun),
    #[event(forward)]
    Routine(Routine<Realm>),
}

struct Realm {
    scheduler: Scheduler<Deed>,
    /// The game's own dice, which a replay rolls again.
    dice: Rng,
    log: Vec<(Tick, &'static str, u64)>,
    sender: Option<Sender<Deed>>,
    markers: Vec<Marker>,
    outside: Arc<Mutex<Outside>>,
    /// Other threads emit the first, and the game the second.
    signals: [Signal<u64>; 2],
}

/// All that is different in a replay, where it has no dice.
struct Outside {
    dice: Option<Rng>,
    clock: ManualClock,
}

impl Host for Realm {
    type Event = Deed;

    fn scheduler(&mut self) -> &mut Scheduler<Deed> {
        &mut self.scheduler
    }
}

impl Realm {
    /// Takes some time, during which another thread may act.
    fn work(&mut self, what: &'static str, value: u64) {
        self.log.push((self.scheduler.now(), what, value));
        let Outside { dice, clock } = &mut *self.outside.lock().unwrap();
        let Some(dice) = dice else { return };
        let most = if dice.u8(..50) == 0 { 30_000 } else { 900 };
        clock.advance(Duration::from_micros(dice.u64(..most)));
        if dice.u8(..40) == 0 {
            let id = self.scheduler.pending().next().map(|(id, _)| id);
            let (sender, markers) = (self.sender.as_ref().unwrap(), &self.markers);
            let signal = &self.signals[0];
            thread::scope(|it| _ = it.spawn(|| meddle(dice, sender, markers, signal, id)));
        }
    }

    fn read_socket(&self) -> u64 {
        self.outside.lock().unwrap().dice.as_mut().unwrap().u64(..)
    }
}

fn meddle(
    dice: &mut Rng,
    to: &Sender<Deed>,
    markers: &[Marker],
    signal: &Signal<u64>,
    id: Option<EventId>,
) {
    for _ in 0..dice.u8(1..12) {
        let (mob, ticks) = (OwnerPath::key(dice.u64(..=MOBS)), Ticks(dice.u64(..4)));
        let timer = TimerRequest::from(Timer::after(ticks).key(dice.u64(..3))).owner(mob);
        let address = match id.filter(|_| dice.bool()) {
            Some(id) => id.into(),
            None => Address::Path(mob, dice.u64(..3)),
        };
        let (deed, every) = (
            Deed::Message(dice.u64(..)),
            Every::rate(ticks).jitter(Ticks(1)),
        );
        match dice.u8(..16) {
            0 => _ = to.schedule(Timer::after(ticks).urgent(), deed),
            1 => _ = to.set(timer, deed),
            2 => _ = to.repeat(timer, every.times(3), deed),
            3 => _ = to.schedule(timer.pausing(mob.child(1)), deed),
            4 => _ = to.cancel(Address::Path(mob, dice.u64(..3))),
            5 => _ = to.delay_by(address, ticks),
            6 => _ = to.hasten_by(address, ticks),
            7 => _ = to.reschedule_after(address, ticks),
            8 => _ = to.set_time_scale(mob, TimeScale::percent(dice.u32(50..200))),
            9 => _ = to.elapse(mob, ticks),
            10..=12 => markers[dice.usize(..markers.len())].mark(),
            _ => _ = signal.emit(dice.u64(..)),
        }
    }
}

fn handle(realm: &mut Realm, fired: Fired<Deed>, context: &mut Context<Realm>) {
    match &fired.event {
        Deed::Routine(routine) => return routine.resume(realm, &fired),
        Deed::Think(value) | Deed::Message(value) => realm.work("event", value ^ fired.late.0),
        Deed::Job(_) => unreachable!("the loop runs jobs"),
    }
    match realm.dice.u8(..40) {
        0 => (0..30).for_each(|it| _ = realm.scheduler.schedule(Ticks(1), Deed::Message(it))),
        1 => realm.markers[0].mark(),
        2 => _ = realm.signals[1].emit(realm.dice.u64(..)),
        3 => realm.work("has time", context.has_time().into()),
        4 => context.when_quiet("reset", |realm, _| realm.work("reset", 0)),
        5 => {
            let sent = (realm.sender.as_ref().unwrap()).schedule(Ticks(0), Deed::Message(5));
            realm.work("sent", sent.is_ok().into());
        }
        6 => context.request_reload(|realm, context| {
            let cleared = context.mailbox_mut().clear();
            realm.work("cleared", cleared as u64);
        }),
        _ => {}
    }
}

async fn wander(cx: Cx<Realm>) {
    loop {
        let [foreign, own] = cx.with(|realm| realm.signals.clone());
        let news = || tape::input_async("news", foreign.wait());
        let value = match cx.with(|realm| realm.dice.u8(..5)) {
            0 => cx.timeout(Ticks(3), news()).await,
            1 => cx.timeout(Ticks(2), own.wait()).await,
            2 => {
                let mut both = FuturesUnordered::from_iter([news(), news()]);
                cx.timeout(Ticks(4), both.next()).await.flatten()
            }
            3 => {
                let sender = cx.with(|realm| realm.sender.clone().unwrap());
                match sender.schedule(Ticks(1), Deed::Message(3)) {
                    Ok(receipt) => receipt.await.ok().map(|id| id.to_bits() as u64),
                    Err(_) => cx.timeout(Ticks(1), own.wait()).await,
                }
            }
            _ => {
                for step in 0..25 {
                    cx.with(|realm| realm.work("path", step));
                    cx.checkpoint().await;
                }
                cx.sleep(Ticks(2)).await;
                None
            }
        };
        cx.with(|realm| realm.work("routine", value.unwrap_or(0)));
    }
}

fn set_up(config: PulseConfig, seed: u64, outside: Option<Rng>) -> PulseLoop<Realm> {
    let clock = ManualClock::new();
    let realm = |scheduler| Realm {
        scheduler,
        dice: Rng::with_seed(seed),
        log: Vec::new(),
        sender: None,
        markers: Vec::new(),
        outside: Arc::new(Mutex::new(Outside {
            dice: outside,
            clock: clock.clone(),
        })),
        signals: Default::default(),
    };
    let limits = Limits::default().capacity(10).batch(6);
    let config = config
        .rate(Rate::new(20).unwrap())
        .mailbox(limits)
        .seed(seed);
    let mut server = PulseLoop::with_clock(config, clock.clone(), realm, handle).unwrap();
    populate(server.parts().0);
    add_work(&mut server);
    server
}

fn populate(realm: &mut Realm) {
    for key in 0..MOBS {
        let mob = realm.scheduler.add_owner(key);
        realm.scheduler.add_child(mob, 1).unwrap();
        let timer = Timer::after(Ticks(0)).owner(mob);
        let timer = if key % 3 == 0 { timer.urgent() } else { timer };
        let every = Every::rate(Ticks(1 + key % 3)).jitter(Ticks(1));
        (realm.scheduler.repeat(timer, every, Deed::Think(key))).unwrap();
        realm.scheduler.spawn(timer, "wander", wander).unwrap();
    }
}

fn add_work(server: &mut PulseLoop<Realm>) {
    let (realm, context) = server.parts();
    realm.sender = Some(context.mailbox().sender());
    for number in 0..4 {
        let task = context
            .maintenance_mut()
            .add(move |realm: &mut Realm, upkeep| {
                (0..6)
                    .take_while(|_| upkeep.take(1))
                    .for_each(|_| realm.work("upkeep", number));
            });
        (realm.markers).push(context.maintenance_mut().marker(task).unwrap());
    }
    let commands = Task::each_pulse("commands").priority(Priority::IO_READ);
    let read = |realm: &mut Realm, context: &mut Context<Realm>| {
        let line = tape::input("line", || realm.read_socket());
        realm.work("command", line ^ context.time_left().as_nanos() as u64);
    };
    context.add_task(commands, read).unwrap();
    let sweep = Sweep::new("rooms", Cadence::pulses(3));
    (context.add_sweep(sweep, |realm, _| realm.work("sweep", 0))).unwrap();
    let job = Job::new("census", Every::rate(Ticks(4))).keep_up();
    let count = |realm: &mut Realm, context: &mut Context<Realm>| {
        realm.work("job", 0);
        match context.has_time() {
            true => Outcome::Done,
            false => Outcome::ContinueAfter(Ticks(1)),
        }
    };
    context.add_job(realm, job, count).unwrap();
    context.add_idle(Idle::new("saving"), |realm, context| {
        ((0..20).take_while(|_| context.has_time())).for_each(|row| realm.work("save", row));
    });
}

/// What must be the same after each pulse.
fn state(server: &PulseLoop<Realm>) -> (usize, Vec<u8>) {
    let realm = server.world();
    (realm.log.len(), realm.scheduler.snapshot().unwrap())
}

#[test]
fn an_overloaded_game_replays_to_the_same_world_after_every_pulse() {
    let (mut cut_passes, mut deeds) = (0, std::collections::BTreeSet::new());
    for seed in 0..40 {
        let (mut dice, tape) = (Rng::with_seed(!seed), Tape::default());
        let mut live = set_up(PulseConfig::default(), seed, Some(dice.fork()));
        start(&mut live, Recorder::new(tape.clone()));
        let mut states = Vec::new();
        while states.len() < 60 {
            let before = live.context().now();
            let wait = live.poll().unwrap();
            let clock = live.world().outside.lock().unwrap().clock.clone();
            clock.advance(wait / dice.u32(1..3));
            if live.context().now() > before {
                states.push(state(&live));
                let pass = live.world().scheduler.health().last_pass.unwrap();
                cut_passes += u32::from(pass.stopped_by == Stop::Time);
            }
        }
        live.context().control().stop();
        assert_eq!(live.poll(), None);

        let mut replay = tape::Replay::new(std::io::Cursor::new(tape.bytes())).unwrap();
        let budgets = PulseConfig::default().scheduler(Config::default().event_budget(3));
        let mut again = set_up(replay.configure(budgets), seed, None);
        for (tick, expected) in states.iter().enumerate() {
            let played = replay.pulse(&mut again);
            let played = played.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(played.unwrap().tick, Tick(tick as u64), "seed {seed}");
            assert!(state(&again) == *expected, "seed {seed}, tick {tick}");
        }
        assert_eq!(replay.pulse(&mut again).unwrap(), None, "seed {seed}");
        assert_eq!(replay.ending(), Some(&tape::Ending::Stopped));
        assert!(again.world().log == live.world().log, "seed {seed}");
        assert!(state(&again) == state(&live), "seed {seed}");
        deeds.extend(live.world().log.iter().map(|it| (it.1, it.2.min(1))));
    }
    assert!(
        cut_passes > 600,
        "only {cut_passes} of 2,400 passes were cut"
    );
    for deed in ["has time", "sent", "cleared", "routine"] {
        assert!(
            deeds.contains(&(deed, 0)) && deeds.contains(&(deed, 1)),
            "{deed}"
        );
    }
}

#[test]
fn recording_changes_nothing_in_a_game_that_awaits_no_input() {
    let play = |is_recorded: bool| {
        let mut server = set_up(PulseConfig::default(), 7, Some(Rng::with_seed(8)));
        let scheduler = &mut server.parts().0.scheduler;
        let routines = scheduler
            .pending()
            .filter(|it| matches!(it.1, Deed::Routine(_)));
        Vec::from_iter(routines.map(|it| it.0))
            .into_iter()
            .for_each(|id| _ = scheduler.cancel(id));
        if is_recorded {
            start(&mut server, Recorder::new(Tape::default()));
        }
        (0..100).for_each(|_| server.pulse());
        assert_eq!(server.context().is_recording(), is_recorded);
        server.into_world().log
    };
    assert!(play(true) == play(false));
}
