//! The combinators of `futures-lite` and `futures-util`.

use std::pin::pin;

use futures_lite::future::{or, poll_once, race, yield_now, zip};
use futures_util::future::{Either, join_all, select};
use futures_util::stream::{self, FuturesUnordered};
use futures_util::{FutureExt, StreamExt};

use crate::world::*;

/// What it said, and how many turns it took.
fn play<F: Future<Output = ()> + Send + 'static>(
    body: impl FnOnce(Cx<World>) -> F,
) -> (String, u64) {
    let mut world = World::new();
    world.start(body);
    world.run_to(200);
    assert!(world.scheduler.is_empty());
    (world.said(), world.scheduler.health().totals.ran)
}

#[test]
fn zip_or_and_race() {
    let played = play(async |cx| {
        zip(say_after(cx, 5, "b"), say_after(cx, 2, "a")).await;
        or(say_after(cx, 9, "never"), say_after(cx, 1, "c")).await;
        race(say_after(cx, 2, "d"), say_after(cx, 9, "never")).await;
        say_after(cx, 20, "e").await;
    });
    assert_eq!(
        played,
        ("2 a, 5 b, 6 c, 8 d, 28 e".into(), 6),
        "a sleep that lost takes no turn"
    );
}

#[test]
fn yielding_goes_on_in_the_next_pass() {
    let played = play(async |cx| {
        for text in ["a", "b"] {
            yield_now().await;
            say(cx, text);
        }
    });
    assert_eq!(played, ("1 a, 2 b".into(), 3));
}

#[test]
fn the_loser_of_a_select_keeps_its_time() {
    let played = play(async |cx| {
        let Either::Right(((), long)) = select(cx.sleep(Ticks(9)), cx.sleep(Ticks(2))).await else {
            panic!("the long sleep won");
        };
        say_after(cx, 3, "between").await;
        long.await;
        say(cx, "long");
    });
    assert_eq!(played.0, "5 between, 9 long");
}

#[test]
fn dropping_one_of_two_sleeps_that_end_together_leaves_the_other() {
    let played = play(async |cx| {
        let (mut first, mut second) = (cx.sleep(Ticks(9)), cx.sleep(Ticks(9)));
        cx.timeout(Ticks(1), zip(&mut first, &mut second)).await;
        zip(second, async move { drop(first) }).await;
        say(cx, "second");
    });
    assert_eq!(played.0, "9 second");
}

#[test]
fn sleeps_that_are_polled_many_times_and_dropped_take_no_turn() {
    let played = play(async |cx| {
        let mut sleeps = Vec::from([2, 3, 4].map(|ticks| cx.sleep(Ticks(ticks))));
        while !sleeps.is_empty() {
            for _ in 0..2 {
                for sleep in &mut sleeps {
                    poll_once(sleep).await;
                }
            }
            drop(sleeps.remove(0));
        }
        say_after(cx, 10, "awake").await;
    });
    assert_eq!(played, ("10 awake".into(), 2));
}

#[test]
fn futures_unordered_gives_sleeps_in_order_of_their_ends() {
    let played = play(async |cx| {
        let nap = |ticks| cx.sleep(Ticks(ticks)).map(move |()| ticks);
        let mut naps = FuturesUnordered::from_iter([7, 3, 50, 5].map(nap));
        while let Some(ticks) = naps.next().await.filter(|&it| it != 7) {
            say(cx, ticks);
        }
        drop(naps);
        say_after(cx, 100, "alone").await;
    });
    assert_eq!(played.0, "3 3, 5 5, 107 alone");
}

#[test]
fn a_large_join_a_buffered_stream_and_a_shared_sleep() {
    let played = play(async |cx| {
        join_all((1..=100).map(|ticks| cx.sleep(Ticks(ticks)))).await;
        say(cx, "joined");
        let naps = stream::iter(0..6).map(move |_| cx.sleep(Ticks(10)));
        pin!(naps.buffer_unordered(2)).count().await;
        say(cx, "buffered");
        let shared = cx.sleep(Ticks(4)).shared();
        zip(shared.clone(), shared).await;
        say(cx, "shared");
    });
    assert_eq!(played.0, "100 joined, 130 buffered, 134 shared");
}

#[test]
fn a_signal_reaches_a_wait_inside_futures_unordered() {
    let mut world = World::new();
    let signals = [Signal::new(), Signal::new()];
    let mut waits = FuturesUnordered::from_iter(signals.iter().map(Signal::wait));
    world.start(async move |cx| {
        while let Some(text) = waits.next().await {
            say(cx, text);
        }
    });
    for (tick, signal, text) in [(4, 1, "second"), (8, 0, "first")] {
        world.run_to(tick);
        assert_eq!(signals[signal].emit(text), 1);
    }
    world.run_to(12);
    assert_eq!(world.said(), "4 second, 8 first");
}
