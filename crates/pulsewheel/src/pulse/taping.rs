//! The steps of a loop that records or replays: each call of `poll` or `pulse` is one record.
//! A tape begins and ends only between two of them.

#![cfg_attr(not(feature = "serde"), allow(dead_code))]

use std::thread::JoinHandle;
use std::time::Duration;

use super::profiler::{Category, Label};
use super::{Context, PulseLoop};
use crate::Host;
use crate::deck::{self, Deck, NO_TAPE, Record, Step};
use crate::mailbox::Clerk;

/// Where a recording's records go.
pub(crate) trait Sink: Send {
    /// An error says why the recording must end.
    fn take(&mut self, record: Record) -> Result<(), String>;

    /// A `failure` is logged, and kept on the tape. It gives the thread to wait for, if any.
    fn close(self: Box<Self>, failure: Option<String>) -> Option<JoinHandle<()>>;
}

pub(crate) struct Session<E> {
    /// It is away while the game's code runs.
    pub(crate) deck: Option<Box<Deck>>,
    pub(crate) clerk: Clerk<E>,
    /// A replay has none.
    pub(crate) sink: Option<Box<dyn Sink>>,
}

type Start<H> = dyn FnOnce(&mut PulseLoop<H>) -> Option<Session<<H as Host>::Event>> + Send;

pub(crate) enum Order<H: Host> {
    Start(Box<Start<H>>),
    Stop,
}

pub(crate) struct Taping<H: Host> {
    pub(crate) session: Option<Session<H::Event>>,
    order: Option<Order<H>>,
    is_in_step: bool,
    /// The writers of tapes that have ended. No pulse waits for them.
    closing: Vec<JoinHandle<()>>,
}

impl<H: Host> Default for Taping<H> {
    fn default() -> Self {
        Taping {
            session: None,
            order: None,
            is_in_step: false,
            closing: Vec::new(),
        }
    }
}

impl<H: Host> Drop for Taping<H> {
    fn drop(&mut self) {
        self.end_and_wait();
    }
}

impl<H: Host> Taping<H> {
    pub(crate) fn give(&mut self, order: Order<H>) {
        match order {
            Order::Stop if !self.is_in_step => self.end_and_wait(),
            order => self.order = Some(order),
        }
    }

    /// A replay gives the answers that its recording did.
    pub(crate) fn is_recording(&self) -> bool {
        match self.order {
            Some(Order::Start(_)) => true,
            Some(Order::Stop) => false,
            None => self.session.is_some(),
        }
    }

    /// A replay runs the game's own code, but starts and stops no tape for it.
    fn take_order(&mut self) -> Option<Order<H>> {
        let is_replaying = (self.session.as_ref()).is_some_and(|it| it.sink.is_none());
        self.order.take().filter(|_| !is_replaying)
    }

    fn end_step(&mut self) {
        self.is_in_step = false;
        if let Some(session) = &mut self.session
            && let Some((deck, sink)) = session.deck.as_mut().zip(session.sink.as_mut())
        {
            let taken = match deck.trouble.take() {
                Some(trouble) => Err(trouble.to_string()),
                None => sink.take(deck.unload()),
            };
            if let Err(failure) = taken {
                self.end(Some(failure));
            }
        }
    }

    fn end(&mut self, failure: Option<String>) {
        let recording = self.session.take_if(|session| session.sink.is_some());
        self.closing.retain(|writer| !writer.is_finished());
        (self.closing).extend(recording.and_then(|it| it.sink?.close(failure)));
    }

    pub(super) fn end_and_wait(&mut self) {
        self.order = None;
        self.end(None);
        self.closing.drain(..).for_each(|writer| _ = writer.join());
    }
}

impl<H: Host> Context<H> {
    /// Tells the tape that a piece of the host's work has ended.
    #[inline]
    pub(super) fn settle(&self, world: &mut H, label: Label) {
        if deck::current() != NO_TAPE {
            match self.profiler.name_of(label) {
                (Category::Mailbox, _) => settle_as(world, &["the mailbox"]),
                (Category::Maintenance, _) => settle_as(world, &["maintenance"]),
                (Category::Between, name) => settle_as(world, &["a ", name]),
                (Category::Idle, name) => settle_as(world, &["the idle work \"", name, "\""]),
                (other, name) => settle_as(world, &["the ", other.as_str(), " \"", name, "\""]),
            }
        }
    }
}

#[inline]
pub(super) fn settle_as<H: Host>(world: &mut H, place: &[&str]) {
    if deck::current() != NO_TAPE {
        let timers = world.scheduler().timers();
        deck::with(|deck| deck.settle(place, timers));
    }
}

impl<H: Host + 'static> PulseLoop<H> {
    /// A pulse begins as a wait, and its pass makes it more.
    #[inline]
    pub(super) fn step<R>(&mut self, step: Step, work: impl FnOnce(&mut Self) -> R) -> R {
        self.obey_order();
        let Context {
            taping, mailbox, ..
        } = &mut self.context;
        taping.is_in_step = true;
        let mut deck = taping.session.as_mut().and_then(|it| it.deck.take());
        if let Some(deck) = deck.as_mut().filter(|deck| !deck.is_replaying) {
            deck.step = step;
        }
        mailbox.set_tape((deck.as_deref()).zip(taping.session.as_ref().map(|it| &it.clerk)));
        let result = deck::using(&mut deck, || {
            settle_as(&mut self.world, &["the host's code between two pulses"]);
            work(self)
        });
        if let Some(session) = &mut self.context.taping.session {
            session.deck = deck;
        }
        self.context.taping.end_step();
        result
    }

    #[inline]
    pub(super) fn obey_order(&mut self) {
        if let Some(order) = self.context.taping.take_order() {
            self.context.taping.end(None);
            if let Order::Start(start) = order {
                self.context.taping.session = deck::off_tape(|| start(self));
            }
        }
    }

    /// Plays the step that the session's deck is loaded with, and returns how long its work took.
    pub(crate) fn replay_step(&mut self, step: Step) -> Duration {
        let now = self.context.clock.now();
        match step {
            Step::Pulse(_) => return self.pulse_now(),
            Step::Wait => _ = self.wait(now, now),
            Step::Finish => self.finish(),
        }
        Duration::ZERO
    }
}
