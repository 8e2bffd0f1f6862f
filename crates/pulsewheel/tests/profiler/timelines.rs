use std::cmp::Reverse;

use pulsewheel::Tick;
use pulsewheel::pulse::profiler::{Category, ProfilerConfig, PulseTrace};

use crate::support::{Game, PERIOD, ms};

fn numbers(pulses: impl Iterator<Item = PulseTrace>) -> Vec<u64> {
    pulses.map(|pulse| pulse.number).collect()
}

#[test]
fn a_timeline_shows_nested_spans_as_they_began() {
    let mut game = Game::new();
    game.task("outside any pulse", 7);
    game.pulse(|game| {
        game.task("input", 2);
        game.around("sweeps", Category::Sweeps, |game| {
            game.span("rooms", Category::Sweep, ms(30))
        });
    });
    assert_eq!(
        game.profiler.recent().next().unwrap().to_string(),
        r#"tick 0: 32.0ms of work in a period of 250.0ms, 0.0ns late
    0.0ns     2.0ms  task "input"
    2.0ms    30.0ms  sweeps "sweeps"
    2.0ms    30.0ms    sweep "rooms"
   32.0ms   218.0ms  idle "sockets""#
    );
}

#[test]
fn a_crowded_pulse_keeps_its_slow_spans_and_their_parents() {
    let mut game = Game::new();
    game.pulse(|game| {
        game.task("first", 50);
        (0..10_000).for_each(|_| game.task("quick", 1));
        game.around("parent", Category::Task, |game| game.task("last", 90));
    });
    let pulse = game.profiler.worst().next().unwrap();
    assert_eq!((pulse.spans.len(), pulse.omitted), (256, 10_004 - 256));
    let notable = pulse.spans.iter().filter(|span| span.name != "quick");
    let notable: Vec<_> = notable
        .map(|span| (span.name.as_str(), span.depth))
        .collect();
    assert_eq!(notable, [("first", 0), ("parent", 0), ("last", 1)]);
    assert_eq!(pulse.overflow(), Some(ms(10_140 - 250)));
    assert_eq!(
        game.profiler
            .report()
            .label("quick", Category::Task)
            .unwrap()
            .time
            .calls,
        10_000
    );
}

#[test]
fn the_rings_agree_with_a_list_of_every_pulse() {
    for seed in 0..50 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let (recent, worst) = (dice.usize(..6), dice.usize(..6));
        let mut game = Game::with(
            ProfilerConfig::default()
                .recent_pulses(recent)
                .worst_pulses(worst),
        );
        let mut all = Vec::new();
        for number in 0..40 {
            let work = dice.u64(..20);
            game.pulse(|game| game.task("work", work));
            all.push((number, work));

            let first = dice.u64(..number + 3);
            let new = |pulses: &[(u64, u64)]| -> Vec<u64> {
                pulses
                    .iter()
                    .map(|pulse| pulse.0)
                    .filter(|&number| number >= first)
                    .collect()
            };
            let latest = &all[all.len().saturating_sub(recent)..];
            assert_eq!(
                numbers(game.profiler.recent_since(first)),
                new(latest),
                "seed {seed}"
            );
            let mut ranked = all.clone();
            ranked.sort_by_key(|pulse| Reverse(pulse.1));
            ranked.truncate(worst);
            assert_eq!(
                numbers(game.profiler.worst_since(first)),
                new(&ranked),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn the_worst_pulses_can_be_forgotten() {
    let mut game = Game::new();
    game.pulse(|game| game.task("boot", 900));
    game.profiler.clear_worst();
    game.pulse(|_| {});
    assert_eq!(numbers(game.profiler.worst()), [1]);
}

#[test]
fn idle_time_is_not_work_even_without_end_work() {
    let mut game = Game::new();
    game.profiler.begin_pulse(Tick(0), game.now, PERIOD, ms(3));
    game.task("input", 5);
    game.span("sockets", Category::Idle, ms(400));
    game.profiler.end_pulse(game.now);
    let pulse = game.profiler.worst().next().unwrap();
    assert_eq!(
        (pulse.work, pulse.length, pulse.late, pulse.overflow()),
        (ms(5), ms(405), ms(3), None)
    );
}

#[test]
fn calls_in_any_order_leave_sound_timelines() {
    for seed in 0..50 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let mut profiler = Game::with(ProfilerConfig::default().max_spans(3)).profiler;
        let labels = [Category::Task, Category::Idle].map(|category| profiler.label("a", category));
        for step in 0..1_000 {
            let now = ms(step * 10 + dice.u64(..50));
            match dice.u8(..20) {
                0 => profiler.begin_pulse(Tick(step), now, ms(50), ms(0)),
                1 => profiler.end_work(now),
                2 => profiler.end_pulse(now),
                3..12 => profiler.enter(labels[dice.usize(..2)], now),
                _ => profiler.exit(now),
            }
        }
        assert!(profiler.totals().pulses > 0);
        for pulse in profiler.recent() {
            let mut ends = vec![pulse.length];
            for span in &pulse.spans {
                ends.truncate(span.depth as usize + 1);
                assert!(
                    span.start + span.length <= ends[span.depth as usize],
                    "seed {seed}: {pulse}"
                );
                ends.push(span.start + span.length);
            }
        }
    }
}
