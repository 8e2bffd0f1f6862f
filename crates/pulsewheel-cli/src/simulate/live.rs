//! Plays a workload in real time, with the console attached. A handler really takes its cost.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use pulsewheel::pulse::pacing::{Overrun, Pace, Pacer};
use pulsewheel::{Clock, Scheduler, SystemClock};
use pulsewheel_console::{Console, ConsoleConfig};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use super::play::{arm, end_run};
use super::record::Record;
use super::workload::Workload;
use crate::interrupt::Interrupt;
use crate::{address, console, output};

/// The console must hear from a frozen or slowed game too.
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

#[derive(Debug, clap::Args)]
pub(super) struct ConsoleFlags {
    /// Where the console listens: HOST:PORT, or a port on this machine [default: 127.0.0.1:7878]
    #[arg(long, value_name = "ADDR", requires = "live", value_parser = address::parse)]
    http: Option<SocketAddr>,
    /// Keep captures of lag spikes in this folder, which is made if missing
    #[arg(long, value_name = "DIR", requires = "live")]
    captures: Option<PathBuf>,
}

impl ConsoleFlags {
    fn apply(&self, mut config: ConsoleConfig) -> Result<ConsoleConfig> {
        if let Some(address) = self.http {
            config = config.address(address);
        }
        if let Some(folder) = &self.captures {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot keep captures in {}", folder.display()))?;
            report_captures();
            config = config.captures(folder);
        }
        Ok(config)
    }
}

/// The console only logs each capture that it writes, or cannot.
fn report_captures() {
    let captures = Targets::new().with_target("pulsewheel_console::capture", LevelFilter::INFO);
    let lines = fmt()
        .with_writer(io::stderr)
        .with_ansi(false)
        .with_target(false)
        .without_time();
    lines.finish().with(captures).init();
}

/// If it is interrupted, `workload` is cut to the pulses that were played.
pub(super) fn play(
    workload: &mut Workload,
    flags: &ConsoleFlags,
    progress: ProgressBar,
) -> Result<Record> {
    let mut scheduler = Scheduler::with_config(workload.budget.config().seed(workload.seed))?;
    arm(&mut scheduler, workload)?;
    let (clock, mut pacer) = (
        SystemClock::new(),
        Pacer::new(workload.rate, Overrun::default()),
    );
    let config = ConsoleConfig::default()
        .rate(workload.rate)
        .control(pacer.control());
    let mut console = console::with_advice(Console::start(flags.apply(config)?))?;
    let interrupt = Interrupt::catch()?;
    output::tell(&format!("The console is at {}", console.url()));
    output::tell("Ctrl-C ends the run early, with its report.");

    let mut record = Record::new(workload, None);
    while scheduler.now().0 < workload.pulses {
        console.publish(&mut scheduler);
        match pacer.poll(clock.now()) {
            Pace::Run(_) => {
                let mut last_end = clock.now();
                let report = scheduler.run_tick(|_, fired| {
                    spend(fired.event.cost);
                    let took = clock.now().saturating_sub(last_end);
                    last_end += took;
                    record.event(fired.event, took, fired.late.0, fired.missed);
                });
                record.pass(&report);
                progress.inc(1);
            }
            Pace::WaitUntil(time) => {
                pacer.sleep(time.saturating_sub(clock.now()).min(LONGEST_SLEEP))
            }
            Pace::Frozen | Pace::Stopped => pacer.sleep(LONGEST_SLEEP),
        }
        if interrupt.is_requested() {
            break;
        }
    }
    console.publish(&mut scheduler);
    let played = scheduler.now().0;
    end_run(&mut scheduler, &mut record)?;
    workload.pulses = played;
    Ok(record)
}

/// Sleeping overshoots by more than most handlers cost, so the last millisecond is spun.
fn spend(cost: Duration) {
    let start = Instant::now();
    std::thread::sleep(cost.saturating_sub(Duration::from_millis(1)));
    while start.elapsed() < cost {
        std::hint::spin_loop();
    }
}
