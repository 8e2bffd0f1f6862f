//! Every sleep is raced against a plain timer that has the same owner and length, while the owner's
//! time is changed at random, between ticks and by the routine itself. They must end on one tick.

use std::pin::Pin;

use fastrand::Rng;
use futures_util::StreamExt;
use futures_util::future::{join_all, select_all};
use futures_util::stream::FuturesUnordered;
use pulsewheel::diagnostics::Query;

use crate::world::*;

type Part = Pin<Box<dyn Future<Output = ()> + Send>>;

/// The plain timer. It says its name when it fires, and this says it again when the sleep ends.
struct Twin(Cx<World>, EventId, String);

impl Drop for Twin {
    fn drop(&mut self) {
        self.0.try_with(|world| {
            if world.scheduler.cancel(self.1).is_err() {
                world.say(&self.2);
            }
        });
    }
}

async fn sleep_beside_twin(cx: Cx<World>, owner: Owner, ticks: Ticks, name: String) {
    let timer = Timer::after(ticks).owner(owner).urgent();
    let id = cx.with(|world| world.scheduler.schedule(timer, Action::Say(name.clone())));
    let twin = Twin(cx, id.unwrap(), name);
    cx.sleep(ticks).await;
    if cx.with(|world| world.scheduler.get(twin.1).is_some()) {
        say(cx, "a sleep ended early");
    }
}

fn change_time(scheduler: &mut Scheduler<Action>, owner: Owner, random: &mut Rng) {
    let ticks = Ticks(random.u64(..6));
    let scale = TimeScale::thousandths(random.u32(200..3_000));
    let timers = scheduler.inspect(&Query::all()).timers;
    let any_is_late = timers.iter().any(|it| it.deadline < scheduler.now());
    let result = match random.u32(..12) {
        0 => scheduler.pause_owner(owner),
        1 => scheduler.hold_owner(owner),
        2..5 => scheduler.resume_owner(owner),
        5..8 => scheduler.release_owner(owner),
        // A delay puts off a timer that is overdue, but a sleep that is over stays over.
        8 if !any_is_late => scheduler.delay_owner(owner, ticks),
        9 => scheduler.elapse(owner, ticks),
        _ => scheduler.set_time_scale(owner, scale),
    };
    result.unwrap();
}

async fn wander(cx: Cx<World>, owner: Owner, nudge: Signal<()>, mut random: Rng) {
    loop {
        let mut parts = Vec::<Part>::new();
        for _ in 0..random.usize(1..5) {
            let (ticks, name) = (Ticks(random.u64(1..12)), random.u64(..).to_string());
            parts.push(Box::pin(sleep_beside_twin(cx, owner, ticks, name)));
        }
        let (mut dice, nudged) = (random.fork(), nudge.wait());
        parts.push(Box::pin(async move {
            if dice.u32(..3) == 0 {
                cx.with(|world| change_time(&mut world.scheduler, owner, &mut dice));
            }
            nudged.await;
        }));
        match random.u32(..4) {
            0 => drop(join_all(parts).await),
            1 => drop(select_all(parts).await),
            2 => drop(FuturesUnordered::from_iter(parts).count().await),
            _ => drop(FuturesUnordered::from_iter(parts).next().await),
        }
    }
}

#[test]
fn sleeps_agree_with_plain_timers_whatever_is_done_to_their_time() {
    let seeds = std::env::var("PULSEWHEEL_SEEDS").map_or(150, |it| it.parse().unwrap());
    let mut compared = 0;
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        // With a share that never ends, every twin fires before any routine's turn.
        let mut world = World::with(Config::unbounded().urgent_share(90));
        let (nudge, mut owners) = (Signal::new(), vec![world.orc]);
        for key in 2..5 {
            let owner = world.scheduler.add_owner(key);
            world.scheduler.set_parent(owner, Some(world.orc)).unwrap();
            owners.push(owner);
            let (nudge, dice) = (nudge.clone(), random.fork());
            let timer = Timer::after(Ticks(0)).owner(owner);
            let body = move |cx| wander(cx, owner, nudge, dice);
            world.scheduler.spawn(timer, "wander", body).unwrap();
        }
        for tick in 0..400 {
            world.tick();
            let mut names = Vec::from_iter(world.log.drain(..).map(|(_, name)| name));
            names.sort();
            let in_pairs = names.chunk_by(String::eq).all(|it| it.len() == 2);
            assert!(in_pairs, "seed {seed}, tick {tick}: {names:?}");
            assert!(!names.iter().any(|it| it.contains("early")), "seed {seed}");
            compared += names.len() as u64 / 2;
            if random.bool() {
                change_time(
                    &mut world.scheduler,
                    *random.choice(&owners).unwrap(),
                    &mut random,
                );
            }
            if random.u32(..5) == 0 {
                nudge.emit(());
            }
        }
        assert_eq!(
            world
                .scheduler
                .pending()
                .filter(|it| matches!(it.1, Action::Routine(_)))
                .count(),
            3
        );
    }
    assert!(compared > 30 * seeds, "only {compared} sleeps ended");
}
