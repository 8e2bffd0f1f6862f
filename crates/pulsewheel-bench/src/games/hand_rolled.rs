//! The bookkeeping a game would write around a queue that knows nothing of owners.
//!
//! It is as lean as such code gets: arrays indexed by entity, short lists stored inline, keys found
//! by scanning them, and no check that an entity still lives.

use smallvec::SmallVec;

use super::realm::{Action, Realm};
use crate::queues::Cancel;

struct OneShot<Id> {
    id: Id,
    kind: u8,
    target: Option<u32>,
}

struct Lists<Id> {
    one_shots: SmallVec<[OneShot<Id>; 3]>,
    /// The entities with a spell aimed at this one.
    casters: SmallVec<[u32; 4]>,
}

pub(super) struct HandRolled<Q: Cancel> {
    queue: Q,
    /// Apart from the lists, so that repeats alone touch little memory.
    repeats: Vec<[Option<Q::Id>; Action::REPEATS as usize]>,
    lists: Vec<Lists<Q::Id>>,
}

impl<Q: Cancel> HandRolled<Q> {
    pub(super) fn new(queue: Q, entities: usize) -> Self {
        let empty = |_| Lists {
            one_shots: SmallVec::new(),
            casters: SmallVec::new(),
        };
        Self {
            queue,
            repeats: vec![[None; _]; entities],
            lists: (0..entities).map(empty).collect(),
        }
    }

    fn arm(&mut self, action: Action, target: Option<u32>, delay: u64) {
        let id = self.queue.schedule(delay, action.0);
        let kind = action.kind() as u8;
        self.lists[action.entity()]
            .one_shots
            .push(OneShot { id, kind, target });
    }
}

/// Takes a one-shot off its owner's list and its target's, and returns its id.
fn unlist<Id>(lists: &mut [Lists<Id>], action: Action) -> Id {
    let one_shots = &mut lists[action.entity()].one_shots;
    let place = one_shots
        .iter()
        .position(|shot| u64::from(shot.kind) == action.kind());
    let shot = one_shots.swap_remove(place.expect("a pending one-shot is listed"));
    if let Some(target) = shot.target {
        let casters = &mut lists[target as usize].casters;
        let place = casters
            .iter()
            .position(|&caster| caster as usize == action.entity());
        casters.swap_remove(place.expect("a caster is listed with its target"));
    }
    shot.id
}

impl<Q: Cancel> Realm for HandRolled<Q> {
    const NAME: &'static str = Q::NAME;

    fn repeat(&mut self, action: Action, first: u64) {
        let id = self.queue.schedule(first, action.0);
        self.repeats[action.entity()][action.kind() as usize] = Some(id);
    }

    fn buff(&mut self, action: Action, delay: u64) -> bool {
        let one_shots = &self.lists[action.entity()].one_shots;
        let is_new = one_shots
            .iter()
            .all(|shot| u64::from(shot.kind) != action.kind());
        if is_new {
            self.arm(action, None, delay);
        }
        is_new
    }

    fn cast(&mut self, action: Action, target: usize, delay: u64) {
        self.arm(action, Some(target as u32), delay);
        self.lists[target].casters.push(action.entity() as u32);
    }

    fn respawn(&mut self, entity: usize, mut cancelled: impl FnMut(Action)) {
        let mut cancel = |id| cancelled(Action(self.queue.cancel(id)));
        for id in self.repeats[entity].iter_mut().filter_map(Option::take) {
            cancel(id);
        }
        while let Some(shot) = self.lists[entity].one_shots.first() {
            let action = Action::new(entity, shot.kind.into());
            cancel(unlist(&mut self.lists, action));
        }
        while let Some(&caster) = self.lists[entity].casters.first() {
            cancel(unlist(
                &mut self.lists,
                Action::new(caster as usize, Action::SPELL),
            ));
        }
    }

    fn tick(&mut self, mut fired: impl FnMut(Action)) {
        self.queue.tick_repeating(
            |event| {
                let action = Action(event);
                fired(action);
                let interval = action.interval();
                if interval.is_none() {
                    unlist(&mut self.lists, action);
                }
                interval
            },
            |event, id| {
                let action = Action(event);
                self.repeats[action.entity()][action.kind() as usize] = Some(id);
            },
        );
    }

    fn enter<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let runtime = self.queue.runtime();
        let _entered = runtime.as_ref().map(tokio::runtime::Handle::enter);
        work(self)
    }
}
