//! The tape of the loop that is running on this thread.
//!
//! Whatever depends on a clock or a thread asks here. With no tape it gets the live answer; while
//! recording, that answer is also written down; in a replay it comes from the tape. This module
//! knows nothing of files or of serde, which are the business of `tape`.

#![cfg_attr(not(feature = "serde"), allow(dead_code, unused_imports))]

mod awaited;
mod entry;
mod track;
mod trouble;

use std::cell::Cell;

pub(crate) use awaited::Ticket;
pub(crate) use entry::{Entry, Name, Pass, Question, Record, Step, Timers};
pub(crate) use track::Deck;
pub(crate) use trouble::{Trouble, printable};

/// Tells one tape from the others in this process.
pub(crate) type TapeId = u32;
pub(crate) const NO_TAPE: TapeId = 0;

thread_local! {
    /// Apart from the deck, so that asking costs one load.
    static CURRENT: Cell<TapeId> = const { Cell::new(NO_TAPE) };
    static DECK: Cell<Option<Box<Deck>>> = const { Cell::new(None) };
}

#[inline]
pub(crate) fn current() -> TapeId {
    CURRENT.get()
}

/// Runs `work` on this deck, or on none, whatever loop it is itself inside.
pub(crate) fn using<R>(deck: &mut Option<Box<Deck>>, work: impl FnOnce() -> R) -> R {
    struct Swapped<'a>(&'a mut Option<Box<Deck>>);
    impl Swapped<'_> {
        fn swap(&mut self) {
            CURRENT.set(self.0.as_ref().map_or(NO_TAPE, |deck| deck.id));
            *self.0 = DECK.replace(self.0.take());
        }
    }
    impl Drop for Swapped<'_> {
        fn drop(&mut self) {
            self.swap();
        }
    }
    let mut swapped = (deck.is_some() || current() != NO_TAPE).then(|| Swapped(deck));
    swapped.iter_mut().for_each(Swapped::swap);
    work()
}

/// Runs work that a replay will not, so nothing that it does may reach the tape.
pub(crate) fn off_tape<R>(work: impl FnOnce() -> R) -> R {
    using(&mut None, work)
}

/// `None` if there is no tape. `work` must run none of the host's code, and not come back here.
#[inline]
pub(crate) fn with<R>(work: impl FnOnce(&mut Deck) -> R) -> Option<R> {
    if current() == NO_TAPE {
        return None;
    }
    let mut deck = DECK.take()?;
    let result = work(&mut deck);
    DECK.set(Some(deck));
    Some(result)
}

pub(crate) fn is_replaying() -> bool {
    with(|deck| deck.is_replaying).unwrap_or(false)
}

/// A replay must panic where its recording did, and nowhere else.
pub(crate) fn note_panics(count: u64) {
    with(|deck| deck.agree(Entry::Panicked(count)));
}

/// Yes or no. A replay that has diverged says no, which ends whatever loop is asking.
#[inline]
pub(crate) fn decide(question: Question, live: impl FnOnce() -> bool) -> bool {
    answer(
        live,
        |deck, &answer| deck.write_decision(question, answer),
        |deck| deck.read_decision(question),
    )
}

pub(crate) fn count(question: Question, live: impl FnOnce() -> u64) -> u64 {
    answer(
        live,
        |deck, &count| deck.write(Entry::Count(question, count)),
        |deck| match deck.read(Entry::Count(question, 0)) {
            Some(Entry::Count(_, count)) => count,
            _ => 0,
        },
    )
}

#[inline]
fn answer<T>(
    live: impl FnOnce() -> T,
    write: impl FnOnce(&mut Deck, &T),
    read: impl FnOnce(&mut Deck) -> T,
) -> T {
    if let Some(Some(recorded)) = with(|deck| deck.is_replaying.then(|| read(deck))) {
        return recorded;
    }
    let answer = live();
    with(|deck| write(deck, &answer));
    answer
}
