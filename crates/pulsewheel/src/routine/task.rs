//! What a routine's event, its clones and its wakers share.
//!
//! The future is taken out for each turn, so no lock is held while the host's code runs, and the
//! routine can be ended at any time from any thread.

use std::borrow::Cow;
use std::pin::Pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::{mem, ptr};

use futures_task::ArcWake;

use super::checkpoint::Refusals;
use super::disposal::dispose;
use super::sleep::Nested;
use super::turn::run_as;
use crate::panics::lock;
use crate::scheduler::{Bell, Footprint, Inbox, Message, Note};
use crate::{EventId, deck};

pub(super) type BoxedFuture = Pin<Box<dyn Future<Output = ()> + Send>>;

/// What a turn touches comes first.
#[repr(C)]
pub(super) struct Task {
    state: Mutex<State>,
    pub(super) inbox: Arc<Inbox>,
    timer: OnceLock<EventId>,
    pub(super) bell: Bell,
    pub(super) refusals: Refusals,
    name: Cow<'static, str>,
}

struct State {
    /// Unless a turn has it, or it has been dropped.
    body: Option<Body>,
    has_ended: bool,
}

pub(super) struct Body {
    pub(super) future: BoxedFuture,
    pub(super) nested: Nested,
}

impl Task {
    pub(super) fn new(
        name: Cow<'static, str>,
        inbox: Arc<Inbox>,
        future: BoxedFuture,
    ) -> Arc<Task> {
        let (nested, has_ended) = (Nested::default(), false);
        let body = Some(Body { future, nested });
        Arc::new(Task {
            state: Mutex::new(State { body, has_ended }),
            inbox,
            timer: OnceLock::new(),
            bell: Bell::default(),
            refusals: Refusals::default(),
            name,
        })
    }

    pub(super) fn footprint(self: &Arc<Self>) -> Footprint {
        let Some(body) = &lock(&self.state).body else {
            return Footprint::default();
        };
        // An `Arc` keeps its two counts in front of the value.
        let counts = Arc::as_ptr(self).addr() - size_of::<[usize; 2]>();
        Footprint::new(counts, ptr::from_ref(&*body.future).addr())
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// It has none if its timer was refused.
    #[inline]
    pub(super) fn timer(&self) -> Option<EventId> {
        self.timer.get().copied()
    }

    pub(super) fn set_timer(&self, timer: EventId) {
        self.timer.get_or_init(|| timer);
    }

    pub(super) fn has_ended(&self) -> bool {
        lock(&self.state).has_ended
    }

    /// The body, unless it has ended or is running.
    #[inline]
    pub(super) fn take(&self) -> Option<Body> {
        lock(&self.state).body.take()
    }

    /// Hands the body back if the routine has been ended meanwhile.
    #[inline]
    pub(super) fn put_back(&self, body: Body) -> Result<(), Body> {
        let mut state = lock(&self.state);
        if state.has_ended {
            return Err(body);
        }
        state.body = Some(body);
        Ok(())
    }

    /// Drops the future, or leaves that to the turn that has it. Returns whether it had yet to end.
    pub(super) fn end(self: &Arc<Self>) -> bool {
        let (body, has_ended) = (None, true);
        let before = mem::replace(&mut *lock(&self.state), State { body, has_ended });
        if let Some(body) = before.body {
            dispose(self, body);
        }
        !before.has_ended
    }

    /// Runs the destructors. The scheduler may be out of reach, so it is sent word of a panic.
    pub(super) fn destroy(&self, body: Body) {
        if let Err(panic) = run_as(self.timer(), || drop(body)) {
            self.send(Note::Panicked(Box::new((self.name().to_owned(), panic))));
        }
    }

    pub(super) fn send(&self, note: Note) {
        self.inbox.send(Message::One(note), 1);
    }
}

impl ArcWake for Task {
    fn wake_by_ref(task: &Arc<Task>) {
        (task.inbox).note_wake(deck::current, || Some(task.timer()?.handle.index));
        if let Some(round) = task.bell.ring()
            && let Some(timer) = task.timer()
        {
            task.send(Note::Wake(timer.handle, Some(round)));
        }
    }
}
