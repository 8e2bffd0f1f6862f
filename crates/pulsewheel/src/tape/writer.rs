//! The thread that encodes and writes a tape, so that a slow disk never holds up a pulse.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender};

use super::format::Frame;
use crate::deck::Record;
use crate::pulse::Sink;

/// How much may wait for the writer.
const MOST_WAITING: usize = 64 << 20;

pub(super) struct Writer {
    frames: Sender<(Frame, usize)>,
    waiting: Arc<AtomicUsize>,
    thread: io::Result<JoinHandle<()>>,
}

impl Writer {
    pub(super) fn start(file: Box<dyn Write + Send>, max_bytes: u64, opening: Frame) -> Writer {
        let (frames, inbox) = crossbeam_channel::unbounded();
        _ = frames.send((opening, 0));
        let waiting = Arc::new(AtomicUsize::new(0));
        let shared = Arc::clone(&waiting);
        let work = move || {
            if let Err(error) = write_all(file, max_bytes, &inbox, &shared) {
                log_failure(&error.to_string());
            }
        };
        let thread = (thread::Builder::new().name("pulsewheel-tape".into())).spawn(work);
        Writer {
            frames,
            waiting,
            thread,
        }
    }
}

impl Sink for Writer {
    fn take(&mut self, record: Record) -> Result<(), String> {
        self.thread.as_ref().map_err(ToString::to_string)?;
        let bytes = record.bytes();
        if self.waiting.fetch_add(bytes, Relaxed) > MOST_WAITING {
            return Err("its writer fell 64 MiB behind".into());
        }
        (self.frames.send((Frame::Record(record), bytes))).map_err(|_| "its writer ended".into())
    }

    fn close(self: Box<Self>, failure: Option<String>) -> Option<JoinHandle<()>> {
        // A writer that has ended has given its own reason.
        let has_ended = self.frames.send((Frame::End(failure.clone()), 0)).is_err();
        match (failure, self.thread) {
            (None, Ok(thread)) => return Some(thread),
            // It is never waited for, since it may be what is stuck.
            (Some(failure), Ok(_)) if !has_ended => log_failure(&failure),
            (_, Err(error)) => log_failure(&error.to_string()),
            _ => {}
        }
        None
    }
}

fn write_all(
    mut file: impl Write,
    max_bytes: u64,
    inbox: &Receiver<(Frame, usize)>,
    waiting: &AtomicUsize,
) -> io::Result<()> {
    let (mut bytes, mut written) = (Vec::new(), 0_u64);
    for (frame, size) in inbox {
        bytes.clear();
        frame.write(&mut bytes)?;
        written += bytes.len() as u64;
        let mut is_last = matches!(frame, Frame::End(_));
        if written > max_bytes && matches!(frame, Frame::Record(_)) {
            let failure = format!("it reached its limit of {max_bytes} bytes");
            log_failure(&failure);
            bytes.clear();
            Frame::End(Some(failure)).write(&mut bytes)?;
            is_last = true;
        }
        file.write_all(&bytes)?;
        file.flush()?;
        waiting.fetch_sub(size, Relaxed);
        if is_last {
            break;
        }
    }
    Ok(())
}

pub(super) fn log_failure(reason: &str) {
    tracing::error!(target: "pulsewheel::tape", ?reason, "the recording has failed");
}
