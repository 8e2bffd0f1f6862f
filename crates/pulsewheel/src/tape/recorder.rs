//! Starting and stopping a recording.

use std::fmt;
use std::io::Write;

use serde::Serialize;

use super::format::Frame;
use super::input::pack;
use super::writer::{Writer, log_failure};
use crate::deck::Deck;
use crate::mailbox::Clerk;
use crate::pulse::{Context, Opening, Order, PulseLoop, Session};
use crate::{Event, Host};

/// Where a tape is to be written, and how. Give it to [`Context::record`].
///
/// A thread of its own writes after each pulse, so the file needs no buffer. A recording that fails
/// logs an error and ends; the game goes on, and the tape can be played up to there.
#[must_use = "give it to `Context::record`"]
pub struct Recorder<E> {
    file: Box<dyn Write + Send>,
    clerk: Clerk<E>,
    start: Result<Vec<u8>, String>,
    max_bytes: u64,
}

impl<E: Event + 'static> Recorder<E> {
    /// Events that other threads send to the mailbox are serialized. No others are.
    pub fn new(file: impl Write + Send + 'static) -> Self
    where
        E: Serialize,
    {
        Self::with_clerk(file, Clerk::writing(|event, bytes| pack(event, bytes)))
    }

    /// For events that cannot be serialized, such as closures. `stand_in` gives a value to record in
    /// the place of each, from which [`Replay::standing_in`](super::Replay::standing_in) makes one.
    pub fn standing_in<S: Serialize>(
        file: impl Write + Send + 'static,
        stand_in: impl Fn(&E) -> S + Send + Sync + 'static,
    ) -> Self {
        let write = move |event: &E, bytes: &mut Vec<u8>| pack(&stand_in(event), bytes);
        Self::with_clerk(file, Clerk::writing(write))
    }

    fn with_clerk(file: impl Write + Send + 'static, clerk: Clerk<E>) -> Self {
        let recorder = Recorder {
            file: Box::new(file),
            clerk,
            start: Ok(Vec::new()),
            max_bytes: 4 << 30,
        };
        recorder.start(&())
    }

    /// Keeps on the tape whatever the game is set up from, such as a seed, or a saved world and its
    /// scheduler's snapshot. [`Replay::start`](super::Replay::start) gives it back.
    pub fn start(self, start: &impl Serialize) -> Self {
        let mut bytes = Vec::new();
        let start = pack(start, &mut bytes).map(|()| bytes);
        Recorder { start, ..self }
    }

    /// Ends the recording at the last pulse that fits in this many bytes; 4 GiB by default.
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Recorder { max_bytes, ..self }
    }
}

impl<H: Host + 'static> Context<H> {
    /// Starts a tape, and ends any earlier one. Call it while setting up, or from a
    /// [snapshot](Self::request_snapshot) or [reload](Self::request_reload); the tape begins once
    /// those are over. In a replay it does nothing.
    pub fn record(&mut self, recorder: Recorder<H::Event>) {
        let Recorder {
            file,
            clerk,
            start,
            max_bytes,
        } = recorder;
        let start = match start {
            Ok(start) => start,
            Err(why) => {
                log_failure(&format!("what it starts from cannot be serialized: {why}"));
                return self.stop_recording();
            }
        };
        let begin = move |server: &mut PulseLoop<H>| {
            let opening = Box::new(Opening::of(server));
            let deck = Some(Deck::new(false, opening.timers));
            let writer = Writer::start(file, max_bytes, Frame::Opening(opening, start));
            let sink = Some(Box::new(writer) as _);
            Session { deck, clerk, sink }
        };
        self.taping.give(Order::Start(Box::new(begin)));
    }

    /// Ends the tape, and waits until it is written: at once, or in a pulse, when that is over.
    /// Stopping or dropping the loop does the same.
    pub fn stop_recording(&mut self) {
        self.taping.give(Order::Stop);
    }

    /// Whether a tape is being recorded. It turns false soon after a recording fails.
    pub fn is_recording(&self) -> bool {
        self.taping.is_recording()
    }
}

impl<E> fmt::Debug for Recorder<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("max_bytes", &self.max_bytes)
            .finish_non_exhaustive()
    }
}
