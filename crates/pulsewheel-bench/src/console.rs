//! What publishing costs the game thread, in real time, with 1,000,000 timers and 50 clients.
//!
//! Each client polls as the page does. In the second case they also all search for a kind that no
//! timer has, which is the most that clients can ask of the game thread without the token.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use pulsewheel::diagnostics::AnalyticsConfig;
use pulsewheel::pulse::profiler::Category;
use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::pulse::{PulseConfig, PulseLoop, Task};
use pulsewheel::{Cadence, Every, Scheduler, Ticks};
use pulsewheel_console::{Console, ConsoleConfig};

use crate::harness::Bound::AtMost;
use crate::harness::{Contender, Figure, Race, Report, Scale, Tally};

const CLIENTS: usize = 50;
const PULSES: u64 = 120;
const INTERVAL: u64 = 401;
const PAGE: [&str; 2] = ["/page/tables", "/metrics"];

type Game = PulseLoop<Scheduler<&'static str>>;

pub(crate) fn run(scale: Scale) -> Report {
    let mut report = Report::default();
    for (case, extra) in [
        ("watched", None),
        ("searched", Some("/page/timers?kind=none")),
    ] {
        let mut game = game(scale);
        play(&mut game, extra);
        let profile = game.context().profiler().report();
        let time = profile
            .label("console", Category::Idle)
            .expect("it published")
            .time;
        let share = |time: Duration| 100.0 * time.div_duration_f64(game.context().rate().period());
        let mean = Figure::new(
            format!("console_{case}_mean"),
            share(time.total / time.calls as u32),
            "%",
        );
        report.add(mean.required(AtMost(1.0)));
        report.add(Figure::new(
            format!("console_{case}_p99"),
            share(time.p99),
            "%",
        ));
    }
    [report, each_event(scale)].into_iter().collect()
}

/// What an event costs with nobody looking, with analytics, and with the load measured too.
fn each_event(scale: Scale) -> Report {
    let contender = |name, watch: fn(&mut Game)| {
        let mut game = game(scale);
        watch(&mut game);
        let ran = |game: &Game| game.world().health().totals.ran;
        let round = move || {
            let before = ran(&game);
            (0..INTERVAL).for_each(|_| game.pulse());
            Tally::of(ran(&game) - before)
        };
        Contender::new(name, round).for_reference()
    };
    let analyse = |game: &mut Game| {
        let started = game.parts().0.start_analytics(AnalyticsConfig::default());
        started.expect("the defaults are in range");
    };
    let contenders = vec![
        contender("alone", |_| {}),
        contender("analytics", analyse),
        contender("console", |game| _ = console().attach(game.parts().1)),
    ];
    Race(contenders).run("event", |lead| lead)
}

fn console() -> Console {
    Console::start(ConsoleConfig::default().address(([127, 0, 0, 1], 0))).expect("a port is free")
}

/// With 40 kinds, 20 tasks and 12 sweeps.
fn game(scale: Scale) -> Game {
    let mut game = PulseLoop::new(PulseConfig::default(), |it| it, |_, _, _| {})
        .expect("the defaults are in range");
    let (scheduler, context): (&mut Scheduler<_>, _) = game.parts();
    let names = Vec::from_iter((0..40).map(|number| &*format!("name {number}").leak()));
    for &kind in names.iter().cycle().take(scale.of(1_000_000) as usize) {
        let every = Every::rate(Ticks(INTERVAL)).spread();
        scheduler
            .repeat(Ticks(0), every, kind)
            .expect("there is room");
    }
    let stop = Task::once("stop").after(Cadence::pulses(scale.of(PULSES).clamp(2, PULSES)));
    let mut added = vec![context.add_task(stop, |_, context| context.control().stop())];
    added.extend(
        names[..20]
            .iter()
            .map(|name| context.add_task(Task::each_pulse(name), |_, _| {})),
    );
    added.extend(
        names[..12]
            .iter()
            .map(|name| context.add_sweep(Sweep::new(name, Cadence::seconds(4)), |_, _| {})),
    );
    assert!(added.iter().all(Result::is_ok));
    game
}

fn play(game: &mut Game, extra: Option<&str>) {
    let console = console();
    let site = format!("http://{}", console.address());
    let attached = console.attach(game.parts().1);
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        let clients =
            Vec::from_iter((0..CLIENTS).map(|_| scope.spawn(|| watch(&site, extra, &is_over))));
        game.run();
        is_over.store(true, Ordering::Relaxed);
        game.parts().1.remove(attached);
        let mut answers = clients
            .into_iter()
            .map(|client| client.join().expect("a client does not panic"));
        assert!(
            answers.all(|answers| answers > 0),
            "a client was never served"
        );
    });
}

/// Returns how many answers it had.
fn watch(site: &str, extra: Option<&str>, is_over: &AtomicBool) -> usize {
    let agent = ureq::Agent::config_builder()
        .proxy(None)
        .build()
        .new_agent();
    let get = |path: &str| {
        agent
            .get(format!("{site}{path}"))
            .call()
            .ok()?
            .body_mut()
            .read_to_vec()
            .ok()
    };
    let (mut answers, mut seen) = (0, 0);
    for turn in (0..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
        if let Some(live) = get(&format!("/page/live?after={seen}")) {
            let live: serde_json::Value = serde_json::from_slice(&live).expect("it is JSON");
            seen = live["status"]["pulse"].as_u64().expect("it has a status");
            answers += 1;
        }
        answers += PAGE
            .get(turn % 4)
            .copied()
            .into_iter()
            .chain(extra)
            .filter_map(get)
            .count();
        thread::sleep(Duration::from_millis(250));
    }
    answers
}
