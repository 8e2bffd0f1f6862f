//! Sleeps. Each knows when it ends on its routine's clock, and the routine's one timer is set for
//! the first of those that its turn polled and did not drop.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use super::turn::with_turn;
use crate::scheduler::{Bell, Work};

/// When a sleep ends, and a number that tells it from others which end then.
type Alarm = (Work, u64);

thread_local! {
    /// It starts at random, since a routine may move between threads.
    static LAST_NUMBER: Cell<u64> = Cell::new(RandomState::new().hash_one(()));
    static ROOM: Cell<Vec<Option<Alarm>>> = const { Cell::new(Vec::new()) };
}

/// The sleeps inside combinators such as `FuturesUnordered`, which poll only what has been woken.
/// So these are remembered from turn to turn.
#[derive(Default)]
pub(super) struct Nested(OnceCell<Box<RefCell<Wakers>>>);

type Wakers = BTreeMap<Alarm, Waker>;

/// The sleeps of the routine whose turn it is.
pub(super) struct Sleeps<'a> {
    /// Its clock, as the turn began.
    pub(super) now: Work,
    /// One that has been polled with its own waker, and so will be again on its next turn.
    first: Cell<Option<Alarm>>,
    /// Any others of that sort. Most turns have none.
    others: OnceCell<RefCell<Vec<Option<Alarm>>>>,
    nested: &'a Nested,
}

/// The place of a sleep that is not among the others.
const NO_PLACE: u32 = u32::MAX;

impl<'a> Sleeps<'a> {
    #[inline]
    pub(super) fn begin(now: Work, nested: &'a Nested) -> Self {
        Sleeps {
            now,
            first: Cell::new(None),
            others: OnceCell::new(),
            nested,
        }
    }

    /// Wakes the nested sleeps that are over. The coming poll sees to them, so the bell is rung
    /// first, and they send no message.
    #[inline]
    pub(super) fn wake_nested(&self, bell: &Bell) {
        while let Some(waker) = self.nested.0.get().and_then(|it| self.pop_ended(it)) {
            bell.ring();
            waker.wake();
        }
    }

    #[inline(never)]
    fn pop_ended(&self, nested: &RefCell<Wakers>) -> Option<Waker> {
        let mut nested = nested.borrow_mut();
        let first = nested.first_entry()?;
        (first.key().0 <= self.now).then(|| first.remove())
    }

    /// Returns when the first sleep ends.
    #[inline]
    pub(super) fn end(&mut self) -> Option<Work> {
        match self.others.get().is_none() && self.nested.0.get().is_none() {
            true => self.first.get().map(|(end, _)| end),
            false => self.end_several(),
        }
    }

    #[inline(never)]
    fn end_several(&mut self) -> Option<Work> {
        let nested = (self.nested.0.get()).and_then(|it| it.borrow().keys().next().copied());
        let other = self.others.take().and_then(|others| {
            let mut others = others.into_inner();
            let first = others.drain(..).flatten().min();
            ROOM.set(others);
            first
        });
        let firsts = [self.first.get(), other, nested];
        firsts.into_iter().flatten().min().map(|(end, _)| end)
    }

    /// Lists a sleep that has been polled with the routine's own waker, and returns its place.
    #[inline]
    fn list(&self, alarm: Alarm, place: u32) -> u32 {
        // Once there are others, it may be among them.
        if self.others.get().is_none() && self.first.get().is_none() {
            self.first.set(Some(alarm));
            return NO_PLACE;
        }
        self.list_beside_another(alarm, place)
    }

    #[inline(never)]
    fn list_beside_another(&self, alarm: Alarm, place: u32) -> u32 {
        if self.first.get() == Some(alarm) {
            return NO_PLACE;
        }
        let mut others = self.others.get_or_init(|| ROOM.take().into()).borrow_mut();
        if others.get(place as usize) == Some(&Some(alarm)) {
            return place;
        }
        others.push(Some(alarm));
        others.len() as u32 - 1
    }

    #[inline(never)]
    fn nest(&self, alarm: Alarm, waker: &Waker) {
        let (nested, waker) = (self.nested.0.get_or_init(Box::default), waker.clone());
        // A waker is the host's code, so it is dropped after the borrow.
        let _replaced = nested.borrow_mut().insert(alarm, waker);
    }

    fn remove(&self, alarm: Alarm, place: u32) {
        self.first.update(|first| first.filter(|it| *it != alarm));
        if let Some(others) = self.others.get()
            && let Some(listed) = others.borrow_mut().get_mut(place as usize)
        {
            listed.take_if(|it| *it == alarm);
        }
        let _waker = (self.nested.0.get()).map(|it| it.borrow_mut().remove(&alarm));
    }
}

#[must_use = "futures do nothing unless awaited"]
pub(super) struct Sleep(State);

/// Its alignment would pad every future that sleeps.
#[derive(Clone, Copy)]
#[repr(Rust, packed(8))]
struct Packed(Work);

enum State {
    Unpolled(Packed),
    /// `place` is where it was last put among the turn's other sleeps, perhaps in an earlier turn.
    Counting {
        end: Packed,
        number: u64,
        place: u32,
    },
    Over,
}

impl Sleep {
    #[inline]
    pub(super) fn new(length: Work) -> Sleep {
        Sleep(State::Unpolled(Packed(length)))
    }
}

impl Future for Sleep {
    type Output = ();

    #[inline(never)]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let polled = with_turn(|turn| {
            let sleeps = &turn.sleeps;
            let (end, number, mut place) = match self.0 {
                State::Unpolled(Packed(length)) => {
                    let number = LAST_NUMBER.with(|last| last.replace(last.get().wrapping_add(1)));
                    (sleeps.now + length, number, NO_PLACE)
                }
                State::Counting { end, number, place } if { end.0 } > sleeps.now => {
                    (end.0, number, place)
                }
                State::Counting { .. } | State::Over => {
                    self.0 = State::Over;
                    return Poll::Ready(());
                }
            };
            match turn.is_woken_by(context.waker()) {
                true => place = sleeps.list((end, number), place),
                false => sleeps.nest((end, number), context.waker()),
            }
            let end = Packed(end);
            self.0 = State::Counting { end, number, place };
            Poll::Pending
        });
        polled.expect("a routine's sleep was awaited outside a routine")
    }
}

impl Drop for Sleep {
    #[inline]
    fn drop(&mut self) {
        if let State::Counting { end, number, place } = self.0 {
            with_turn(|turn| turn.sleeps.remove((end.0, number), place));
        }
    }
}
