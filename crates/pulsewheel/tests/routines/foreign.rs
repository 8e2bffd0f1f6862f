//! Awaiting other threads.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use pulsewheel::mailbox::Mailbox;

use crate::world::*;

/// Runs a host that sleeps whenever nothing is due, so a lost wake fails it.
fn run_sleepily(world: &mut World) {
    let (rouse, roused) = mpsc::channel();
    world.scheduler.on_wake(move || _ = rouse.send(()));
    while !world.scheduler.is_empty() {
        match world.scheduler.next_deadline() {
            Some(_) => _ = world.tick(),
            None => roused
                .recv_timeout(Duration::from_secs(60))
                .expect("a wake was lost"),
        }
    }
}

#[test]
fn a_routine_awaits_a_mailbox_receipt() {
    let (mut world, mut mailbox) = (World::new(), Mailbox::new());
    let sender = mailbox.sender();
    world.start(async move |cx| {
        let receipt = sender
            .schedule(Ticks(5), Action::Say("posted".into()))
            .unwrap();
        let id = cx.timeout(Ticks(9), receipt).await.unwrap().unwrap();
        cx.with(|world| world.say(world.scheduler.remaining(id).unwrap()));
    });
    world.run_to(3);
    mailbox.apply(&mut world.scheduler);
    world.run_to(12);
    assert_eq!(world.said(), "3 5, 8 posted");
}

#[test]
fn a_routine_awaits_a_tokio_task_and_wakes_a_host_that_sleeps() {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap();
    let (start, started) = oneshot::async_channel();
    let (stop, stopped) = oneshot::async_channel::<()>();
    let task = runtime.spawn(async { started.await.unwrap() });
    let worker = thread::spawn(move || _ = runtime.block_on(stopped));

    let mut world = World::new();
    world.start(async move |cx| say(cx, task.await.unwrap()));
    world.tick();
    thread::spawn(move || start.send("path found").unwrap());
    run_sleepily(&mut world);
    assert_eq!(world.said(), "1 path found");
    drop(stop);
    worker.join().unwrap();
}

#[test]
fn no_wake_from_other_threads_is_lost() {
    const ROUNDS: u64 = 2_000;
    let mut world = World::new();
    let threads = [(); 3].map(|()| {
        let (ask, asked) = mpsc::channel::<(Signal<u64>, oneshot::Sender<u64>)>();
        world.start(async move |cx| {
            let mut sum = 0;
            for _ in 0..ROUNDS {
                let (signal, (answer, answered)) = (Signal::new(), oneshot::async_channel());
                let emitted = signal.wait();
                ask.send((signal, answer)).unwrap();
                sum += emitted.await + answered.await.unwrap();
            }
            say(cx, sum);
        });
        thread::spawn(move || {
            for (signal, answer) in asked {
                signal.emit(1);
                answer.send(1).unwrap();
            }
        })
    });
    run_sleepily(&mut world);
    threads.into_iter().for_each(|it| it.join().unwrap());
    let sums = Vec::from_iter(world.log.iter().map(|(_, sum)| sum.parse::<u64>().unwrap()));
    assert_eq!(sums, [2 * ROUNDS; 3]);
}
