//! Draws settings and operations from one seed, favouring ties, edges and faults.

mod own_time;

use fastrand::Rng;
use pulsewheel::{EventId, Owner};

use crate::list::{List, Node};
use crate::ops::Op;
use crate::spec::{Count, EverySpec, LAST_DEADLINE, LAST_START, Pace, Settings, TimerSpec, When};

const OWNER_KEYS: u64 = 8;
const TIMER_KEYS: u64 = 6;
pub(crate) const CHILD_NAMES: u64 = 3;

#[derive(Clone, Debug)]
pub(crate) struct Dice {
    pub(crate) rng: Rng,
    /// Every handle issued so far, dead ones too.
    pub(crate) ids: Vec<EventId>,
    pub(crate) owners: Vec<Owner>,
    /// Each run has its own mix, so that some are all plain timers and some all far ones.
    far_percent: u32,
    linked_percent: u32,
    largest_burst: u32,
    /// How much of the run concerns trees, holds, scales and fractions of a tick.
    own_time_percent: u32,
    /// Whether it builds one long chain of owners, and not a few bushes.
    grows_deep: bool,
}

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let own_time_percent = rng.choice([0, 10, 25, 50]).unwrap();
        Self {
            far_percent: rng.choice([0, 10, 30, 90]).unwrap(),
            linked_percent: rng.choice([0, 20, 50, 90]).unwrap().max(own_time_percent),
            largest_burst: rng.choice([3, 12, 12, 45, 45, 150]).unwrap(),
            own_time_percent,
            grows_deep: rng.u32(..4) == 0,
            rng,
            ids: Vec::new(),
            owners: Vec::new(),
        }
    }

    pub(crate) fn percent(&mut self, chance: u32) -> bool {
        self.rng.u32(0..100) < chance
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub(crate) fn settings(&mut self) -> Settings {
        Settings {
            time_budget: self.one_of(&[0, 0, 10_000, 50_000, 400_000]),
            event_budget: self.one_of(&[0, 0, 1, 2, 7, 40]),
            catch_up_time: self.one_of(&[0, 8_000, 1_000_000]),
            catch_up_events: self.one_of(&[0, 1, 5, 4_000]),
            priorities: self.percent(85),
            urgent_share: self.one_of(&[0, 0, 1, 20, 50, 90]),
            max_pending: self.one_of(&[12, 100, 400, 400, 2_000]),
            start: self.one_of(&[0, 0, 250, (1 << 32) - 100, (1 << 36) + 5, LAST_START - 100]),
            rate: (self.own_time_percent > 0 && self.percent(85)).then(|| self.rate()),
        }
    }

    /// Nanoseconds. Round costs land exactly on limits, and odd ones show rounding.
    pub(crate) fn cost(&mut self) -> u64 {
        match self.rng.u32(0..20) {
            0 => 120_000,
            1..=4 => 0,
            5..=8 => self.rng.u64(..6_000),
            _ => 1_000 * self.rng.u64(1..=5),
        }
    }

    pub(crate) fn ticks(&mut self, now: u64) -> u64 {
        if !self.percent(self.far_percent) {
            let longest = self.one_of(&[1, 3, 8, 40]);
            return self.rng.u64(..=longest);
        }
        let power = 1 << self.rng.u32(7..=19);
        match self.rng.u32(0..40) {
            0 => u64::MAX,
            1 => LAST_DEADLINE - now - 1 + self.rng.u64(..=2),
            2 => 1 << self.rng.u32(20..50),
            3..=12 => power - 2 + self.rng.u64(..=4),
            // Timers armed at different times meet on a round tick.
            13..=28 => (now + 1).next_multiple_of(power) - now + self.rng.u64(..=1),
            _ => self.rng.u64(..700),
        }
    }

    fn tick(&mut self, list: &List) -> u64 {
        match self.rng.u32(0..4) {
            0 => list.now.saturating_sub(self.ticks(list.now)),
            1 | 2 => list.now.saturating_add(self.ticks(list.now)),
            _ => {
                let other = self.rng.choice(&list.entries);
                other.map_or(list.now, |entry| entry.deadline(list.now))
            }
        }
    }

    fn when(&mut self, list: &List) -> When {
        if self.percent(self.own_time_percent / 2) {
            When::AfterDuration(self.first_duration(list))
        } else if self.percent(40) {
            When::At(self.tick(list))
        } else {
            When::After(self.ticks(list.now))
        }
    }

    fn id(&mut self, list: &List) -> EventId {
        let id = match self.rng.u32(0..40) {
            0 => None,
            1..=4 => self.rng.choice(&self.ids).copied(),
            // Piling operations on a few timers reaches their combinations.
            5..=16 => self
                .rng
                .choice(list.entries.iter().take(3))
                .map(|entry| entry.id),
            17..=24 => {
                let late = Vec::from_iter(list.entries.iter().filter(|entry| entry.late > 0));
                let late = self.rng.choice(late).or(list.entries.last());
                late.map(|entry| entry.id)
            }
            _ => self.rng.choice(&list.entries).map(|entry| entry.id),
        };
        id.unwrap_or(list.foreign.id)
    }

    fn owner(&mut self, list: &List) -> Owner {
        let owner = match self.rng.u32(0..50) {
            0 => None,
            1 | 2 => self.rng.choice(&self.owners).copied(),
            _ => self.rng.choice(&list.tree.nodes).map(|node| node.owner),
        };
        owner.unwrap_or(list.foreign.owner)
    }

    /// Half of the time a wanted one, so that pauses and holds end even among many owners.
    fn owner_where(&mut self, list: &List, wanted: impl Fn(&Node) -> bool) -> Owner {
        let found = Vec::from_iter(list.tree.nodes.iter().filter(|node| wanted(node)));
        match self.rng.choice(found) {
            Some(node) if self.rng.bool() => node.owner,
            _ => self.owner(list),
        }
    }

    fn timer(&mut self, list: &List) -> TimerSpec {
        let owner = self.percent(self.linked_percent).then(|| self.owner(list));
        let aimed = if owner.is_some() { 30 } else { 1 };
        let tie = self.percent(aimed).then(|| self.owner(list));
        TimerSpec {
            when: self.when(list),
            owner,
            target: self.percent(aimed).then(|| self.owner(list)),
            tie,
            effect: (tie.is_some() && self.percent(self.own_time_percent)).then(|| self.effect()),
            urgent: self.percent(30),
            key: self
                .percent(self.linked_percent / 3)
                .then(|| self.rng.u64(..TIMER_KEYS)),
        }
    }

    fn every(&mut self, list: &List) -> EverySpec {
        let interval = (self.ticks(list.now)).saturating_add(self.one_of(&[0, 1, 1, 5]));
        let pace = match self.percent(self.own_time_percent) {
            true => self.pace_in_seconds(list),
            false => self.one_of(&[Pace::Rate(interval), Pace::Delay(interval)]),
        };
        let count = if self.percent(20) {
            Count::Endless
        } else if self.percent(self.own_time_percent) {
            let most = self.one_of(&[6, 6, 60]);
            Count::Beats(self.rng.u32(..most))
        } else {
            Count::Times(self.rng.u32(..6))
        };
        EverySpec {
            pace,
            count,
            spread: self.percent(25),
        }
    }

    pub(crate) fn op(&mut self, list: &List) -> Op {
        if self.percent(self.own_time_percent) {
            return self.own_time_op(list);
        }
        let now = list.now;
        match self.rng.u32(0..101) {
            0..=23 => Op::Schedule(self.timer(list)),
            24..=25 => Op::Burst(self.timer(list), self.rng.u32(2..=self.largest_burst)),
            26..=34 => Op::Repeat(self.timer(list), self.every(list)),
            35..=38 => Op::Replace(self.id(list), self.timer(list)),
            39..=45 => Op::Cancel(self.id(list)),
            46..=66 => {
                let id = self.id(list);
                self.op_on(id, list)
            }
            67..=70 => Op::Resume(self.id(list)),
            71..=73 => Op::Inspect(self.id(list)),
            74..=75 => Op::Find(
                self.rng.bool().then(|| self.owner(list)),
                self.rng.u64(..TIMER_KEYS),
            ),
            76..=80 => Op::AddOwner(self.rng.u64(..OWNER_KEYS)),
            81 if self.rng.bool() => Op::RemoveOwner(self.owner(list)),
            81 => Op::RemoveOwnerWith(self.owner(list)),
            82..=83 => Op::InspectOwner(self.owner(list)),
            84..=85 => Op::CancelOwned(self.owner(list), self.rng.u64(1..=4)),
            86..=87 => Op::CancelAimedAt(self.owner(list), self.rng.u64(1..=4)),
            88..=89 => Op::PauseOwner(self.owner(list)),
            90..=94 => Op::ResumeOwner(self.owner_where(list, |node| node.pauses > 0)),
            95..=96 => Op::DelayOwner(self.owner(list), self.ticks(now)),
            97 => Op::ShrinkToFit,
            _ => Op::SkipIdle(
                now.saturating_add(self.ticks(now).min(1 << 30))
                    .saturating_sub(1),
            ),
        }
    }

    pub(crate) fn op_on(&mut self, id: EventId, list: &List) -> Op {
        match self.rng.u32(0..17) {
            0 => Op::RescheduleAt(id, self.tick(list)),
            1..=2 => Op::RescheduleAfter(id, self.ticks(list.now)),
            3..=5 => Op::HastenBy(id, self.ticks(list.now)),
            6..=7 => Op::DelayBy(id, self.ticks(list.now)),
            8..=9 => Op::SetEvery(id, self.every(list)),
            10..=11 => Op::Pause(id),
            12 => Op::Resume(id),
            13 => Op::Rewrite(id),
            14 => Op::Replace(id, self.timer(list)),
            15 => Op::ResumeAfter(id, self.ticks(list.now)),
            _ => Op::Cancel(id),
        }
    }
}
