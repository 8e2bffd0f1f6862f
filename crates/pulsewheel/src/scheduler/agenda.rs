//! When each timer is due. Every timer is in exactly one place: its lane's wheel, among its lane's
//! latecomers, held, or frozen.

use std::mem;
use std::ops::{Index, IndexMut};

use super::latecomers::{Entry, Latecomers};
use super::pass::Lane;
use super::queue::Queue;
use super::record::{Position, Record};
use super::standing::{Pause, Standing};
use super::timing::Timing;
use super::wheel::Wheel;
use crate::storage::{Arena, Pool, clone_by_fields};
use crate::time::{Tick, Ticks};

/// Where a timer is to be filed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Route {
    /// With a deadline that no open pass can take.
    Wheel(Tick),
    /// At the end of a wheel's backlog, none of which has a later deadline.
    Backlog(Tick),
    /// Among the latecomers that may run at once, even if a pass is open.
    Overdue(Timing),
    Latecomer(Timing),
    /// Held or frozen.
    Aside(Timing, Standing),
}

#[derive(Debug)]
pub(super) struct Agenda {
    pub(super) now: Tick,
    pub(super) next_sequence: u64,
    /// Where urgent timers go, which is with the rest if priorities are off.
    urgent_lane: Lane,
    queues: [Queue; 2],
    frozen: Pool<Pause>,
    spent: usize,
    /// As each was when it was filed. The second has the routines that are waiting.
    held: [Pool<Timing>; 2],
}

clone_by_fields!(Agenda {
    now,
    next_sequence,
    urgent_lane,
    queues,
    frozen,
    spent,
    held
});

impl Agenda {
    pub(super) fn new(now: Tick, priorities: bool) -> Agenda {
        Agenda {
            now,
            next_sequence: 0,
            urgent_lane: if priorities {
                Lane::Urgent
            } else {
                Lane::Ordinary
            },
            queues: [Queue::new(now), Queue::new(now)],
            frozen: Pool::default(),
            spent: 0,
            held: Default::default(),
        }
    }

    /// One at the same tick, with no timers.
    pub(super) fn emptied(&self) -> Agenda {
        Agenda {
            next_sequence: self.next_sequence,
            ..Agenda::new(self.now, self.urgent_lane == Lane::Urgent)
        }
    }

    #[inline(always)]
    pub(super) fn lane(&self, record: &Record) -> Lane {
        self.lane_for(record.is_urgent())
    }

    #[inline(always)]
    pub(super) fn lane_for(&self, urgent: bool) -> Lane {
        match urgent {
            true => self.urgent_lane,
            false => Lane::Ordinary,
        }
    }

    /// The lowest deadline that a timer can be given. A running one cannot join an open pass; a
    /// frozen one is in no pass.
    #[inline(always)]
    pub(super) fn floor(&self, standing: Standing) -> Tick {
        match standing {
            Standing::Frozen => self.now,
            _ => self[Lane::Ordinary].wheel.cursor(),
        }
    }

    /// With how much of its lateness has come while it was filed as held.
    #[inline(always)]
    pub(super) fn timing(&self, record: &Record) -> (Timing, Ticks) {
        let queue = &self[self.lane(record)];
        let timing = match record.position() {
            Position::Wheel(place) => Timing::of_deadline(queue.wheel.deadline(place), self.now),
            Position::Latecomer(key) => queue.latecomers.timing(key, self.now),
            Position::Frozen(key) => Timing {
                runs_at: self.now + self.frozen[key].remaining,
                late: self.frozen[key].late,
            },
            Position::Spent => Timing::on_time(self.now),
            Position::Held(key) => {
                let filed = self.held[pool_of(record)][key];
                let timing = Timing::of_deadline(filed.deadline(), filed.runs_at.max(self.now));
                return (timing, self.now - filed.runs_at);
            }
        };
        (timing, Ticks(0))
    }

    /// The deadline of a routine that is waiting and not paused, if whole ticks say all of its time.
    #[inline(always)]
    pub(super) fn plainly_waiting_since(&self, record: &Record) -> Option<Tick> {
        match record.position() {
            Position::Held(key) if record.is_waiting() && !record.is_special() => {
                Some(self.held[pool_of(record)][key].deadline())
            }
            _ => None,
        }
    }

    /// Prepares for reading or changing a timer's deadline.
    #[inline(always)]
    pub(super) fn prefetch(&self, record: &Record) {
        match record.position() {
            Position::Wheel(place) => self[self.lane(record)].wheel.prefetch(place),
            Position::Frozen(key) => self.frozen.prefetch(key),
            Position::Held(key) => self.held[pool_of(record)].prefetch(key),
            Position::Latecomer(_) | Position::Spent => {}
        }
    }

    /// Unless the timer is frozen, it is to run by [`Tick::LAST_DEADLINE`].
    #[inline(always)]
    pub(super) fn route(&self, timing: Timing, standing: Standing) -> Route {
        if standing != Standing::Running {
            Route::Aside(timing, standing)
        } else if timing.late == Ticks(0) && timing.runs_at >= self.floor(standing) {
            Route::Wheel(timing.runs_at)
        } else {
            Route::Latecomer(timing)
        }
    }

    /// Overdue timers are restored in order, so the wheel can take them back.
    #[cfg(feature = "serde")]
    pub(super) fn route_restored(&self, timing: Timing, standing: Standing) -> Route {
        match self.route(timing, standing) {
            Route::Latecomer(_) if timing.runs_at == self.now => Route::Backlog(timing.deadline()),
            route => route,
        }
    }

    /// A woken routine joins the pass that takes its wake in, even an open one. That pass takes in
    /// a wake of its own tick only when nothing else is due in the lane.
    pub(super) fn route_woken(&self, timing: Timing, standing: Standing) -> Route {
        match self.route(timing, standing) {
            Route::Latecomer(_) if timing.late == Ticks(0) => Route::Backlog(self.now),
            Route::Latecomer(_) => Route::Overdue(timing),
            route => route,
        }
    }

    /// Files a timer that is filed nowhere, with a fresh sequence.
    #[inline(always)]
    pub(super) fn file(&mut self, index: u32, record: &mut Record, route: Route) {
        let lane = self.lane(record);
        let position = match route {
            Route::Wheel(deadline) => Position::Wheel(self[lane].wheel.insert(deadline, index)),
            Route::Backlog(deadline) => {
                Position::Wheel(self[lane].wheel.insert_due(deadline, index))
            }
            Route::Overdue(timing) => self.add_latecomer(lane, index, timing, self.now),
            Route::Latecomer(timing) => {
                self.add_latecomer(lane, index, timing, self.floor(Standing::Running))
            }
            Route::Aside(timing, standing) => self.set_aside(record, timing, standing),
        };
        record.set_sequence(self.next_sequence);
        record.set_position(position);
        self.next_sequence += 1;
    }

    #[inline(always)]
    fn set_aside(&mut self, record: &Record, timing: Timing, standing: Standing) -> Position {
        if standing == Standing::Held {
            return Position::Held(self.held[pool_of(record)].insert(timing));
        }
        let (remaining, late) = (timing.runs_at - self.now, timing.late);
        Position::Frozen(self.frozen.insert(Pause { remaining, late }))
    }

    #[cold]
    fn add_latecomer(&mut self, lane: Lane, item: u32, timing: Timing, floor: Tick) -> Position {
        let entry = Entry {
            deadline: timing.deadline(),
            sequence: self.next_sequence,
            runs_at: timing.runs_at,
            ready_at: timing.runs_at.max(floor),
            item,
        };
        Position::Latecomer(self[lane].latecomers.insert(entry))
    }

    #[inline(always)]
    pub(super) fn unfile(&mut self, record: &Record) {
        let lane = self.lane(record);
        match record.position() {
            Position::Wheel(place) => self[lane].wheel.remove(place),
            Position::Latecomer(key) => self[lane].latecomers.remove(key),
            Position::Frozen(key) => self.frozen.release(key),
            Position::Spent => self.unfile_spent(),
            Position::Held(key) => self.held[pool_of(record)].release(key),
        }
    }

    /// Files afresh a routine that is to have another turn.
    #[inline(always)]
    pub(super) fn end_wait(&mut self, index: u32, record: &mut Record, route: Route) {
        self.unfile(record);
        record.set_waiting(false);
        self.file(index, record, route);
    }

    /// Holds or freezes a timer that is filed nowhere. It keeps its sequence.
    #[inline(always)]
    pub(super) fn file_aside(&mut self, record: &mut Record, timing: Timing, standing: Standing) {
        record.set_position(self.set_aside(record, timing, standing));
    }

    /// Pauses a timer whose last run has been handed out, with no time left.
    #[inline(always)]
    pub(super) fn keep_spent(&mut self, record: &mut Record) {
        record.set_paused(true);
        record.set_repeats(false);
        record.set_position(Position::Spent);
        self.spent += 1;
    }

    /// Files afresh a spent timer that is not urgent. Its wheel is known, so finding its place there
    /// need not wait for its record.
    #[inline(always)]
    pub(super) fn revive(&mut self, index: u32, record: &mut Record, deadline: Tick) {
        let place = self[Lane::Ordinary].wheel.insert(deadline, index);
        record.set_paused(false);
        record.set_sequence(self.next_sequence);
        record.set_position(Position::Wheel(place));
        self.next_sequence += 1;
        self.unfile_spent();
    }

    /// [`unfile`](Self::unfile), for a timer that is known to be spent.
    #[inline(always)]
    pub(super) fn unfile_spent(&mut self) {
        self.spent -= 1;
    }

    pub(super) fn held_len(&self) -> usize {
        self.held[0].len()
    }

    /// Routines that are waiting, and are not paused.
    pub(super) fn waiting_len(&self) -> usize {
        self.held[1].len()
    }

    pub(super) fn frozen_len(&self) -> usize {
        self.frozen.len() + self.spent
    }

    /// Timers that may run: the debt before a pass, and what is left during one.
    #[inline]
    pub(super) fn due_len(&self) -> u64 {
        self.count(Wheel::due_len)
    }

    /// Timers that may run and have a deadline before `now`, during a pass or between two.
    pub(super) fn overdue_len(&self) -> u64 {
        self.count(|wheel| wheel.due_before(self.now))
    }

    #[inline]
    fn count(&self, in_wheel: impl Fn(&Wheel) -> u32) -> u64 {
        let count = |queue: &Queue| in_wheel(&queue.wheel) + queue.latecomers.ready_len();
        self.queues.iter().map(count).map(u64::from).sum()
    }

    /// The first deadline of the timers that may run, or else the first tick on which one may.
    pub(super) fn first_tick(&self) -> Option<Tick> {
        let firsts = |queue: &Queue| [queue.wheel.first(), queue.latecomers.first()];
        self.queues.iter().flat_map(firsts).flatten().min()
    }

    /// Makes this tick's timers due.
    pub(super) fn release(&mut self) {
        self.queues.iter_mut().for_each(|it| it.wheel.release());
    }

    /// Moves to the tick after the one that has been released.
    pub(super) fn advance(&mut self) {
        self.now += Ticks(1);
        for queue in &mut self.queues {
            queue.latecomers.move_to(self.now);
        }
    }

    /// Moves over ticks that have no timers.
    pub(super) fn skip_to(&mut self, tick: Tick) {
        self.now = tick;
        for queue in &mut self.queues {
            queue.wheel.skip_to(tick);
            queue.latecomers.move_to(tick);
        }
    }

    /// Moves every timer to new storage, of no more than the size that they need.
    pub(super) fn shrink_to_fit<E>(&mut self, timers: &mut Arena<Record, E>) {
        for queue in &mut self.queues {
            queue.wheel.shrink_to_fit(|index, place| {
                timers[index].set_position(Position::Wheel(place));
            });
        }
        let (frozen, held) = (mem::take(&mut self.frozen), mem::take(&mut self.held));
        let latecomers = (self.queues.each_mut())
            .map(|queue| mem::replace(&mut queue.latecomers, Latecomers::new(self.now)));
        for index in Vec::from_iter(timers.iter().map(|(handle, ..)| handle.index)) {
            let record = &mut timers[index];
            let lane = self.lane(record);
            record.set_position(match record.position() {
                Position::Wheel(_) | Position::Spent => continue,
                Position::Latecomer(key) => {
                    let entry = *latecomers[lane as usize].entry(key);
                    Position::Latecomer(self[lane].latecomers.insert(entry))
                }
                Position::Frozen(key) => Position::Frozen(self.frozen.insert(frozen[key])),
                Position::Held(key) => {
                    let pool = pool_of(record);
                    Position::Held(self.held[pool].insert(held[pool][key]))
                }
            });
        }
    }
}

#[inline(always)]
fn pool_of(record: &Record) -> usize {
    record.is_waiting().into()
}

impl Index<Lane> for Agenda {
    type Output = Queue;

    #[inline(always)]
    fn index(&self, lane: Lane) -> &Queue {
        &self.queues[lane as usize]
    }
}

impl IndexMut<Lane> for Agenda {
    #[inline(always)]
    fn index_mut(&mut self, lane: Lane) -> &mut Queue {
        &mut self.queues[lane as usize]
    }
}
