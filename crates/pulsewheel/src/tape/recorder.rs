//! Starting and stopping a recording.

use std::error::Error;
use std::fmt;
use std::io::Write;

use serde::Serialize;

use super::format::Frame;
use super::values::pack;
use super::writer::{Writer, log_failure};
use crate::deck::Deck;
use crate::mailbox::Clerk;
use crate::pulse::profiler::Category;
use crate::pulse::{Context, Opening, Order, PulseLoop, Session};
use crate::{Event, Host};

/// Where a tape is to be written, and how. See [`Context::start_recording`].
///
/// A thread of its own writes after each pulse, so the file needs no buffer. A recording that fails
/// logs an error and ends; the game goes on, and the tape can be played up to there.
#[must_use]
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
        recorder.starting_from(&())
    }

    /// Keeps on the tape whatever the game is set up from, such as a seed, or a saved world and its
    /// scheduler's snapshot. [`Replay::starting_state`](super::Replay::starting_state) gives it back.
    pub fn starting_from(self, start: &impl Serialize) -> Self {
        let mut bytes = Vec::new();
        let start = pack(start, &mut bytes).map(|()| bytes);
        Recorder { start, ..self }
    }

    /// Ends the recording at the last pulse that fits in this many bytes; 4 GiB by default.
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Recorder { max_bytes, ..self }
    }

    fn open<H: Host<Event = E> + 'static>(
        self,
        server: &mut PulseLoop<H>,
    ) -> Result<Session<E>, String> {
        let start = (self.start)
            .map_err(|why| format!("what it starts from cannot be serialized: {why}"))?;
        let opening = Box::new(Opening::of(server));
        let deck = Deck::new(false, opening.timers);
        let writer = Writer::start(self.file, self.max_bytes, Frame::Opening(opening, start));
        Ok(Session {
            deck: Some(deck),
            clerk: self.clerk,
            sink: Some(Box::new(writer)),
        })
    }
}

impl<H: Host + 'static> Context<H> {
    /// Starts a tape, and ends any earlier one. `begin` is called at the moment at which the tape
    /// begins, with nothing half done: before the first pulse, or else when this pulse and its idle
    /// work are over. So it is the place to open the file, and to save the world.
    ///
    /// An error of `begin` is logged, and nothing is recorded. A replay never calls it.
    pub fn start_recording(
        &mut self,
        begin: impl FnOnce(&mut H, &mut Context<H>) -> Result<Recorder<H::Event>, Box<dyn Error>>
        + Send
        + 'static,
    ) {
        let start = move |server: &mut PulseLoop<H>| {
            let label = server.parts().1.profiler.label("tape", Category::Between);
            let recorder = server.run_alone(label, begin)?.map_err(|it| it.to_string());
            let session = recorder.and_then(|recorder| recorder.open(server));
            session.inspect_err(|why| log_failure(why)).ok()
        };
        self.taping.give(Order::Start(Box::new(start)));
    }

    /// Ends the tape. In a pulse it does so when that is over, and waits for nothing. Outside one it
    /// waits until every tape is written, as stopping or dropping the loop does.
    pub fn stop_recording(&mut self) {
        self.taping.give(Order::Stop);
    }

    /// Whether a tape is being recorded. It turns false soon after a recording fails. A replay gives
    /// the answers that its recording did.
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
