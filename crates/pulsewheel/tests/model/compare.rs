//! Checks that the scheduler describes its timers and owners as the model does.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;

use pulsewheel::{Cancelled, Error, EventId, Every, Owner, Rate, Tick, Ticks, TimerInfo};

use crate::dice::CHILD_NAMES;
use crate::harness::Harness;
use crate::list::{Entry, Role, steps};
use crate::spec::{EverySpec, Pace, TICK};

#[track_caller]
pub(crate) fn agree<T: PartialEq + Debug>(real: Result<T, Error>, model: Result<T, Error>) {
    let real = real.map_err(|error| {
        if error == Error::Stale {
            Error::Inactive
        } else {
            error
        }
    });
    assert_eq!(real, model, "scheduler on the left, model on the right");
}

pub(crate) fn agree_on_cancelled(
    real: Result<Vec<Cancelled<u64>>, Error>,
    model: Result<Vec<Entry>, Error>,
    rate: Option<Rate>,
) {
    let (Ok(real), Ok(model)) = (&real, &model) else {
        return assert_eq!(real.err(), model.err());
    };
    assert_eq!(
        Vec::from_iter(real.iter().map(|timer| (timer.id, &timer.event))),
        listing(model),
    );
    for (timer, entry) in real.iter().zip(model) {
        assert_describes(&timer.info, entry, rate);
    }
}

fn listing<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<(EventId, &'a u64)> {
    Vec::from_iter(entries.into_iter().map(|entry| (entry.id, &entry.event)))
}

fn assert_describes(info: &TimerInfo, entry: &Entry, rate: Option<Rate>) {
    let (spec, standing) = (entry.spec, entry.standing);
    assert_eq!(info.remaining.0, entry.remaining(), "{entry:?}");
    assert_eq!(
        (info.paused, info.held),
        (standing.paused, standing.held),
        "{entry:?}"
    );
    assert_eq!(
        (info.urgent, info.key),
        (spec.urgent, spec.key),
        "{entry:?}"
    );
    assert_eq!(
        [info.owner, info.target, info.tie],
        [spec.owner, spec.target, spec.tie]
    );
    assert_eq!(info.every.is_some(), entry.every.is_some(), "{entry:?}");
    if let Some((every, spec)) = info.every.zip(entry.every) {
        assert_repeats_as(every, spec, rate);
    }
}

fn assert_repeats_as(every: Every, spec: EverySpec, rate: Option<Rate>) {
    let interval = steps(spec.interval(rate).unwrap(), TICK);
    assert_eq!(every.interval().0, interval, "{spec:?}");
    assert_eq!(every.runs_left(), spec.runs_left(), "{spec:?}");
    let pace = match spec.pace {
        Pace::RateDuration(duration) => Pace::Period(duration, rate.unwrap()),
        // No constructor gives what this becomes.
        Pace::DelayDuration(_) => return,
        pace => pace,
    };
    assert_eq!(every, Every::from(EverySpec { pace, ..spec }));
}

impl Harness {
    pub(crate) fn compare_timer(&self, id: EventId, entry: Option<&Entry>) {
        let (real, list) = (&self.real, &self.model.list);
        assert_eq!(real.get(id), entry.map(|entry| &entry.event));
        let remaining = entry.map(|entry| Ticks(entry.remaining()));
        assert_eq!(real.remaining(id), remaining, "{entry:?}");
        let runs_at = entry.and_then(|entry| entry.runs_at(list.now));
        assert_eq!(real.runs_at(id), runs_at.map(Tick), "{entry:?}");
        match entry {
            Some(entry) => assert_describes(&real.info(id).unwrap(), entry, list.rate),
            None => assert!(real.info(id).is_none()),
        }
    }

    pub(crate) fn compare_owner(&self, owner: Owner) {
        let (real, list) = (&self.real, &self.model.list);
        let (tree, node) = (&list.tree, list.tree.node(owner).ok());
        assert_eq!(real.owner_key(owner), tree.key(owner));
        assert_eq!(real.owner_pauses(owner), node.map(|node| node.pauses));
        assert_eq!(real.owner_holds(owner), node.map(|node| node.holds));
        let standing = list.standing_under(node.map(|node| node.owner));
        assert_eq!(real.owner_is_paused(owner), standing.paused);
        assert_eq!(real.owner_is_held(owner), standing.held);
        assert_eq!(real.child_name(owner), node.and_then(|node| node.name()));
        assert_eq!(
            real.time_scale(owner).map(|scale| scale.to_thousandths()),
            node.map(|node| node.thousandths)
        );
        assert_eq!(real.parent(owner), node.and_then(|node| node.parent));
        assert_eq!(
            Vec::from_iter(real.children(owner)),
            Vec::from_iter(tree.children(owner).map(|node| node.owner))
        );
        for name in 0..CHILD_NAMES {
            assert_eq!(real.find_child(owner, name), tree.find_child(owner, name));
        }
        assert_eq!(
            Vec::from_iter(real.owned(owner)),
            listing(list.linked(owner, Role::Owned))
        );
        assert_eq!(
            Vec::from_iter(real.aimed_at(owner)),
            listing(list.linked(owner, Role::Aimed))
        );
    }

    /// Cheap enough to follow every operation.
    pub(crate) fn compare_totals(&self) {
        let list = &self.model.list;
        assert_eq!(self.real.now().0, list.now);
        assert_eq!(self.real.len(), list.entries.len());
        assert_eq!(self.real.is_empty(), list.entries.is_empty());
        assert_eq!(self.real.next_deadline(), list.next_deadline().map(Tick));
    }

    fn compare_health(&self) {
        let health = self.real.health();
        let standings = self.model.list.entries.iter().map(|entry| entry.standing);
        let paused = standings.clone().filter(|it| it.paused).count();
        let held = standings.filter(|it| it.held && !it.paused).count();
        assert_eq!((health.paused, health.held), (paused, held));
        assert_eq!(health.debt.count, self.model.debt());
    }

    pub(crate) fn compare_everything(&self) {
        let (real, list) = (&self.real, &self.model.list);
        real.check_invariants().unwrap();
        self.compare_totals();
        self.compare_health();
        assert_eq!(real.rate(), list.rate);
        for entry in &list.entries {
            self.compare_timer(entry.id, Some(entry));
        }
        for node in &list.tree.nodes {
            self.compare_owner(node.owner);
        }
        assert_eq!(real.pending().count(), list.entries.len());
        assert_eq!(
            real.pending().collect::<HashMap<_, _>>(),
            listing(&list.entries).into_iter().collect(),
        );
        let nodes = list.tree.nodes.iter();
        let keyed: HashSet<_> = nodes.filter_map(|n| Some((n.owner, n.key()?))).collect();
        assert_eq!(real.owners().count(), keyed.len());
        assert_eq!(real.owners().collect::<HashSet<_>>(), keyed);
    }
}
