//! The steps of a loop that records or replays: each call of `poll` or `pulse` is one record.
//!
//! A tape begins and ends only between steps, or after a step's reloads and snapshots. In that case
//! neither tape has those, since they are what saved and restored the world.

#![cfg_attr(not(feature = "serde"), allow(dead_code))]

use std::time::Duration;

use super::profiler::{Category, Label};
use super::{Context, PulseLoop};
use crate::Host;
use crate::deck::{self, Deck, NO_TAPE, Record, Step};
use crate::mailbox::Clerk;
use crate::time::nanos;

/// Where a recording's records go.
pub(crate) trait Sink: Send {
    /// An error says why the recording must end.
    fn take(&mut self, record: Record) -> Result<(), String>;

    /// Waits until all is written. A `failure` is logged, and kept on the tape.
    fn close(self: Box<Self>, failure: Option<String>);
}

pub(crate) struct Session<E> {
    /// It is away while the game's code runs.
    pub(crate) deck: Option<Box<Deck>>,
    pub(crate) clerk: Clerk<E>,
    /// A replay has none.
    pub(crate) sink: Option<Box<dyn Sink>>,
}

type Start<H> = dyn FnOnce(&mut PulseLoop<H>) -> Session<<H as Host>::Event> + Send;

pub(crate) enum Order<H: Host> {
    Start(Box<Start<H>>),
    Stop,
}

pub(crate) struct Taping<H: Host> {
    pub(crate) session: Option<Session<H::Event>>,
    order: Option<Order<H>>,
    is_in_step: bool,
}

impl<H: Host> Default for Taping<H> {
    fn default() -> Self {
        Taping {
            session: None,
            order: None,
            is_in_step: false,
        }
    }
}

impl<H: Host> Drop for Taping<H> {
    fn drop(&mut self) {
        self.end(None);
    }
}

impl<H: Host> Taping<H> {
    /// A replay runs the game's own code, which must not start a tape of its own.
    pub(crate) fn give(&mut self, order: Order<H>) {
        if !self.is_replaying() {
            self.order = Some(order);
            if !self.is_in_step {
                self.end(None);
            }
        }
    }

    pub(crate) fn is_recording(&self) -> bool {
        match self.order {
            Some(Order::Start(_)) => true,
            Some(Order::Stop) => false,
            None => self.session.is_some() && !self.is_replaying(),
        }
    }

    fn is_replaying(&self) -> bool {
        (self.session.as_ref()).is_some_and(|session| session.sink.is_none())
    }

    fn deck(&mut self) -> Option<&mut Deck> {
        self.session.as_mut()?.deck.as_deref_mut()
    }

    /// Whether the step goes on to its reloads, snapshots and idle work.
    fn goes_on(&mut self) -> bool {
        let is_replaying = self.is_replaying();
        let step = self.deck().map(|deck| deck.step);
        !matches!(step, Some(Step::Pulse(pass)) if is_replaying && !pass.is_whole)
    }

    pub(super) fn note_work(&mut self, work: Duration) {
        if let Some(deck) = self.deck().filter(|deck| !deck.is_replaying)
            && let Step::Pulse(pass) = &mut deck.step
        {
            pass.work_nanos = nanos(work);
        }
    }

    fn end_step(&mut self) {
        self.is_in_step = false;
        let Some(Session {
            deck: Some(deck),
            sink: Some(sink),
            ..
        }) = &mut self.session
        else {
            return;
        };
        let taken = match deck.trouble.take() {
            Some(trouble) => Err(trouble.to_string()),
            None => sink.take(deck.unload()),
        };
        if taken.is_err() || self.order.is_some() {
            self.end(taken.err());
        }
    }

    pub(super) fn end_last_step(&mut self) {
        self.order = Some(Order::Stop);
        self.end_step();
    }

    fn end(&mut self, failure: Option<String>) {
        if let Some(session) = self.session.take_if(|session| session.sink.is_some()) {
            session
                .sink
                .into_iter()
                .for_each(|it| it.close(failure.clone()));
        }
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
    pub(super) fn begin_step(&mut self, step: Step, work: impl FnOnce(&mut Self)) {
        self.obey_order(step);
        self.on_tape(|this| {
            settle_as(&mut this.world, &["the host's code between two pulses"]);
            work(this);
        });
    }

    pub(super) fn between_in_step(&mut self) {
        if !self.context.taping.goes_on() {
            return;
        }
        let before = self.context.taping.deck().map_or(0, |deck| deck.len());
        self.on_tape(Self::run_between);
        let taping = &mut self.context.taping;
        if taping.order.is_some()
            && let Some(deck) = taping.deck()
        {
            deck.truncate(before);
        }
    }

    pub(super) fn idle_in_step(&mut self, deadline: Duration) {
        let taping = &mut self.context.taping;
        if taping.order.is_some() {
            if let Some(Step::Pulse(pass)) = taping.deck().map(|deck| &mut deck.step) {
                pass.is_whole = false;
                taping.end_step();
            }
            self.obey_order(Step::Idle);
        }
        if self.context.taping.goes_on() {
            self.on_tape(|this| this.run_idle(deadline));
        }
        self.context.taping.end_step();
    }

    fn obey_order(&mut self, step: Step) {
        if let Some(order) = self.context.taping.order.take() {
            self.context.taping.end(None);
            if let Order::Start(start) = order {
                self.context.taping.session = Some(start(self));
            }
        }
        let taping = &mut self.context.taping;
        taping.is_in_step = true;
        if let Some(deck) = taping.deck().filter(|deck| !deck.is_replaying) {
            deck.step = step;
        }
    }

    #[inline]
    fn on_tape(&mut self, work: impl FnOnce(&mut Self)) {
        let Context {
            taping, mailbox, ..
        } = &mut self.context;
        let mut deck = taping.session.as_mut().and_then(|it| it.deck.take());
        mailbox.set_tape((deck.as_deref()).zip(taping.session.as_ref().map(|it| &it.clerk)));
        deck::using(&mut deck, || work(self));
        if let Some(session) = &mut self.context.taping.session {
            session.deck = deck;
        }
    }

    /// Plays the step that the session's deck is loaded with, and returns how long its work took.
    pub(crate) fn replay_step(&mut self, step: Step) -> Duration {
        let now = self.context.clock.now();
        self.context.taping.order = None;
        match step {
            Step::Pulse(_) => return self.pulse_now(),
            Step::Wait => _ = self.wait(now, now),
            Step::Idle => self.idle_in_step(now),
            Step::Finish => self.finish(),
        }
        Duration::ZERO
    }
}
