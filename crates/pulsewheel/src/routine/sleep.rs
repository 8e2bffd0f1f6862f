//! Sleeps. Each knows when it ends on its routine's clock, and the routine's one timer is set for
//! the first of those that its turn polled and did not drop.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::mem;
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
#[expect(
    clippy::box_collection,
    reason = "most routines have none, and pay one word"
)]
pub(super) struct Nested(Option<Box<BTreeMap<Alarm, Waker>>>);

/// The sleeps of the routine whose turn it is.
pub(super) struct Sleeps {
    /// Its clock, as the turn began.
    pub(super) now: Work,
    /// Those that have been polled with its own waker, and so will be again on its next turn.
    direct: Vec<Option<Alarm>>,
    nested: Nested,
}

impl Sleeps {
    #[inline]
    pub(super) fn begin(now: Work, nested: &mut Nested) -> Sleeps {
        let (direct, nested) = (ROOM.take(), mem::take(nested));
        Sleeps {
            now,
            direct,
            nested,
        }
    }

    /// Wakes the nested sleeps that are over. The coming poll sees to them, so the bell is rung
    /// first, and they send no message.
    #[inline]
    pub(super) fn wake_nested(sleeps: &RefCell<Sleeps>, bell: &Bell) {
        while let Some(waker) = { sleeps.borrow_mut().pop_nested() } {
            bell.ring();
            waker.wake();
        }
    }

    #[inline]
    fn pop_nested(&mut self) -> Option<Waker> {
        let first = self.nested.0.as_mut()?.first_entry()?;
        (first.key().0 <= self.now).then(|| first.remove())
    }

    /// Returns when the first sleep ends.
    #[inline]
    pub(super) fn end(mut self, nested: &mut Nested) -> Option<Work> {
        let first_nested = (self.nested.0.as_ref()).and_then(|it| it.keys().next().copied());
        let first_direct = self.direct.iter().flatten().map(|&(end, _)| end).min();
        self.direct.clear();
        ROOM.set(self.direct);
        *nested = self.nested;
        match (first_direct, first_nested) {
            (Some(direct), Some((nested, _))) => Some(direct.min(nested)),
            (direct, nested) => direct.or(nested.map(|(end, _)| end)),
        }
    }

    #[inline]
    fn listed(&mut self, alarm: Alarm, place: u32) -> Option<&mut Option<Alarm>> {
        (self.direct.get_mut(place as usize)).filter(|listed| **listed == Some(alarm))
    }

    /// Returns its waker, if it was nested, to be dropped once the sleeps are not borrowed.
    #[inline]
    fn remove(&mut self, alarm: Alarm, place: u32) -> Option<Waker> {
        self.listed(alarm, place).map(Option::take);
        self.nested.0.as_mut()?.remove(&alarm)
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
    /// `place` is where it was last put among the direct sleeps, perhaps in an earlier turn.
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
            let mut sleeps = turn.sleeps.borrow_mut();
            let (alarm @ (end, number), mut place) = match self.0 {
                State::Unpolled(Packed(length)) => {
                    let number = LAST_NUMBER.with(|last| last.replace(last.get().wrapping_add(1)));
                    ((sleeps.now + length, number), u32::MAX)
                }
                State::Counting { end, number, place } if { end.0 } > sleeps.now => {
                    ((end.0, number), place)
                }
                State::Counting { .. } | State::Over => {
                    self.0 = State::Over;
                    return (Poll::Ready(()), None);
                }
            };
            let mut replaced = None;
            if !turn.is_woken_by(context.waker()) {
                let nested = sleeps.nested.0.get_or_insert_default();
                replaced = nested.insert(alarm, context.waker().clone());
            } else if sleeps.listed(alarm, place).is_none() {
                place = sleeps.direct.len() as u32;
                sleeps.direct.push(Some(alarm));
            }
            self.0 = State::Counting {
                end: Packed(end),
                number,
                place,
            };
            (Poll::Pending, replaced)
        });
        polled
            .expect("a routine's sleep was awaited outside a routine")
            .0
    }
}

impl Drop for Sleep {
    #[inline]
    fn drop(&mut self) {
        if let State::Counting {
            end: Packed(end),
            number,
            place,
        } = self.0
        {
            drop(with_turn(|turn| {
                turn.sleeps.borrow_mut().remove((end, number), place)
            }));
        }
    }
}
