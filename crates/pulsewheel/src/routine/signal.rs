//! A broadcast that carries a value.
//!
//! All who wait for the same value share an `Emission`. Routines among them are kept as crowds,
//! which `emit` hands to their schedulers whole, and each takes its clone of the value in its own
//! turn. So the cost of waking very many falls within the budgets of the passes that run them.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::{fmt, mem};

use super::turn::{Turn, with_turn};
use crate::deck;
use crate::panics::lock;
use crate::scheduler::{Crowd, Inbox, Message};

/// Something that routines can wait for, such as an arrival or the dawn. Clones are the same
/// signal, and any thread may emit it.
///
/// It remembers nothing: a value goes only to those who are waiting when it is emitted.
pub struct Signal<T>(Shared<Option<Shared<Emission<T>>>>);

type Shared<T> = Arc<Mutex<T>>;

/// A value, and how to clone it: only `emit` knows that it can be.
type Value<T> = (T, fn(&T) -> T);

struct Emission<T> {
    value: Option<Value<T>>,
    next_ticket: u64,
    waiters: usize,
    crowds: Vec<(Arc<Inbox>, Arc<Crowd>)>,
    /// Waiters that are not routines, or are inside a combinator that has wakers of its own.
    wakers: BTreeMap<u64, Waker>,
}

impl<T> Signal<T> {
    /// A signal for which nobody waits.
    pub fn new() -> Self {
        Signal(Arc::default())
    }

    /// Gives the first value that is emitted after this call, even if that is before the first
    /// poll. So call it before starting whatever will emit.
    pub fn wait(&self) -> impl Future<Output = T> + Unpin + use<T> {
        let mut next = lock(&self.0);
        let emission = Arc::clone(next.get_or_insert_default());
        let ticket = lock(&emission).subscribe();
        Wait {
            emission,
            ticket,
            crowd: None,
        }
    }

    /// Gives each waiter a clone of `value`, and returns how many there were. Routines are due in
    /// the next pass to open, in the order of their calls to [`wait`](Self::wait). Those that wait
    /// inside a combinator with wakers of its own, such as `FuturesUnordered`, come after the rest.
    pub fn emit(&self, value: T) -> usize
    where
        T: Clone,
    {
        let Some(emission) = lock(&self.0).take() else {
            return 0;
        };
        let mut emission = lock(&emission);
        emission.value = Some((value, T::clone));
        let (crowds, wakers) = (
            mem::take(&mut emission.crowds),
            mem::take(&mut emission.wakers),
        );
        let waiters = emission.waiters;
        drop(emission);
        for (inbox, crowd) in crowds {
            let routines = crowd.members().len() as u64;
            if routines > 0 {
                inbox.note_wake(deck::current, || {
                    Some(crowd.members().values().next()?.index)
                });
                inbox.send(Message::Crowd(crowd), routines);
            }
        }
        wakers.into_values().for_each(Waker::wake);
        waiters
    }
}

impl<T> Emission<T> {
    fn subscribe(&mut self) -> u64 {
        self.waiters += 1;
        self.next_ticket += 1;
        self.next_ticket
    }

    /// Puts the running routine into the crowd of its scheduler and lane.
    fn join(&mut self, ticket: u64, turn: &Turn<'_>) -> Arc<Crowd> {
        let inbox = &turn.task.inbox;
        let found = self.crowds.iter().find(|it| Arc::ptr_eq(&it.0, inbox));
        let crowd = found.map(|it| Arc::clone(&it.1)).unwrap_or_else(|| {
            // Or a signal that is seldom emitted would remember every zone that it has outlived.
            self.crowds.retain(|it| Arc::strong_count(&it.1) > 1);
            Arc::clone(&self.crowds.push_mut((Arc::clone(inbox), Arc::default())).1)
        });
        crowd.members().insert(ticket, turn.id.handle);
        crowd
    }
}

impl<T> Default for Emission<T> {
    fn default() -> Self {
        Emission {
            value: None,
            next_ticket: 0,
            waiters: 0,
            crowds: Vec::new(),
            wakers: BTreeMap::new(),
        }
    }
}

struct Wait<T> {
    emission: Shared<Emission<T>>,
    ticket: u64,
    crowd: Option<Arc<Crowd>>,
}

/// Takes a waiter out of its crowd, if it is in one.
fn leave(crowd: &mut Option<Arc<Crowd>>, ticket: u64) {
    if let Some(crowd) = crowd.take() {
        crowd.members().remove(&ticket);
    }
}

impl<T> Future for Wait<T> {
    type Output = T;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        let Wait {
            emission,
            ticket,
            crowd,
        } = self.get_mut();
        let mut emission = lock(emission);
        leave(crowd, *ticket);
        if let Some((value, clone)) = &emission.value {
            return Poll::Ready(clone(value));
        }
        let waker = context.waker();
        *crowd = with_turn(|turn| {
            turn.is_woken_by(waker)
                .then(|| emission.join(*ticket, turn))
        })
        .flatten();
        let _earlier = match crowd {
            Some(_) => emission.wakers.remove(ticket),
            None => emission.wakers.insert(*ticket, waker.clone()),
        };
        // A waker's destructor is foreign code, so it runs after the lock.
        drop(emission);
        Poll::Pending
    }
}

impl<T> Drop for Wait<T> {
    fn drop(&mut self) {
        leave(&mut self.crowd, self.ticket);
        let mut emission = lock(&self.emission);
        emission.waiters -= 1;
        let _waker = emission.wakers.remove(&self.ticket);
        drop(emission);
    }
}

impl<T> Default for Signal<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Clone for Signal<T> {
    fn clone(&self) -> Self {
        Signal(Arc::clone(&self.0))
    }
}

impl<T> fmt::Debug for Signal<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signal").finish_non_exhaustive()
    }
}
