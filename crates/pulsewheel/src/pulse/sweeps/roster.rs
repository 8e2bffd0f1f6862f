//! Sliced sweeps: a registry of entities that is walked a share at each pulse.
//!
//! Entities stand in a ring, with those still to be visited this period at the front. None belongs to
//! a share: each pulse takes what is left divided by the pulses left, so no pattern of departures can
//! make the shares lopsided.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use foldhash::HashMap;

use crate::time::{Tick, Ticks};

/// Entities, by id, that are each visited exactly once a period, a share on every pulse.
///
/// It borrows nothing between calls, so entities may join and leave in the middle of a share. They
/// keep their order from one period to the next.
///
/// ```
/// use pulsewheel::pulse::sweeps::Roster;
/// use pulsewheel::{Tick, Ticks};
///
/// let mut mobs = Roster::new(Ticks(4));
/// mobs.extend(0..8);
///
/// let mut visited = Vec::new();
/// while let Some(mob) = mobs.next(Tick(0)) {
///     visited.push(mob);
///     mobs.leave(1); // killed before its turn
/// }
/// assert_eq!(visited, [0, 2]);
/// ```
#[derive(Clone, Debug)]
pub struct Roster<T> {
    period: u64,
    seats: Vec<Seat<T>>,
    vacant: Vec<usize>,
    seat_of: HashMap<T, usize>,
    /// The seat to visit next, unless the ring is empty.
    front: usize,
    pulse: Option<Tick>,
    /// Counts periods.
    lap: u64,
    /// Pulses of this period after the current one.
    pulses_left: u64,
    /// Entities still to visit in this period, and the most to visit on this pulse.
    unvisited: usize,
    share: usize,
}

#[derive(Clone, Debug)]
struct Seat<T> {
    entity: T,
    before: usize,
    after: usize,
    /// The lap on which it joined or was last visited.
    lap: u64,
}

impl<T: Copy + Eq + Hash> Roster<T> {
    /// An empty roster. The first period starts on the first pulse. A period of zero is taken as one.
    pub fn new(period: Ticks) -> Roster<T> {
        Roster {
            period: period.0.max(1),
            seats: Vec::new(),
            vacant: Vec::new(),
            seat_of: HashMap::default(),
            front: 0,
            pulse: None,
            lap: 0,
            pulses_left: 0,
            unvisited: 0,
            share: 0,
        }
    }

    /// Adds an entity, which is first visited in the next period. False if it was already there.
    pub fn join(&mut self, entity: T) -> bool {
        let is_first = self.is_empty();
        let Entry::Vacant(place) = self.seat_of.entry(entity) else {
            return false;
        };
        let index = *place.insert(self.vacant.pop().unwrap_or(self.seats.len()));
        if is_first {
            self.front = index;
        }
        let after = self.front;
        let before = if is_first {
            index
        } else {
            self.seats[after].before
        };
        let seat = Seat {
            entity,
            before,
            after,
            lap: self.lap,
        };
        match self.seats.get_mut(index) {
            Some(vacant) => *vacant = seat,
            None => self.seats.push(seat),
        }
        self.seats[before].after = index;
        self.seats[after].before = index;
        true
    }

    /// Removes an entity, which is not visited again. False if it was not there.
    pub fn leave(&mut self, entity: T) -> bool {
        let Some(index) = self.seat_of.remove(&entity) else {
            return false;
        };
        let Seat {
            before, after, lap, ..
        } = self.seats[index];
        self.seats[before].after = after;
        self.seats[after].before = before;
        if self.front == index {
            self.front = after;
        }
        self.unvisited -= usize::from(lap != self.lap);
        self.vacant.push(index);
        true
    }

    /// The next entity of this pulse's share. Call it until `None` on every pulse.
    ///
    /// Any change of `tick` counts as one pulse, so a jump in time neither skips entities nor bunches
    /// them. If you stop early, the rest stay first in line.
    #[inline]
    pub fn next(&mut self, tick: Tick) -> Option<T> {
        if self.pulse != Some(tick) {
            self.begin(tick);
        }
        if self.share == 0 || self.unvisited == 0 {
            return None;
        }
        self.share -= 1;
        self.unvisited -= 1;
        let seat = &mut self.seats[self.front];
        seat.lap = self.lap;
        self.front = seat.after;
        Some(seat.entity)
    }

    fn begin(&mut self, tick: Tick) {
        if self.pulses_left == 0 {
            self.lap += 1;
            self.pulses_left = self.period;
            self.unvisited = self.len();
        }
        self.share = (self.unvisited as u64).div_ceil(self.pulses_left) as usize;
        self.pulses_left -= 1;
        self.pulse = Some(tick);
    }

    /// Whether `entity` has joined and not left.
    pub fn contains(&self, entity: T) -> bool {
        self.seat_of.contains_key(&entity)
    }

    /// Every entity, starting with the next to be visited.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        let seats = std::iter::successors(self.seats.get(self.front), |seat| {
            self.seats.get(seat.after)
        });
        seats.take(self.len()).map(|seat| seat.entity)
    }

    /// How many entities there are.
    pub fn len(&self) -> usize {
        self.seat_of.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.seat_of.is_empty()
    }
}

impl<T: Copy + Eq + Hash> Extend<T> for Roster<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, entities: I) {
        for entity in entities {
            self.join(entity);
        }
    }
}
