//! What a routine's event, its clones and its wakers share.
//!
//! The future is taken out for each turn, so no lock is held while the host's code runs, and the
//! routine can be ended at any time from any thread.

use std::borrow::Cow;
use std::mem;
use std::pin::Pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Wake, Waker};

use super::disposal::dispose;
use super::sleep::Nested;
use crate::EventId;
use crate::panics::{self, lock};
use crate::scheduler::{Bell, Inbox, Message, Note};

pub(super) type BoxedFuture = Pin<Box<dyn Future<Output = ()> + Send>>;

pub(super) struct Task {
    state: Mutex<State>,
    pub(super) bell: Bell,
    id: OnceLock<EventId>,
    pub(super) inbox: Arc<Inbox>,
    name: Cow<'static, str>,
}

enum State {
    Idle(Body),
    Running,
    Ended,
}

pub(super) struct Body {
    pub(super) future: BoxedFuture,
    /// The task's own. Ending the task breaks the cycle.
    pub(super) waker: Waker,
    pub(super) nested: Nested,
}

impl Task {
    pub(super) fn new(
        name: Cow<'static, str>,
        inbox: Arc<Inbox>,
        future: BoxedFuture,
    ) -> Arc<Task> {
        let task = Arc::new(Task {
            state: Mutex::new(State::Running),
            bell: Bell::default(),
            id: OnceLock::new(),
            inbox,
            name,
        });
        *lock(&task.state) = State::Idle(Body {
            future,
            waker: Waker::from(Arc::clone(&task)),
            nested: Nested::default(),
        });
        task
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// It has none if its timer was refused.
    #[inline]
    pub(super) fn id(&self) -> Option<EventId> {
        self.id.get().copied()
    }

    pub(super) fn set_id(&self, id: EventId) {
        self.id.get_or_init(|| id);
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(*lock(&self.state), State::Ended)
    }

    /// The body, unless it has ended or is running.
    #[inline]
    pub(super) fn take(&self) -> Option<Body> {
        let mut state = lock(&self.state);
        match mem::replace(&mut *state, State::Running) {
            State::Idle(body) => Some(body),
            other => {
                *state = other;
                None
            }
        }
    }

    /// Hands the body back if the routine has been ended meanwhile.
    #[inline]
    pub(super) fn put_back(&self, body: Body) -> Result<(), Body> {
        match &mut *lock(&self.state) {
            State::Ended => Err(body),
            state => {
                *state = State::Idle(body);
                Ok(())
            }
        }
    }

    /// Drops the future, or leaves that to the turn that has it. Returns whether it had yet to end.
    pub(super) fn end(self: &Arc<Self>) -> bool {
        let before = mem::replace(&mut *lock(&self.state), State::Ended);
        let had_ended = matches!(before, State::Ended);
        if let State::Idle(body) = before {
            dispose(self, body);
        }
        !had_ended
    }

    /// Runs the destructors. The scheduler may be out of reach, so it is sent word of a panic.
    pub(super) fn destroy(&self, body: Body) {
        if let Err(panic) = panics::catch(|| drop(body)) {
            self.send(Note::Panicked(Box::new((self.name().to_owned(), panic))));
        }
    }

    pub(super) fn send(&self, note: Note) {
        self.inbox.send(Message::One(note), 1);
    }
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if let Some(round) = self.bell.ring()
            && let Some(id) = self.id()
        {
            self.send(Note::Wake(id.handle, Some(round)));
        }
    }
}
