//! Playing a tape through a loop.

use std::fmt;
use std::io::Read;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::Error;
use super::format::{Frame, Frames};
use super::values::unpack;
use crate::deck::{Deck, Record, Step, printable};
use crate::mailbox::Clerk;
use crate::pulse::{Opening, PulseConfig, PulseLoop, Session};
use crate::{Event, Host, Tick};

/// A tape that is being played.
///
/// Set a loop up as the recorded one was, with [`configure`](Self::configure) and from its
/// [`starting_state`](Self::starting_state). Then [`run`](Self::run) it, or play one [`pulse`](Self::pulse) at a time.
/// It never sleeps, and the loop's clock and budgets decide nothing.
pub struct Replay<E> {
    frames: Frames,
    opening: Box<Opening>,
    start: Vec<u8>,
    clerk: Clerk<E>,
    /// From when playing begins.
    deck: Option<Box<Deck>>,
    /// Once it is over.
    outcome: Option<Result<Ending, Error>>,
}

/// Why a tape ends where it does. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The game ended it: it stopped recording, began another tape, or stopped.
    Stopped,
    /// The recording failed for this reason, and the game went on without it.
    Failed(String),
    /// It has no end: its process died, its writer failed, or it is still being recorded.
    Truncated,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Stopped => f.write_str("the game ended the tape"),
            Ending::Failed(reason) => write!(f, "the recording failed: {reason}"),
            Ending::Truncated => f.write_str("the tape is cut short"),
        }
    }
}

/// One pulse of a replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Played {
    /// Its tick.
    pub tick: Tick,
    /// How long its work took when it was recorded, without idle work.
    pub recorded: Duration,
    /// How long that took now.
    pub replayed: Duration,
}

impl<E: Event + Clone + 'static> Replay<E> {
    /// Opens a tape from [`Recorder::new`](super::Recorder::new). It is read as it is played.
    pub fn new(file: impl Read + Send + 'static) -> Result<Self, Error>
    where
        E: DeserializeOwned,
    {
        Self::standing_in(file, |event| event)
    }

    /// Opens a tape from [`Recorder::standing_in`](super::Recorder::standing_in). `event` makes an
    /// event from each value that stands in for one.
    pub fn standing_in<S: DeserializeOwned>(
        file: impl Read + Send + 'static,
        event: impl Fn(S) -> E + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let mut frames = Frames::open(Box::new(file))?;
        let Frame::Opening(opening, start) = frames.next()?.ok_or(Error::Empty)? else {
            return Err(frames.damaged("it has no opening"));
        };
        Ok(Replay {
            frames,
            opening,
            start,
            clerk: Clerk::reading(move |bytes| unpack(bytes).map(&event)),
            deck: None,
            outcome: None,
        })
    }

    /// What was given to [`Recorder::starting_from`](super::Recorder::starting_from).
    pub fn starting_state<T: DeserializeOwned>(&self) -> Result<T, Error> {
        unpack(&self.start).map_err(|why| Error::Decode(printable(&why)))
    }

    /// The game's own config, changed so that the loop's scheduler gives the recorded ids, and its jobs
    /// are on or off as they were.
    pub fn configure(&self, mut config: PulseConfig) -> PulseConfig {
        config.replaying = Some(self.opening.settings.clone());
        config
    }

    /// Plays the rest of the tape.
    pub fn run<H>(&mut self, server: &mut PulseLoop<H>) -> Result<(), Error>
    where
        H: Host<Event = E> + 'static,
    {
        while self.pulse(server)?.is_some() {}
        Ok(())
    }

    /// Plays up to the end of the next pulse and its idle work, or gives `None` at the tape's end.
    /// The world is then as it was when that pulse had been recorded. After an error, it gives that
    /// error again.
    pub fn pulse<H>(&mut self, server: &mut PulseLoop<H>) -> Result<Option<Played>, Error>
    where
        H: Host<Event = E> + 'static,
    {
        loop {
            if let Some(outcome) = &self.outcome {
                return outcome.clone().map(|_| None);
            }
            match self.step(server) {
                Ok(Some(played)) => return Ok(Some(played)),
                Ok(None) => {}
                Err(error) => self.outcome = Some(Err(error)),
            }
        }
    }

    /// Why the tape ends where it does, once it has been played that far.
    pub fn ending(&self) -> Option<&Ending> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    fn step<H>(&mut self, server: &mut PulseLoop<H>) -> Result<Option<Played>, Error>
    where
        H: Host<Event = E> + 'static,
    {
        if self.deck.is_none() {
            let tick = self.opening.tick;
            server.parts().1.stop_recording();
            (self.opening.restore(server)).map_err(|what| Error::Diverged {
                tick,
                what: printable(&what),
            })?;
            self.deck = Some(Deck::new(true, self.opening.timers));
        }
        let ending = match self.frames.next()? {
            Some(Frame::Record(record)) => return self.play(record, server),
            Some(Frame::Opening(..)) => return Err(self.frames.damaged("it has a second opening")),
            Some(Frame::End(Some(reason))) => Ending::Failed(printable(&reason)),
            Some(Frame::End(None)) => Ending::Stopped,
            None => Ending::Truncated,
        };
        (self.deck, self.outcome) = (None, Some(Ok(ending)));
        Ok(None)
    }

    fn play<H>(
        &mut self,
        record: Record,
        server: &mut PulseLoop<H>,
    ) -> Result<Option<Played>, Error>
    where
        H: Host<Event = E> + 'static,
    {
        let (step, tick) = (record.step, server.parts().0.scheduler().now());
        if let Step::Pulse(pass) = step
            && pass.tick != tick
        {
            let what = format!("the scheduler is on tick {tick}");
            let tick = pass.tick;
            return Err(Error::Diverged { tick, what });
        }
        let (mut deck, clerk, sink) = (self.deck.take(), self.clerk.clone(), None);
        deck.as_mut().expect("playing has begun").load(record);
        server.parts().1.taping.session = Some(Session { deck, clerk, sink });
        let replayed = server.replay_step(step);
        self.deck = server
            .parts()
            .1
            .taping
            .session
            .take()
            .and_then(|it| it.deck);

        let deck = self.deck.as_mut().expect("a loop gives its deck back");
        deck.expect_no_more();
        if let Some(what) = deck.trouble.as_ref().map(ToString::to_string) {
            return Err(Error::Diverged { tick, what });
        }
        Ok(match step {
            Step::Pulse(pass) => Some(Played {
                tick,
                recorded: Duration::from_nanos(pass.work_nanos),
                replayed,
            }),
            _ => None,
        })
    }
}

impl<E> fmt::Debug for Replay<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay")
            .field("first_tick", &self.opening.tick)
            .field("outcome", &self.outcome)
            .finish_non_exhaustive()
    }
}
