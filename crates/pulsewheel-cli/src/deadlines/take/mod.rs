//! `take`: delivers due deadlines to standard output. One is acknowledged only after its whole line
//! has been written, so a crash can repeat a line but not lose one.

mod absence;
mod printer;
mod sink;
mod stop;

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pulsewheel_durable::{Delivery, Error, Queue, Store};

use crate::interrupt::{GLANCE, Interrupt};
use absence::Absence;
use printer::Printer;
use sink::Sink;

use crate::duration;

/// What is claimed at first, and whenever the reader has fallen behind.
const SMALLEST_BATCH: usize = 16;

/// The most that a kill can leave claimed.
const LARGEST_BATCH: usize = 512;

/// How much payload a batch is meant to hold.
const BATCH_BYTES: usize = 4 << 20;

/// Keeps the loop from spinning while another process has the due rows locked.
const SHORTEST_WAIT: Duration = Duration::from_millis(5);

/// The longest that a follower goes without trying to claim.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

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
    let sink = Sink::standard_output()?;
    let stop = stop::on_interrupt()?;
    let mut taker = Taker {
        store,
        queue,
        lease: args.lease,
        absence: args.follow.then(Absence::watch),
        printer: Printer::spawn(sink, stop.clone()),
        stop,
    };
    let mut limit = SMALLEST_BATCH;
    while !taker.stop.is_requested() {
        let began = Instant::now();
        let Some(batch) = taker.persist(|queue, store| queue.claim(store, limit))? else {
            break;
        };
        limit = SMALLEST_BATCH;
        if !batch.is_empty() {
            let reader = taker.deliver(&batch)?;
            if reader == Reader::KeptUp && began.elapsed() < taker.spare_time() {
                limit = grown_from(&batch);
            }
        } else if let Some(absence) = taker.absence.clone() {
            taker.wait_until_ready(&absence);
        } else {
            return Ok(());
        }
    }
    ensure!(args.follow, "stopped by a signal; more may be due");
    Ok(())
}

/// A payload's size is not known until it is claimed, so this goes by the last batch's.
fn grown_from(batch: &[Delivery]) -> usize {
    let bytes: usize = batch.iter().map(|delivery| delivery.payload().len()).sum();
    let fitting = BATCH_BYTES / (bytes / batch.len()).max(1);
    (2 * batch.len())
        .min(fitting)
        .clamp(SMALLEST_BATCH, LARGEST_BATCH)
}

#[derive(PartialEq)]
enum Reader {
    KeptUp,
    FellBehind,
}

struct Taker<'a> {
    store: &'a mut Store,
    queue: Queue,
    lease: Duration,
    /// Only a follower waits for a store that is away.
    absence: Option<Absence>,
    stop: Interrupt,
    printer: Printer,
}

impl Taker<'_> {
    /// How long a batch may take and leave room in its lease for one of twice the size.
    fn spare_time(&self) -> Duration {
        self.lease / 4
    }

    fn deliver(&mut self, batch: &[Delivery]) -> Result<Reader> {
        let printing = self.printer.start(batch, Instant::now() + self.lease)?;
        let (mut reader, mut held) = (Reader::KeptUp, 0..batch.len());
        let mut outcome = printing.wait(self.spare_time().min(GLANCE));
        if outcome.is_none() {
            // A slow reader must not keep a large batch from other workers, or outlast its lease.
            let left = printing.cut_short(SMALLEST_BATCH);
            self.settle(&batch[..left.start], &batch[left.end..])?;
            (reader, held) = (Reader::FellBehind, left);
        }
        while outcome.is_none() && !self.stop.is_requested() {
            outcome = printing.wait(GLANCE);
        }
        // After a signal, a write that is under way gets a moment to end.
        let outcome = outcome.or_else(|| printing.wait(GLANCE));
        let printed = printing.printed();
        self.settle(&batch[held.start..printed], &batch[printed..held.end])?;
        outcome.transpose().map(|_| reader)
    }

    fn settle(&mut self, printed: &[Delivery], unprinted: &[Delivery]) -> Result<()> {
        self.persist(|queue, store| {
            if !printed.is_empty() {
                queue.acknowledge_all(store, printed)?;
            }
            if !unprinted.is_empty() {
                queue.release(store, unprinted)?;
            }
            Ok(())
        })
        .and_then(|settled| settled.context("stopped while the store was away"))
        .context("the last lines may be delivered again")
    }

    /// Only reads, so that an idle follower keeps no writer waiting. A standby answers reads too, so
    /// it ends at an error, or after a while, and leaves a claim to find out whether this is the primary.
    fn wait_until_ready(&mut self, absence: &Absence) {
        let began = Instant::now();
        while !self.stop.is_requested() && began.elapsed() < LONGEST_WAIT {
            let Ok(wait) = absence.during(|| self.queue.time_until_ready(self.store)) else {
                return;
            };
            let wait = wait.unwrap_or(Duration::MAX);
            thread::sleep(wait.clamp(SHORTEST_WAIT, GLANCE));
            if wait <= GLANCE {
                return;
            }
        }
    }

    /// With `--follow`, repeats `call` until the database answers, or gives `None` if told to stop.
    fn persist<T>(
        &mut self,
        call: impl Fn(&Queue, &mut Store) -> Result<T, Error>,
    ) -> Result<Option<T>> {
        let Some(absence) = &self.absence else {
            return Ok(Some(call(&self.queue, self.store)?));
        };
        loop {
            match absence.during(|| call(&self.queue, self.store)) {
                Err(Error::Database(_)) if self.stop.is_requested() => return Ok(None),
                Err(Error::Database(_)) => thread::sleep(GLANCE),
                answer => return Ok(Some(answer?)),
            }
        }
    }
}
