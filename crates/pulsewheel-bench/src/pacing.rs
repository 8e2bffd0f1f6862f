//! How far from its ideal time each pulse really starts, beside a plain sleep loop and tokio's
//! interval. Each pulse works for a tenth of its period. All run at once, on threads of their own.

use std::thread;
use std::time::Instant;

use pulsewheel::pulse::{PulseConfig, PulseLoop, Task};
use pulsewheel::{Rate, Scheduler, Ticks};

use crate::harness::Bound::AtMost;
use crate::harness::{Figure, Report, Scale};
use crate::queues::OURS;

/// Runs so many pulses, and returns when each started.
type Runner = fn(Rate, usize) -> Vec<Instant>;

pub(crate) fn run(scale: Scale) -> Report {
    let runners: [(&str, Runner); 3] = [
        (OURS, ours),
        ("sleep", sleep_loop),
        ("tokio", tokio_interval),
    ];
    let mut report = Report::default();
    for hertz in [4, 20, 128] {
        let rate = Rate::new(hertz).expect("the rate is in range");
        let pulses = scale.of(5 * u64::from(hertz)) as usize + 1;
        let mut last_errors = Vec::new();
        for (name, runner) in
            runners.map(|(name, runner)| (name, thread::spawn(move || runner(rate, pulses))))
        {
            let starts = runner.join().expect("the loop does not panic");
            let error = |(pulse, start): (u64, &Instant)| {
                (*start - starts[0]).abs_diff(rate.duration(Ticks(pulse)))
            };
            let mut errors = Vec::from_iter((0..).zip(&starts).skip(1).map(error));
            let last = errors[errors.len() - 1];
            last_errors.push(last);
            errors.sort();
            for (figure, error) in [
                ("median", errors[errors.len() / 2]),
                ("p99", errors[errors.len() * 99 / 100]),
                ("last", last),
            ] {
                report.add(Figure::new(
                    format!("start_{hertz}hz_{name}_{figure}_us"),
                    error.as_secs_f64() * 1e6,
                    "us",
                ));
            }
        }
        // A sleep loop adds up every overshoot, so an error that accumulates comes out near 1.
        let ratio = last_errors[0].div_duration_f64(last_errors[1]);
        let name = format!("start_{hertz}hz_last_to_sleep_ratio");
        report.add(Figure::new(name, ratio, "x").required(AtMost(0.5)));
    }
    report
}

/// Sleeping stands in for work, so that the loops do not fight for the processor.
fn pulse(rate: Rate) -> Instant {
    let start = Instant::now();
    thread::sleep(rate.period() / 10);
    start
}

fn ours(rate: Rate, pulses: usize) -> Vec<Instant> {
    type World = (Vec<Instant>, Scheduler<()>);
    let config = PulseConfig::default().rate(rate);
    let mut server = PulseLoop::new(
        config,
        |scheduler| (Vec::new(), scheduler),
        |_: &mut World, _, _| {},
    )
    .expect("the defaults are in range");
    let added = server
        .parts()
        .1
        .add_task(Task::each_pulse("work"), move |(starts, _), context| {
            starts.push(pulse(rate));
            if starts.len() == pulses {
                context.control().stop();
            }
        });
    added.expect("the task is valid");
    server.run();
    server.into_world().0
}

/// It takes the work's time off its sleep, as a careful hand-rolled loop does.
fn sleep_loop(rate: Rate, pulses: usize) -> Vec<Instant> {
    let sleep_after =
        |start: &Instant| thread::sleep(rate.period().saturating_sub(start.elapsed()));
    (0..pulses)
        .map(|_| pulse(rate))
        .inspect(sleep_after)
        .collect()
}

fn tokio_interval(rate: Rate, pulses: usize) -> Vec<Instant> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build();
    runtime.expect("a runtime can be made").block_on(async {
        let (mut interval, mut starts) = (tokio::time::interval(rate.period()), Vec::new());
        for _ in 0..pulses {
            interval.tick().await;
            starts.push(pulse(rate));
        }
        starts
    })
}
