//! The scheduler's pass on a tape: where it is cut, what is woken for it, and which timers it ran.

use std::mem;
use std::task::Waker;

use crate::deck::{self, Deck, Entry, Step};
use crate::{Event, Fired, Scheduler};

/// A tape has one digest for this many events, which is how closely it can place a divergence.
const STRETCH: u64 = 256;
const KINDS_NAMED: usize = 8;

pub(super) struct Witness {
    events: u64,
    digest: u64,
    /// In a replay, the first few of this stretch.
    kinds: Option<Vec<String>>,
    /// The events that earlier stretches had.
    settled: u64,
}

impl Witness {
    /// `None` if there is no tape.
    #[inline]
    pub(super) fn before_pass<E: Event>(scheduler: &mut Scheduler<E>) -> Option<Witness> {
        let (step, is_replaying) = deck::with(|deck| (deck.step, deck.is_replaying))?;
        if let (Step::Pulse(pass), true) = (step, is_replaying) {
            scheduler.replay(pass.cut);
        }
        let stray = (scheduler.take_stray_wake(deck::current())).map(str::to_owned);
        let wakers = deck::with(|deck| {
            note_stray(deck, stray);
            woken_inputs(deck)
        });
        wakers?.into_iter().for_each(Waker::wake);
        Some(Witness {
            events: 0,
            digest: 0,
            kinds: is_replaying.then(Vec::new),
            settled: 0,
        })
    }

    #[inline(always)]
    pub(super) fn see<E: Event>(&mut self, fired: &Fired<E>, scheduler: &Scheduler<E>) {
        if self.events - self.settled == STRETCH {
            self.settle(scheduler);
        }
        let handle = fired.id.handle;
        let timer = u64::from(handle.index) << 32 | u64::from(handle.generation.get());
        // It is stored, so it must be the same on every platform and in every release.
        let kind = fired.event.kind();
        let event = (timer ^ outline(kind)).wrapping_add(fired.due.0);
        let mixed = self.digest.rotate_left(23) ^ event;
        self.digest = mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.events += 1;
        if let Some(kinds) = &mut self.kinds {
            note_kind(kinds, kind);
        }
    }

    #[inline(never)]
    pub(super) fn settle<E: Event>(&mut self, scheduler: &Scheduler<E>) {
        let (first, last) = (
            mem::replace(&mut self.settled, self.events) + 1,
            self.events,
        );
        let kinds = self.kinds.as_mut().map(mem::take).unwrap_or_default();
        deck::with(|deck| {
            deck.settle_events(last, (self.digest >> 32) as u32, scheduler.timers());
            deck.blame(|| match &kinds[..] {
                [] => "the pass".into(),
                _ => format!("the pass, in its events {first} to {last} of the kinds {kinds:?},"),
            });
        });
    }
}

/// Tells kinds apart by their lengths and both their ends, at a cost that does not grow with them.
#[inline(always)]
fn outline(kind: &str) -> u64 {
    let bytes = kind.as_bytes();
    let ends = match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))
        }
        _ => (bytes.iter()).fold(0, |ends, &byte| ends << 8 | u64::from(byte)),
    };
    ends.rotate_left(bytes.len() as u32)
}

#[inline(never)]
fn note_kind(kinds: &mut Vec<String>, kind: &str) {
    if kinds.len() < KINDS_NAMED && !kinds.iter().any(|it| it == kind) {
        kinds.push(kind.into());
    }
}

/// What such a wake brought is not on the tape, so neither a recording nor a replay can go on.
fn note_stray(deck: &mut Deck, routine: Option<String>) {
    if let Some(routine) = routine {
        deck.fail(
            "was woken from outside the tape; await what other threads bring through `tape::input_async`".into(),
        );
        deck.blame(|| format!("the routine {routine:?}"));
    }
}

fn woken_inputs(deck: &mut Deck) -> Vec<Waker> {
    if let Some(Entry::Woken(tickets)) = deck.read_if(|entry| matches!(entry, Entry::Woken(_))) {
        return deck.awaited.wakers(&tickets);
    }
    let tickets = deck.awaited.take_woken();
    let wakers = deck.awaited.wakers(&tickets);
    if !tickets.is_empty() {
        deck.write(Entry::Woken(tickets));
    }
    wakers
}
