//! What a game asks of its timers, and pulsewheel's answer to it.

use pulsewheel::{Error, Every, Owner, Scheduler, Ticks, Timer};

use crate::queues::{Numbered, OURS};

/// An event: the entity it belongs to, and which of that entity's timers it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Action(pub(crate) u64);

impl Action {
    /// Kinds below this repeat.
    pub(crate) const REPEATS: u64 = 3;
    /// The one-shot that has a target.
    pub(crate) const SPELL: u64 = Self::REPEATS;
    /// One-shots keyed by their kind.
    pub(crate) const BUFFS: std::ops::Range<u64> = Self::SPELL + 1..Self::KINDS;
    const KINDS: u64 = 8;

    pub(crate) fn new(entity: usize, kind: u64) -> Self {
        Self(entity as u64 * Self::KINDS + kind)
    }

    pub(crate) fn entity(self) -> usize {
        (self.0 / Self::KINDS) as usize
    }

    pub(crate) fn kind(self) -> u64 {
        self.0 % Self::KINDS
    }

    /// From 86 to 94 ticks, if it repeats. Worked out from the event, so peers need not store it.
    pub(crate) fn interval(self) -> Option<u64> {
        (self.kind() < Self::REPEATS).then_some(86 + self.0 % 9)
    }
}

/// Entities, numbered from zero, whose timers die with them. All exist from the start.
pub(crate) trait Realm: 'static {
    const NAME: &'static str;

    fn repeat(&mut self, action: Action, first: u64);

    /// Arms `action` unless its entity has one of that kind pending, and says whether it did.
    fn buff(&mut self, action: Action, delay: u64) -> bool;

    /// Arms a one-shot that also dies with `target`.
    fn cast(&mut self, action: Action, target: usize, delay: u64);

    /// Cancels all that `entity` owns or is the target of, and puts a new entity in its place.
    fn respawn(&mut self, entity: usize, cancelled: impl FnMut(Action));

    fn tick(&mut self, fired: impl FnMut(Action));

    /// Every call must be made within this, as for a queue.
    fn enter<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        work(self)
    }
}

/// The scheduler does the bookkeeping; the game keeps an `Owner` for each entity.
pub(crate) struct Owned<E> {
    scheduler: Scheduler<E>,
    owners: Vec<Owner>,
}

impl<E: Numbered> Owned<E> {
    pub(crate) fn new(mut scheduler: Scheduler<E>, entities: usize) -> Self {
        let owners = (0..entities as u64)
            .map(|entity| scheduler.add_owner(entity))
            .collect();
        Self { scheduler, owners }
    }

    fn timer(&self, action: Action, delay: u64) -> Timer {
        Timer::after(Ticks(delay)).owner(self.owners[action.entity()])
    }
}

impl<E: Numbered> Realm for Owned<E> {
    const NAME: &'static str = OURS;

    fn repeat(&mut self, action: Action, first: u64) {
        let every = Every::rate(Ticks(action.interval().expect("the action repeats")));
        let timer = self.timer(action, first);
        self.scheduler
            .repeat(timer, every, action.0.into())
            .expect("the owner lives");
    }

    fn buff(&mut self, action: Action, delay: u64) -> bool {
        let timer = self.timer(action, delay).key(action.kind());
        match self.scheduler.schedule(timer, action.0.into()) {
            Ok(_) => true,
            Err(refused) if matches!(refused.reason, Error::Duplicate(_)) => false,
            Err(refused) => panic!("a buff was refused: {refused}"),
        }
    }

    fn cast(&mut self, action: Action, target: usize, delay: u64) {
        let timer = self.timer(action, delay).target(self.owners[target]);
        self.scheduler
            .schedule(timer, action.0.into())
            .expect("both owners live");
    }

    fn respawn(&mut self, entity: usize, mut cancelled: impl FnMut(Action)) {
        let owner = &mut self.owners[entity];
        self.scheduler
            .remove_owner_with(*owner, |timer| cancelled(Action(timer.event.into())))
            .expect("the owner lives");
        *owner = self.scheduler.add_owner(entity as u64);
    }

    fn tick(&mut self, mut fired: impl FnMut(Action)) {
        while let Some(due) = self.scheduler.next_due() {
            fired(Action(due.event.into()));
        }
        self.scheduler.advance();
    }
}
