//! The host's own values on a tape.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;
use std::task::{Context, Poll};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::values::{pack, unpack};
use crate::deck::{self, Deck, Entry, Name, Ticket};
use crate::packing::{check_nesting, decode};
use crate::routine;

/// How much of a value a failed check shows.
const LONGEST_SHOWN: usize = 200;

/// Brings a value from outside into the game: a socket's lines, the time of day, a random seed.
///
/// It calls `read` and returns its value, which a loop that is recording also puts on its tape. A
/// replay takes the value from there and never calls `read`, so wrap output in it too, and let `read`
/// change nothing in the world. It works anywhere in the game's code, from a task to a routine.
///
/// # Panics
/// In a replay that has diverged, since there is no value to give. The loop catches that.
#[inline]
pub fn input<T: Serialize + DeserializeOwned>(name: &'static str, read: impl FnOnce() -> T) -> T {
    let Some((name, is_replaying)) = place_of(name) else {
        return read();
    };
    let polled = match is_replaying {
        true => replay(Entry::Input(name, Vec::new())),
        false => record(name, || Poll::Ready(read())),
    };
    match polled {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("only an awaited input is pending"),
    }
}

/// [`input`], for a [routine](crate::routine) that awaits what another thread brings: a database's
/// answer, or a signal that a worker emits. The tape holds the value, and when the routine was woken.
///
/// A replay never polls `future`, so start the work inside it, as in
/// `input_async("price", async { database.price().await })`, and keep sleeps and the world outside it.
///
/// # Panics
/// As [`input`].
pub async fn input_async<F>(name: &'static str, future: F) -> F::Output
where
    F: IntoFuture<Output: Serialize + DeserializeOwned>,
{
    let (mut future, mut ticket) = (pin!(future.into_future()), None::<Ticket>);
    poll_fn(|context| {
        let Some((name, is_replaying)) = place_of(name) else {
            return future.as_mut().poll(context);
        };
        let own_waker;
        let waker = match routine::running() {
            Some(_) => {
                let is_foreign = |it: &mut Ticket| on_deck(|deck| !deck.awaited.has_issued(it));
                ticket.take_if(is_foreign);
                let ticket = ticket.get_or_insert_with(|| on_deck(|deck| deck.awaited.issue()));
                own_waker = ticket.stand_for(context.waker());
                &own_waker
            }
            // Whoever polls it may be blocking the loop, which would never pass a ticket on.
            None => context.waker(),
        };
        if !is_replaying {
            return record(name, || {
                future.as_mut().poll(&mut Context::from_waker(waker))
            });
        }
        if ticket.is_none() {
            waker.wake_by_ref();
        }
        replay(Entry::InputPending(name))
    })
    .await
}

/// Makes a replay diverge if it finds another value here than the recording did. The loop itself
/// checks only the timers, so give this a figure that sums up your world, such as all its gold.
///
/// With no tape, `value` is not called. Nor is it in a replay whose tape has no check of this name.
#[inline]
pub fn check<T: Serialize>(name: &'static str, value: impl FnOnce() -> T) {
    let Some((place, is_replaying)) = place_of(name) else {
        return;
    };
    if is_replaying && !on_deck(|deck| deck.has_had(place)) {
        return;
    }
    let mut bytes = Vec::new();
    let value = deck::off_tape(value);
    let packed = pack(&value, &mut bytes);
    let deed = match packed {
        Err(why) => format!("has a check {name:?} that cannot be serialized: {why}"),
        Ok(()) if !is_replaying => return on_deck(|deck| deck.write(Entry::Check(place, bytes))),
        Ok(()) => match on_deck(|deck| deck.read(Entry::Check(place, Vec::new()))) {
            Some(Entry::Check(_, recorded)) if recorded != bytes => {
                let [here, then] = [bytes, recorded].map(|it| show(&it));
                format!("found {here} for {name:?}, but the tape has {then}")
            }
            _ => return,
        },
    };
    on_deck(|deck| deck.fail(deed));
}

#[inline]
fn place_of(name: &str) -> Option<(Name, bool)> {
    deck::with(|deck| (deck.name(&[name]), deck.is_replaying))
}

fn on_deck<R>(work: impl FnOnce(&mut Deck) -> R) -> R {
    deck::with(work).expect("a tape lasts to the end of a piece of work")
}

fn record<T: Serialize>(name: Name, read: impl FnOnce() -> Poll<T>) -> Poll<T> {
    let polled = catch_unwind(AssertUnwindSafe(|| deck::off_tape(read))).unwrap_or_else(|panic| {
        on_deck(|deck| deck.write(Entry::InputPanicked(name)));
        resume_unwind(panic)
    });
    let mut bytes = Vec::new();
    let entry = match &polled {
        Poll::Ready(value) => pack(value, &mut bytes).map(|()| Entry::Input(name, bytes)),
        Poll::Pending => Ok(Entry::InputPending(name)),
    };
    on_deck(|deck| match entry {
        Ok(entry) => deck.write(entry),
        Err(why) => {
            let name = deck.name_at(name);
            deck.fail(format!(
                "has an input {name:?} that cannot be serialized: {why}"
            ));
        }
    });
    polled
}

fn replay<T: DeserializeOwned>(asked: Entry) -> Poll<T> {
    match on_deck(|deck| deck.read(asked)) {
        Some(Entry::InputPending(_)) => return Poll::Pending,
        Some(Entry::InputPanicked(_)) => panic!("this input panicked when it was recorded"),
        Some(Entry::Input(name, bytes)) => match unpack(&bytes) {
            Ok(value) => return Poll::Ready(value),
            Err(why) => on_deck(|deck| {
                let name = deck.name_at(name);
                deck.fail(format!(
                    "cannot read the input {name:?} from the tape: {why}"
                ));
            }),
        },
        _ => {}
    }
    panic!("the replay has diverged, so there is no input to give");
}

fn show(bytes: &[u8]) -> String {
    let value = check_nesting(bytes).and_then(|()| decode(bytes));
    let value = value.map_or_else(|why| why, |value: rmpv::Value| value.to_string());
    match value.char_indices().nth(LONGEST_SHOWN) {
        Some((end, _)) => format!("{}...", &value[..end]),
        None => value,
    }
}
