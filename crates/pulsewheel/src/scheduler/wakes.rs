//! The wakes of one lane's routines, from when they are sent until the scheduler takes each in.

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard};

use super::inbox::{self, Post, Round};
use crate::panics::{Panic, lock};
use crate::storage::Handle;
use crate::time::Tick;

pub(crate) type Inbox = inbox::Inbox<Message>;

#[derive(Debug)]
pub(crate) enum Message {
    One(Note),
    /// A signal wakes all of these with one message, however many they are.
    Crowd(Arc<Crowd>),
}

/// What is to be done about one routine.
#[derive(Debug)]
pub(crate) enum Note {
    /// With a round, it is void if a turn has answered the bell since.
    Wake(Handle, Option<Round>),
    /// It was ended where its timer was out of reach.
    End(Handle),
    /// Its name, and the panic of a destructor that ran outside its turn.
    Panicked(Box<(String, Panic)>),
}

/// Routines that wait for the same thing, by their tickets. One that stops waiting leaves, even
/// after the crowd has been sent.
#[derive(Debug, Default)]
pub(crate) struct Crowd(Mutex<BTreeMap<u64, Handle>>);

impl Crowd {
    pub(crate) fn members(&self) -> MutexGuard<'_, BTreeMap<u64, Handle>> {
        lock(&self.0)
    }
}

#[derive(Debug, Default)]
pub(super) struct Wakes {
    pub(super) inbox: Arc<Inbox>,
    /// What passes have collected and not yet got to, with the tick of each of those passes.
    backlog: VecDeque<(Tick, Post<Message>)>,
    /// The sum of the backlog's routines.
    len: u64,
    room: VecDeque<Message>,
}

impl Wakes {
    /// Moves what has been sent to the backlog, at a cost that does not depend on how much it is.
    pub(super) fn collect(&mut self, now: Tick) {
        let post = self.inbox.take(mem::take(&mut self.room));
        self.len += post.routines;
        self.backlog.push_back((now, post));
    }

    /// The routines in the backlog. Some may no longer need a turn.
    #[inline]
    pub(super) fn len(&self) -> u64 {
        self.len
    }

    /// Those of them that were collected before `now`.
    pub(super) fn len_before(&self, now: Tick) -> u64 {
        let latest = self.backlog.back().filter(|(tick, _)| *tick == now);
        self.len - latest.map_or(0, |(_, post)| post.routines)
    }

    /// When the first of the backlog was collected, which is its deadline.
    #[inline]
    pub(super) fn first_tick(&self) -> Option<Tick> {
        self.backlog.front().map(|&(tick, _)| tick)
    }

    /// The next of the backlog, if it has this deadline.
    pub(super) fn pop(&mut self, deadline: Tick) -> Option<Note> {
        let (_, post) = self.backlog.front_mut().filter(|it| it.0 == deadline)?;
        let mut note = None;
        while note.is_none()
            && let Some(message) = post.messages.pop_front()
        {
            note = match message {
                Message::One(note) => Some(note),
                Message::Crowd(crowd) => {
                    let mut members = crowd.members();
                    let (first, has_more) = (members.pop_first(), !members.is_empty());
                    drop(members);
                    if has_more {
                        post.messages.push_front(Message::Crowd(crowd));
                    }
                    first.map(|(_, routine)| Note::Wake(routine, None))
                }
            };
        }
        // Those who left a crowd stay counted until its whole post is done.
        let done = match post.messages.is_empty() {
            true => post.routines,
            false => 1,
        };
        (post.routines, self.len) = (post.routines - done, self.len - done);
        if let Some((_, spent)) = self.backlog.pop_front_if(|it| it.1.messages.is_empty()) {
            self.room = spent.messages;
        }
        note
    }

    /// Whether any wake that has yet to be collected `matters`. Of more than `most`, some is
    /// taken to.
    pub(super) fn any_sent(
        &self,
        most: u64,
        matters: impl Fn(Handle, Option<Round>) -> bool,
    ) -> bool {
        let matters = |message: &Message| match message {
            Message::One(Note::Wake(routine, round)) => matters(*routine, *round),
            Message::One(_) => false,
            Message::Crowd(crowd) => crowd.members().values().any(|&it| matters(it, None)),
        };
        let look = |post: &Post<Message>| post.routines > most || post.messages.iter().any(matters);
        self.inbox.has_post() && self.inbox.peek(look)
    }

    /// Moves what has been sent to the backlog, and lets no task that exists send any more.
    pub(super) fn cut_off_senders(&mut self, now: Tick) {
        let has_senders = Arc::get_mut(&mut self.inbox).is_none();
        if self.inbox.has_post() {
            self.collect(now);
        }
        if has_senders {
            self.inbox = Arc::new(self.inbox.successor());
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.room = VecDeque::new();
        self.backlog.shrink_to_fit();
    }
}
