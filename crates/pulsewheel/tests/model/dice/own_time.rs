//! Draws for an owner's own time: trees, holds, scales, stuns and fractions of a tick.

use std::time::Duration;

use pulsewheel::{Owner, Rate};

use super::{CHILD_NAMES, Dice, OWNER_KEYS, TIMER_KEYS};
use crate::list::List;
use crate::ops::Op;
use crate::spec::{Effect, LONGEST_ELAPSE, Pace, TimerSpec};

impl Dice {
    pub(super) fn own_time_op(&mut self, list: &List) -> Op {
        // With many owners, few operations would meet on one.
        let crowded = list.tree.nodes.len() > if self.grows_deep { 24 } else { 12 };
        match self.rng.u32(0..100) {
            0..=3 => Op::AddOwner(self.rng.u64(..OWNER_KEYS)),
            4..=15 if crowded => Op::RemoveOwner(self.owner_where(list, |n| n.key().is_none())),
            4..=15 => Op::AddChild(self.parent(list), self.rng.u64(..CHILD_NAMES)),
            16..=29 => Op::SetParent(
                self.owner_where(list, |node| node.key().is_some()),
                self.percent(75).then(|| self.parent(list)),
            ),
            30..=34 => Op::HoldOwner(self.owner(list)),
            35..=46 => Op::ReleaseOwner(self.owner_where(list, |node| node.holds > 0)),
            47..=64 => Op::SetTimeScale(self.owner(list), self.thousandths()),
            65..=73 => Op::Elapse(self.owner(list), self.absence(list)),
            74..=76 => Op::DelayOwner(self.owner(list), self.ticks(list.now)),
            77..=82 => Op::Schedule(self.stun(list)),
            83 => Op::Repeat(self.stun(list), self.every(list)),
            84..=85 => Op::Set(self.stun(list)),
            86..=90 => Op::Set(TimerSpec {
                key: self.percent(90).then(|| self.rng.u64(..TIMER_KEYS)),
                ..self.timer(list)
            }),
            _ => self.op_on_stun(list),
        }
    }

    fn parent(&mut self, list: &List) -> Owner {
        let owners = list.tree.nodes.iter().map(|node| node.owner);
        match owners.max_by_key(|&owner| list.tree.depth(owner)) {
            Some(deepest) if self.grows_deep && self.percent(80) => deepest,
            _ => self.owner(list),
        }
    }

    fn thousandths(&mut self) -> u32 {
        match self.rng.u32(0..20) {
            0 => self.one_of(&[0, 1, 2, 999_999, 1_000_000, u32::MAX]),
            1..=6 => 1_000,
            7..=13 => self.one_of(&[250, 500, 999, 1_001, 1_300, 2_000, 3_000]),
            _ => self.rng.u32(100..4_000),
        }
    }

    fn absence(&mut self, list: &List) -> u64 {
        match self.percent(4) {
            true => LONGEST_ELAPSE + self.rng.u64(..=1),
            false => self.ticks(list.now),
        }
    }

    pub(super) fn effect(&mut self) -> Effect {
        self.one_of(&[Effect::Pause, Effect::Hold])
    }

    fn stun(&mut self, list: &List) -> TimerSpec {
        TimerSpec {
            owner: Some(self.owner(list)),
            tie: Some(self.owner(list)),
            effect: Some(self.effect()),
            ..self.timer(list)
        }
    }

    /// Stuns can freeze each other for good, so they are often ended from outside.
    fn op_on_stun(&mut self, list: &List) -> Op {
        let stuns = Vec::from_iter(list.entries.iter().filter(|e| e.spec.effect.is_some()));
        let Some(stun) = self.rng.choice(stuns) else {
            return Op::Schedule(self.stun(list));
        };
        match self.rng.u32(0..6) {
            0 | 1 => Op::Cancel(stun.id),
            2 => Op::CancelOwned(stun.spec.owner.unwrap(), 1),
            3 => Op::Replace(stun.id, stun.spec),
            _ => self.op_on(stun.id, list),
        }
    }

    pub(super) fn rate(&mut self) -> Rate {
        Rate::new(self.one_of(&[1, 4, 20, 30, 64, 1_000])).unwrap()
    }

    /// Mostly a few ticks at `rate`, and seldom whole ones.
    fn duration(&mut self, rate: Option<Rate>) -> Duration {
        let tick = rate.unwrap_or_default().period();
        match self.rng.u32(0..20) {
            0 => Duration::from_nanos(self.rng.u64(..1_500)),
            1..=8 => tick * self.rng.u32(..20) / 4,
            9 => tick.mul_f64(self.rng.f64() * 700.0),
            _ => tick.mul_f64(self.rng.f64() * 8.0),
        }
    }

    pub(super) fn first_duration(&mut self, list: &List) -> Duration {
        match self.percent(2) {
            true => Duration::MAX,
            false => self.duration(list.rate),
        }
    }

    pub(super) fn pace_in_seconds(&mut self, list: &List) -> Pace {
        let (rate, duration) = (self.rate(), self.duration(list.rate));
        match self.rng.u32(0..4) {
            0 => Pace::RateDuration(duration),
            // Whole microseconds are exact at every rate, and no rule says how this one rounds.
            1 => Pace::DelayDuration(Duration::from_micros(duration.as_micros() as u64)),
            _ => Pace::Period(self.duration(Some(rate)), rate),
        }
    }
}
