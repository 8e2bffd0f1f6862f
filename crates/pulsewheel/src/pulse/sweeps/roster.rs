//! Sliced sweeps: a registry of entities that is walked a share at each pulse.
//!
//! Entities stand in a line, with those still to be visited this period at the front. None belongs to
//! a share: each pulse takes what is left divided by the pulses left, so no pattern of departures can
//! make the shares lopsided.

use std::collections::VecDeque;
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
    /// Each entity with its seat. One that has left stays until it reaches the front.
    line: VecDeque<(T, usize)>,
    /// For each seat, the lap on which its entity joined or was last visited, or `LEFT`.
    laps: Vec<u64>,
    vacant: Vec<usize>,
    seat_of: HashMap<T, usize>,
    pulse: Option<Tick>,
    /// Counts periods.
    lap: u64,
    /// Pulses of this period after the current one.
    pulses_left: u64,
    /// Entities still to visit in this period, and the most to visit on this pulse.
    unvisited: usize,
    share: usize,
}

const LEFT: u64 = u64::MAX;

impl<T: Copy + Eq + Hash> Roster<T> {
    /// An empty roster. The first period starts on the first pulse. A period of zero is taken as one.
    pub fn new(period: Ticks) -> Roster<T> {
        Roster {
            period: period.0.max(1),
            line: VecDeque::new(),
            laps: Vec::new(),
            vacant: Vec::new(),
            seat_of: HashMap::default(),
            pulse: None,
            lap: 0,
            pulses_left: 0,
            unvisited: 0,
            share: 0,
        }
    }

    /// Adds an entity, which is first visited in the next period. False if it was already there.
    pub fn join(&mut self, entity: T) -> bool {
        let Entry::Vacant(place) = self.seat_of.entry(entity) else {
            return false;
        };
        let seat = *place.insert(self.vacant.pop().unwrap_or(self.laps.len()));
        match self.laps.get_mut(seat) {
            Some(lap) => *lap = self.lap,
            None => self.laps.push(self.lap),
        }
        self.line.push_back((entity, seat));
        true
    }

    /// Removes an entity, which is not visited again. False if it was not there.
    pub fn leave(&mut self, entity: T) -> bool {
        let Some(seat) = self.seat_of.remove(&entity) else {
            return false;
        };
        self.unvisited -= usize::from(self.laps[seat] != self.lap);
        self.laps[seat] = LEFT;
        // Keeps the line short even if nobody walks it.
        if self.line.len() > 2 * self.len() {
            let has_left = |seat: usize| self.laps[seat] == LEFT;
            self.vacant.extend(
                self.line
                    .iter()
                    .map(|&(_, seat)| seat)
                    .filter(|&seat| has_left(seat)),
            );
            self.line.retain(|&(_, seat)| !has_left(seat));
        }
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
        loop {
            let (entity, seat) = self.line.pop_front()?;
            if self.laps[seat] != LEFT {
                self.laps[seat] = self.lap;
                self.line.push_back((entity, seat));
                return Some(entity);
            }
            self.vacant.push(seat);
        }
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
        let present = self
            .line
            .iter()
            .filter(|&&(_, seat)| self.laps[seat] != LEFT);
        present.map(|&(entity, _)| entity)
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
