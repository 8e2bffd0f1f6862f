//! The wakes of awaited inputs.
//!
//! Another thread's wake only leaves a ticket here. The game thread passes it on before the next
//! pass, which is when a routine would have seen it anyway, and so a replay can do the same.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};

use crate::panics::lock;

#[derive(Debug, Default)]
struct Waiting {
    last_number: u64,
    /// Each with whether it is among the woken, so that its wakes merge.
    wakers: BTreeMap<u64, (Waker, bool)>,
    woken: Vec<u64>,
}

#[derive(Debug, Default)]
pub(crate) struct Awaited(Arc<Mutex<Waiting>>);

/// One input's place among those that are awaited.
pub(crate) struct Ticket(Arc<Stub>);

struct Stub {
    number: u64,
    waiting: Arc<Mutex<Waiting>>,
}

impl Awaited {
    pub(crate) fn issue(&self) -> Ticket {
        let mut waiting = lock(&self.0);
        waiting.last_number += 1;
        let (number, waiting) = (waiting.last_number, Arc::clone(&self.0));
        Ticket(Arc::new(Stub { number, waiting }))
    }

    pub(crate) fn has_issued(&self, ticket: &Ticket) -> bool {
        Arc::ptr_eq(&self.0, &ticket.0.waiting)
    }

    /// The numbers of the tickets that have been woken since the last call, in order.
    pub(crate) fn take_woken(&self) -> Vec<u64> {
        mem::take(&mut lock(&self.0).woken)
    }

    /// The wakers that these tickets stand for.
    pub(crate) fn wakers(&self, numbers: &[u64]) -> Vec<Waker> {
        let mut waiting = lock(&self.0);
        let waker = |number| {
            let (waker, is_woken) = waiting.wakers.get_mut(number)?;
            *is_woken = false;
            Some(waker.clone())
        };
        numbers.iter().filter_map(waker).collect()
    }
}

/// With the tape gone, each must be polled again to leave its own waker.
impl Drop for Awaited {
    fn drop(&mut self) {
        let wakers = mem::take(&mut lock(&self.0).wakers);
        wakers.into_values().for_each(|(waker, _)| waker.wake());
    }
}

impl Ticket {
    /// Keeps `waker`, and returns the one that the input is to be polled with.
    pub(crate) fn stand_for(&self, waker: &Waker) -> Waker {
        let (waker, mut waiting) = (waker.clone(), lock(&self.0.waiting));
        let earlier = waiting.wakers.remove(&self.0.number);
        let is_woken = earlier.as_ref().is_some_and(|it| it.1);
        waiting.wakers.insert(self.0.number, (waker, is_woken));
        // A waker's destructor is foreign code, so it runs after the lock.
        drop(waiting);
        Waker::from(Arc::clone(&self.0))
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let _waker = lock(&self.0.waiting).wakers.remove(&self.0.number);
    }
}

impl Wake for Stub {
    fn wake(self: Arc<Self>) {
        let Waiting { wakers, woken, .. } = &mut *lock(&self.waiting);
        if let Some((_, is_woken @ false)) = wakers.get_mut(&self.number) {
            *is_woken = true;
            woken.push(self.number);
        }
    }
}
