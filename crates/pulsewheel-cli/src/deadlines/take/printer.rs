//! Writes a batch's lines on a thread of its own, so that a reader that has stalled cannot keep us
//! from settling claims or stopping.

use std::io::{self, ErrorKind, Write};
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use pulsewheel_durable::Delivery;

use super::sink::Sink;
use crate::deadlines::show;
use crate::interrupt::Interrupt;

pub(super) struct Printer(Sender<(Job, Sender<Result<()>>)>);

/// A batch that is being printed.
pub(super) struct Printing {
    progress: Progress,
    outcome: Receiver<Result<()>>,
}

struct Job {
    batch: Vec<Delivery>,
    lease_end: Instant,
    progress: Progress,
}

#[derive(Clone)]
struct Progress(Arc<Mutex<Lines>>);

/// Counted from the start of the batch.
struct Lines {
    printed: usize,
    begun: usize,
    wanted: usize,
}

impl Progress {
    fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Printer {
    pub(super) fn spawn(mut sink: Sink, stop: Interrupt) -> Printer {
        let (printer, jobs) = mpsc::channel::<(Job, Sender<_>)>();
        thread::spawn(move || {
            for (job, outcome) in jobs {
                _ = outcome.send(job.print(&mut sink, &stop));
            }
        });
        Printer(printer)
    }

    pub(super) fn start(&self, batch: &[Delivery], lease_end: Instant) -> Result<Printing> {
        let lines = Lines {
            printed: 0,
            begun: 0,
            wanted: batch.len(),
        };
        let progress = Progress(Arc::new(Mutex::new(lines)));
        let job = Job {
            batch: batch.to_vec(),
            lease_end,
            progress: progress.clone(),
        };
        let (report, outcome) = mpsc::channel();
        self.0.send((job, report))?;
        Ok(Printing { progress, outcome })
    }
}

impl Printing {
    /// How it ended, if it does so within `patience`.
    pub(super) fn wait(&self, patience: Duration) -> Option<Result<()>> {
        match self.outcome.recv_timeout(patience) {
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Err(anyhow!("printing panicked"))),
        }
    }

    /// Gives up all but the first `keep` lines and any that are begun. Returns those still to print.
    pub(super) fn cut_short(&self, keep: usize) -> Range<usize> {
        let mut lines = self.progress.lines();
        lines.wanted = keep.clamp(lines.begun, lines.wanted);
        lines.printed..lines.wanted
    }

    /// How many whole lines the output has taken.
    pub(super) fn printed(&self) -> usize {
        self.progress.lines().printed
    }
}

impl Job {
    fn print(&self, sink: &mut Sink, stop: &Interrupt) -> Result<()> {
        let mut coming = self.batch.iter().map(show::delivery_json).peekable();
        let mut text = String::new();
        while !stop.is_requested() {
            let mut lines = self.progress.lines();
            while lines.begun < lines.wanted
                && let Some(line) = coming.next_if(|line| {
                    text.is_empty()
                        || text.len() + line.as_ref().map_or(0, String::len) < sink.shared_write
                })
            {
                text.extend([&line?, "\n"]);
                lines.begun += 1;
            }
            let is_last = lines.begun == lines.wanted;
            drop(lines);
            match self.write(&mut sink.writer, text.as_bytes()) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                    bail!("standard output was closed; what was not printed is still due")
                }
                written => written.context("cannot write to standard output")?,
            }
            text.clear();
            // After a slow reader has outlasted the lease, the rest may be someone else's.
            if is_last || Instant::now() >= self.lease_end {
                break;
            }
        }
        Ok(())
    }

    /// `write_all`, but it counts the lines that went out before a failure too.
    fn write(&self, writer: &mut impl Write, mut text: &[u8]) -> io::Result<()> {
        while !text.is_empty() {
            let (written, rest) = match writer.write(text) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                count => text.split_at(count?),
            };
            writer.flush()?;
            self.progress.lines().printed += written.iter().filter(|&&byte| byte == b'\n').count();
            text = rest;
        }
        Ok(())
    }
}
