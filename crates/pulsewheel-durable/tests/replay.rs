//! A game whose deadlines come from a real store, recorded and replayed.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use pulsewheel::pulse::{Context, PulseConfig, PulseLoop, Task};
use pulsewheel::tape::{self, Recorder, Replay};
use pulsewheel::{Fired, Host, Scheduler, Ticks};
use pulsewheel_durable::{Deadline, Delivery, Error, IfExists, Queue, Store, Worker};

struct World {
    scheduler: Scheduler<Delivery>,
    worker: Option<Worker>,
    log: Vec<String>,
    held: Vec<Delivery>,
}

impl Host for World {
    type Event = Delivery;

    fn scheduler(&mut self) -> &mut Scheduler<Delivery> {
        &mut self.scheduler
    }
}

/// The sample was recorded from this game, so it must not change.
fn set_up(config: PulseConfig) -> PulseLoop<World> {
    let world = |scheduler| World {
        scheduler,
        worker: None,
        log: Vec::new(),
        held: Vec::new(),
    };
    let handle = |world: &mut World, fired: Fired<Delivery>, _: &mut Context<World>| {
        let it = fired.event;
        let facts = (it.key(), it.payload(), it.due(), it.runs(), it.attempt());
        let (token, is_stale) = (it.token(), it.is_stale());
        (world.log).push(format!("{facts:?} {token} {is_stale}"));
        if is_stale || it.key() != "ban" {
            return world.held.push(it);
        }
        tape::input("pardon", || {
            drop(world.worker.as_ref().unwrap().cancel("ban"))
        });
        _ = world.scheduler.schedule(Ticks(1), it);
    };
    let mut server = PulseLoop::new(config, world, handle).unwrap();
    let count = |world: &mut World, _: &mut Context<World>| tape::check("log", || world.log.len());
    (server.parts().1.add_task(Task::each_pulse("audit"), count)).unwrap();
    server
}

fn open(folder: &Path) -> Store {
    Store::open(&format!("sqlite:{}", folder.join("game.db").display())).unwrap()
}

/// Its worker still holds the auction.
fn record(folder: &Path) -> PulseLoop<World> {
    let (mut store, mut server) = (open(folder), set_up(PulseConfig::default()));
    for key in ["auction", "ban"] {
        let deadline = Deadline::after(key, Duration::ZERO).payload([0, 255]);
        (Queue::default().put(&mut store, &deadline, IfExists::Keep)).unwrap();
    }
    let (world, context) = server.parts();
    let sender = context.mailbox().sender();
    world.worker = Some(Worker::spawn(store, Queue::default(), sender, |it| it).unwrap());
    let file = File::create(folder.join("tape")).unwrap();
    context.start_recording(|_, _| Ok(Recorder::new(file)));
    let began = Instant::now();
    while server.world().held.len() < 2 {
        assert!(began.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
        server.pulse();
    }
    server.parts().1.stop_recording();
    server
}

fn play(tape: impl Read + Send + 'static) -> World {
    let mut replay = Replay::new(tape).unwrap();
    let mut server = set_up(replay.configure(PulseConfig::default()));
    replay.run(&mut server).unwrap();
    server.into_world()
}

#[test]
fn deliveries_and_their_staleness_are_replayed_without_a_store() {
    let folder = tempfile::tempdir().unwrap();
    let live = record(folder.path());
    let again = play(File::open(folder.path().join("tape")).unwrap());
    assert_eq!(again.log, live.world().log);
    let is_stale = again.log.iter().map(|line| line.ends_with("true"));
    assert_eq!(Vec::from_iter(is_stale), [false, false, true]);
}

#[test]
fn a_replayed_delivery_cannot_settle_the_real_one() {
    let folder = tempfile::tempdir().unwrap();
    let live = record(folder.path());
    let again = play(File::open(folder.path().join("tape")).unwrap());
    let (mut store, queue) = (open(folder.path()), Queue::default());
    let (real, replayed) = (&live.world().held[0], &again.held[0]);
    assert_eq!((replayed, replayed.key()), (real, "auction"));
    assert!(matches!(
        queue.acknowledge(&mut store, replayed),
        Err(Error::Stale)
    ));
    assert!(matches!(
        queue.fail(&mut store, replayed, "no"),
        Err(Error::Stale)
    ));
    queue.acknowledge(&mut store, real).unwrap();
}

#[test]
fn a_delivery_is_stored_nowhere_else() {
    let delivery = play(&include_bytes!("deliveries.v1.tape")[..])
        .held
        .remove(0);
    let error = serde_json::to_string(&delivery).unwrap_err();
    assert_eq!(
        error.to_string(),
        "a delivery can be put on a tape, but not stored"
    );
    assert!(
        serde_json::from_str::<Delivery>("{}")
            .unwrap_err()
            .to_string()
            .contains("not stored")
    );
}

#[test]
fn the_sample_of_version_1_has_its_deliveries() {
    let held = play(&include_bytes!("deliveries.v1.tape")[..]).held;
    let facts = held
        .iter()
        .map(|it| (it.key(), it.payload(), it.attempt(), it.token()));
    let payload = &[0, 255][..];
    assert_eq!(
        Vec::from_iter(facts),
        [("auction", payload, 1, 1), ("ban", payload, 1, 1)]
    );
}
