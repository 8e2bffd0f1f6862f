//! `take`: delivers due deadlines to standard output. One is acknowledged only after its whole line
//! has been flushed, so a crash can repeat a line but not lose one.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use pulsewheel_durable::{Delivery, Error, Queue, Store};

use super::show;
use super::stop::{GLANCE, Stop};
use crate::{duration, output};

/// The most that a kill can leave claimed.
const BATCH: usize = 16;

/// Keeps the loop from spinning while another process has the due rows locked.
const SHORTEST_WAIT: Duration = Duration::from_millis(5);

#[derive(clap::Args)]
pub(super) struct Args {
    /// Keep waiting for more, until SIGINT or SIGTERM
    #[arg(long)]
    pub(super) follow: bool,
    /// How long others must wait for what this process had claimed, if it is killed
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = duration::parse_long)]
    pub(super) lease: Duration,
}

pub(super) fn run(store: &mut Store, queue: Queue, args: &Args) -> Result<()> {
    let mut taker = Taker {
        store,
        queue: queue.lease(args.lease)?,
        args,
        stop: Stop::on_signals()?,
        printer: Printer::spawn(),
    };
    while !taker.stop.is_requested() {
        let Some(batch) = taker.persist(|queue, store| queue.claim(store, BATCH))? else {
            break;
        };
        if !batch.is_empty() {
            taker.deliver(&batch)?;
        } else if args.follow {
            taker.wait_until_ready()?;
        } else {
            return Ok(());
        }
    }
    ensure!(args.follow, "stopped by a signal; more may be due");
    Ok(())
}

struct Taker<'a> {
    store: &'a mut Store,
    queue: Queue,
    args: &'a Args,
    stop: Stop,
    printer: Printer,
}

impl Taker<'_> {
    fn deliver(&mut self, batch: &[Delivery]) -> Result<()> {
        let claimed = Instant::now();
        let (mut count, mut outcome) = (0, Ok(true));
        for delivery in batch {
            outcome = self.printer.print(delivery, &self.stop);
            if !matches!(outcome, Ok(true)) {
                break;
            }
            count += 1;
            // After a slow reader has outlasted the lease, the rest may be someone else's.
            if claimed.elapsed() >= self.args.lease {
                break;
            }
        }
        let (printed, unprinted) = batch.split_at(count);
        self.persist(|queue, store| {
            queue.acknowledge_all(store, printed)?;
            match unprinted {
                [] => Ok(0),
                _ => queue.release(store, unprinted),
            }
        })
        .and_then(|settled| settled.context("stopped while the store was away"))
        .context("the last lines may be delivered again")?;
        outcome.map(drop)
    }

    /// Only reads, so that an idle follower keeps no writer waiting.
    fn wait_until_ready(&mut self) -> Result<()> {
        while !self.stop.is_requested() {
            let wait = self.persist(|queue, store| queue.time_until_ready(store))?;
            let wait = wait.flatten().unwrap_or(Duration::MAX);
            thread::sleep(wait.clamp(SHORTEST_WAIT, GLANCE));
            if wait <= GLANCE {
                break;
            }
        }
        Ok(())
    }

    /// With `--follow`, repeats `call` until the database answers, or gives `None` if told to stop.
    fn persist<T>(
        &mut self,
        call: impl Fn(&Queue, &mut Store) -> Result<T, Error>,
    ) -> Result<Option<T>> {
        let mut is_away = false;
        loop {
            match call(&self.queue, self.store) {
                Ok(answer) => {
                    if is_away {
                        output::tell("the store is back");
                    }
                    return Ok(Some(answer));
                }
                Err(error @ Error::Database(_)) if self.args.follow => {
                    if !is_away {
                        output::tell(&format!("warning: waiting for the store: {error}"));
                    }
                    is_away = true;
                }
                Err(error) => return Err(error.into()),
            }
            if self.stop.is_requested() {
                return Ok(None);
            }
            thread::sleep(GLANCE);
        }
    }
}

/// Writes on a thread of its own, so that a reader that has stalled cannot keep us from stopping.
struct Printer {
    lines: Sender<String>,
    outcomes: Receiver<Result<bool>>,
}

impl Printer {
    fn spawn() -> Printer {
        let (lines, to_print) = mpsc::channel::<String>();
        let (report, outcomes) = mpsc::channel();
        thread::spawn(move || {
            to_print
                .iter()
                .try_for_each(|line| report.send(output::print_part(&line)))
        });
        Printer { lines, outcomes }
    }

    /// True once the line is flushed; false if told to stop before that.
    fn print(&self, delivery: &Delivery, stop: &Stop) -> Result<bool> {
        if stop.is_requested() {
            return Ok(false);
        }
        self.lines.send(show::delivery_json(delivery)? + "\n")?;
        loop {
            match self.outcomes.recv_timeout(GLANCE) {
                Ok(Ok(false)) => {
                    bail!("standard output was closed; what was not printed is still due")
                }
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Timeout) if stop.is_requested() => return Ok(false),
                Err(RecvTimeoutError::Timeout) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
}
