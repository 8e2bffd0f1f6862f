//! What a routine's event, its clones and its wakers share.
//!
//! The future is taken out for each turn, so no lock is held while the host's code runs, and the
//! routine can be ended at any time from any thread.

use std::borrow::Cow;
use std::pin::Pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Wake;
use std::{mem, ptr};

use super::disposal::dispose;
use super::sleep::Nested;
use crate::panics::{self, lock};
use crate::scheduler::{Bell, Footprint, Inbox, Message, Note};
use crate::storage::Handle;

pub(super) type BoxedFuture = Pin<Box<dyn Future<Output = ()> + Send>>;

/// What a turn touches comes first.
#[repr(C)]
pub(super) struct Task {
    state: Mutex<State>,
    pub(super) inbox: Arc<Inbox>,
    timer: OnceLock<Handle>,
    pub(super) bell: Bell,
    name: Cow<'static, str>,
}

enum State {
    Idle(Body),
    /// A turn has the body, or it has been dropped.
    Out {
        has_ended: bool,
    },
}

const RUNNING: State = State::Out { has_ended: false };
const ENDED: State = State::Out { has_ended: true };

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
        let nested = Nested::default();
        Arc::new(Task {
            state: Mutex::new(State::Idle(Body { future, nested })),
            inbox,
            timer: OnceLock::new(),
            bell: Bell::default(),
            name,
        })
    }

    pub(super) fn footprint(self: &Arc<Self>) -> Footprint {
        let State::Idle(body) = &*lock(&self.state) else {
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
    pub(super) fn timer(&self) -> Option<Handle> {
        self.timer.get().copied()
    }

    pub(super) fn set_timer(&self, timer: Handle) {
        self.timer.get_or_init(|| timer);
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(*lock(&self.state), State::Out { has_ended: true })
    }

    /// The body, unless it has ended or is running.
    #[inline]
    pub(super) fn take(&self) -> Option<Body> {
        let mut state = lock(&self.state);
        match mem::replace(&mut *state, RUNNING) {
            State::Idle(body) => Some(body),
            out => {
                *state = out;
                None
            }
        }
    }

    /// Hands the body back if the routine has been ended meanwhile.
    #[inline]
    pub(super) fn put_back(&self, body: Body) -> Result<(), Body> {
        match &mut *lock(&self.state) {
            State::Out { has_ended: true } => Err(body),
            state => {
                *state = State::Idle(body);
                Ok(())
            }
        }
    }

    /// Drops the future, or leaves that to the turn that has it. Returns whether it had yet to end.
    pub(super) fn end(self: &Arc<Self>) -> bool {
        let before = mem::replace(&mut *lock(&self.state), ENDED);
        match before {
            State::Idle(body) => dispose(self, body),
            State::Out { has_ended } => return !has_ended,
        }
        true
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
            && let Some(timer) = self.timer()
        {
            self.send(Note::Wake(timer, Some(round)));
        }
    }
}
