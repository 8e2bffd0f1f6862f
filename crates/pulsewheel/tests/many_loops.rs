//! Loops by the thousand: what each takes, and sharing a thread. A binary of its own, as the counter
//! replaces the allocator.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use allocation_counter::measure;
use pulsewheel::prelude::*;
use pulsewheel::pulse::profiler::ProfilerConfig;
use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::{Clock, ManualClock};

type Game = PulseLoop<Scheduler<u64>>;

const PERIOD: Duration = Duration::from_millis(50);

fn game_with(profiler: ProfilerConfig, clock: &ManualClock) -> Game {
    let config = PulseConfig::default().rate(Rate::new(20).unwrap());
    let config = config.profiler(profiler);
    PulseLoop::with_clock(config, clock.clone(), |it| it, |_, _, _| {}).unwrap()
}

fn game(clock: &ManualClock) -> Game {
    game_with(ProfilerConfig::default(), clock)
}

/// 50 mobs, a far timer, a sweep, and a task whose time varies a millionfold.
fn dungeon(clock: &ManualClock) -> Game {
    let mut game = game(clock);
    let (scheduler, context) = game.parts();
    for mob in 0..50 {
        let timer = Timer::after(Ticks(0)).owner(scheduler.add_owner(mob));
        let every = Every::rate(Ticks(30)).spread();
        scheduler.repeat(timer.key(1), every, mob).unwrap();
    }
    scheduler.schedule(Ticks(1_000_000), 0).unwrap();
    let (clock, mut dice) = (clock.clone(), fastrand::Rng::with_seed(1));
    let output =
        move |_: &mut _, _: &mut _| clock.advance(Duration::from_nanos(16 << dice.u32(..21)));
    context
        .add_task(Task::each_pulse("output"), output)
        .unwrap();
    let combat = Sweep::new("combat", Cadence::seconds(3));
    context.add_sweep(combat, |_, _| {}).unwrap();
    game
}

/// Gives each pulse as many more spans as `count` says for its tick.
fn add_blocks(game: &mut Game, mut count: impl FnMut(u64) -> u64 + Send + 'static) {
    let blocks = move |_: &mut _, context: &mut Context<_>| {
        (0..count(context.now().0)).for_each(|_| context.measure("block", |_| {}));
    };
    let task = Task::each_pulse("blocks");
    game.parts().1.add_task(task, blocks).unwrap();
}

fn play(game: &mut Game, pulses: u64) {
    (0..pulses).for_each(|_| game.pulse());
}

/// All that a loop holds after some pulses, its own fields included.
fn bytes_after(pulses: u64, make: impl FnOnce(&ManualClock) -> Game) -> i64 {
    let (clock, mut kept) = (ManualClock::new(), None);
    let heap = measure(|| {
        let mut game = Box::new(make(&clock));
        play(&mut game, pulses);
        kept = Some(game);
    });
    let bytes = heap.bytes_current;
    println!("{bytes} bytes after {pulses} pulses");
    bytes
}

#[test]
fn a_fresh_loop_is_small() {
    let on_the_system_clock =
        |_: &_| PulseLoop::new(PulseConfig::default(), |it| it, |_, _, _| {}).unwrap();
    assert!(bytes_after(0, on_the_system_clock) < 30_000);
    assert!(bytes_after(0, dungeon) < 60_000);
}

#[test]
fn an_idle_or_lightly_used_loop_stays_small() {
    assert!(bytes_after(20_000, game) < 150_000);
    assert!(bytes_after(20_000, dungeon) < 220_000);
}

#[test]
fn one_crowded_pulse_does_not_make_room_for_every_pulse_to_be_so() {
    let crowded_once = |clock: &_| {
        let mut game = game(clock);
        add_blocks(&mut game, |tick| if tick == 300 { 1_000 } else { 0 });
        game
    };
    assert!(bytes_after(2_000, crowded_once) < 400_000);
}

#[test]
fn a_warm_loop_does_not_allocate_even_for_its_slowest_pulse_yet() {
    let clock = ManualClock::new();
    let mut game = dungeon(&clock);
    add_blocks(&mut game, move |tick| {
        clock.advance(Duration::from_secs(if tick == 5_000 { 40 } else { 0 }));
        tick % 7
    });
    play(&mut game, 1_000);
    assert_eq!(measure(|| play(&mut game, 70_000)).count_total, 0);
    assert_eq!(game.context().profiler().totals().overflows, 1);
}

#[test]
fn large_timelines_stop_growing_while_they_are_still_quick_to_copy() {
    let profiler = ProfilerConfig::default().recent_pulses(10_000);
    let mut game = game_with(profiler, &ManualClock::new());
    add_blocks(&mut game, |_| 200);
    play(&mut game, 100);
    assert_eq!(measure(|| play(&mut game, 500)).count_total, 0);
}

#[test]
fn growing_timelines_keep_every_span() {
    for seed in 0..30 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let (recent, worst, most) = (dice.usize(..120), dice.usize(..5), 1 << dice.u32(..9));
        let counts = Vec::from_iter((0..300).map(|_| dice.u64(..most)));
        let profiler = ProfilerConfig::default().max_spans(300);
        let profiler = profiler.recent_pulses(recent).worst_pulses(worst);
        let mut game = game_with(profiler, &ManualClock::new());
        let script = counts.clone();
        add_blocks(&mut game, move |tick| script[tick as usize]);
        for pulses in (20..=300_usize).step_by(20) {
            play(&mut game, 20);
            let profiler = game.context().profiler();
            let kept = profiler.recent().chain(profiler.worst()).map(|pulse| {
                let blocks = pulse.spans.iter().filter(|span| span.name == "block");
                (pulse.number as usize, blocks.count() as u64)
            });
            // No pulse takes any time, so the first ones stay the worst.
            let numbers = (pulses.saturating_sub(recent)..pulses).chain(0..worst);
            assert!(kept.eq(numbers.map(|it| (it, counts[it]))), "seed {seed}");
        }
    }
}

#[test]
fn polling_a_loop_that_is_not_due_allocates_and_records_nothing() {
    let mut game = game(&ManualClock::new());
    game.poll();
    let before = game.context().profiler().report();
    let polls = measure(|| (0..100).for_each(|_| assert_eq!(game.poll(), Some(PERIOD))));
    assert_eq!(polls.count_total, 0);
    assert_eq!(game.context().profiler().report(), before);
}

#[test]
fn a_slow_neighbour_makes_a_loop_late_and_is_alone_in_overflowing() {
    let clock = ManualClock::new();
    let mut games = Vec::from_iter((0..300).map(|_| game(&clock)));
    let (slow, stall) = (clock.clone(), Task::once("stall").after(Cadence::pulses(5)));
    let added = (games[7].parts().1).add_task(stall, move |_, _| slow.advance(PERIOD * 3));
    added.unwrap();

    while clock.now() < PERIOD * 20 {
        let wait = games.iter_mut().filter_map(Game::poll).min();
        clock.advance(wait.unwrap());
    }
    for (number, game) in games.iter().enumerate() {
        let (profiler, pacer) = (game.context().profiler(), game.context().pacer());
        assert_eq!(profiler.totals().overflows, u64::from(number == 7));
        assert_eq!((pacer.totals().pulses, pacer.totals().dropped), (20, 0));
        assert!(profiler.recent().any(|pulse| pulse.late >= PERIOD * 2));
    }
}

#[test]
fn a_loop_that_waits_for_a_hung_neighbour_is_not_hung() {
    let watched = |limit| {
        let hangs = Arc::new(AtomicU32::new(0));
        let counted = Arc::clone(&hangs);
        let profiler = (ProfilerConfig::default().watchdog(limit))
            .on_hang(move |_| _ = counted.fetch_add(1, Ordering::SeqCst));
        (game_with(profiler, &ManualClock::new()), hangs)
    };
    let (mut waiting, false_alarms) = watched(Duration::from_millis(400));
    let (mut hung, alarms) = watched(Duration::from_millis(800));
    let hang = move |_: &mut _, _: &mut _| {
        while alarms.load(Ordering::SeqCst) == 0 {
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    hung.parts().1.add_task(Task::once("hang"), hang).unwrap();

    waiting.poll();
    hung.poll();
    assert_eq!(false_alarms.load(Ordering::SeqCst), 0);
}

#[test]
fn a_loop_that_is_stopped_between_polls_ends_at_the_next_with_its_requests_done() {
    let mut game = game(&ManualClock::new());
    let (control, remote) = (game.context().control(), game.context().remote());
    game.poll();
    let admit = |scheduler: &mut Scheduler<u64>, _: &mut _| _ = scheduler.add_owner(7);
    remote.request_reload(admit).unwrap();
    assert!(!control.is_stopped());
    control.stop();
    assert!(control.is_stopped());

    assert_eq!(game.poll(), None);
    assert!(game.world().find_owner(7).is_some());
    assert!(remote.request_reload(admit).is_err());
}
