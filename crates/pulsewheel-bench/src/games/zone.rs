//! The two game workloads, written once for any [`Realm`].

use fastrand::Rng;

use super::realm::{Action, Realm};
use crate::harness::Tally;

pub(crate) struct Zone<R> {
    realm: R,
    entities: usize,
    now: u64,
    /// Rolled only between ticks, so the order of ties cannot affect it.
    dice: Rng,
}

impl<R: Realm> Zone<R> {
    /// Entities with three repeats each and nothing else.
    pub(crate) fn peaceful(realm: R, entities: usize) -> Self {
        Self::populate(realm, entities, start_repeats)
    }

    /// Entities that also have up to two keyed buffs and a spell aimed at another entity.
    pub(crate) fn at_war(realm: R, entities: usize) -> Self {
        Self::populate(realm, entities, |realm, entity, dice| {
            equip(realm, entity, entities, dice);
        })
    }

    fn populate(mut realm: R, entities: usize, spawn: impl Fn(&mut R, usize, &mut Rng)) -> Self {
        let mut dice = Rng::with_seed(1);
        realm.enter(|realm| (0..entities).for_each(|entity| spawn(realm, entity, &mut dice)));
        Self {
            realm,
            entities,
            now: 0,
            dice,
        }
    }

    /// An operation is one firing.
    pub(crate) fn idle(&mut self, ticks: u64) -> Tally {
        self.realm.enter(|realm| {
            let mut tally = Tally::default();
            for _ in 0..ticks {
                realm.tick(|action| tally.count(action.0, self.now));
                self.now += 1;
            }
            tally
        })
    }

    /// One entity in 50 dies before each tick. An operation is a death and the spawn that follows,
    /// with their share of the timers that fire meanwhile.
    pub(crate) fn fight(&mut self, ticks: u64) -> Tally {
        self.realm.enter(|realm| {
            let mut tally = Tally::default();
            for _ in 0..ticks {
                let now = self.now;
                for _ in 0..self.entities.div_ceil(50) {
                    let entity = self.dice.usize(..self.entities);
                    realm.respawn(entity, |action| tally.note(action.0, now));
                    tally.count(equip(realm, entity, self.entities, &mut self.dice), now);
                }
                realm.tick(|action| tally.note(action.0, now));
                self.now += 1;
            }
            tally
        })
    }
}

fn start_repeats(realm: &mut impl Realm, entity: usize, dice: &mut Rng) {
    for kind in 0..Action::REPEATS {
        realm.repeat(Action::new(entity, kind), dice.u64(1..=90));
    }
}

/// Arms a fighter's timers. Returns how many buffs took: the second repeats the first's key one
/// time in four.
fn equip(realm: &mut impl Realm, entity: usize, entities: usize, dice: &mut Rng) -> u64 {
    start_repeats(realm, entity, dice);
    let target = (entity + dice.usize(1..entities)) % entities;
    realm.cast(
        Action::new(entity, Action::SPELL),
        target,
        dice.u64(1..=200),
    );
    let mut buff = || {
        let action = Action::new(entity, dice.u64(Action::BUFFS));
        u64::from(realm.buff(action, dice.u64(1..=2_000)))
    };
    buff() + buff()
}
