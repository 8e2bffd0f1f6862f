//! Applies one operation to both the scheduler and the model, and compares what they answer.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;

use pulsewheel::{Cancelled, Error, EventId, Every, Owner, Tick, Ticks, TimerInfo};

use crate::harness::Harness;
use crate::list::Entry;
use crate::spec::{EverySpec, TimerSpec, When};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Schedule(TimerSpec),
    Burst(TimerSpec, u32),
    Repeat(TimerSpec, EverySpec),
    Replace(EventId, TimerSpec),
    Cancel(EventId),
    Reschedule(EventId, When),
    HastenBy(EventId, u64),
    DelayBy(EventId, u64),
    SetEvery(EventId, EverySpec),
    Pause(EventId),
    Resume(EventId),
    ResumeAfter(EventId, u64),
    Rewrite(EventId),
    Inspect(EventId),
    Find(Option<Owner>, u64),
    AddOwner(u64),
    RemoveOwner(Owner),
    RemoveOwnerWith(Owner),
    InspectOwner(Owner),
    /// Cancels the events that the number divides.
    CancelOwned(Owner, u64),
    CancelAimedAt(Owner, u64),
    PauseOwner(Owner),
    ResumeOwner(Owner),
    DelayOwner(Owner, u64),
    SkipIdle(u64),
    ShrinkToFit,
}

#[track_caller]
fn agree<T: PartialEq + Debug>(real: Result<T, Error>, model: Result<T, Error>) {
    let real = real.map_err(|error| {
        if error == Error::Stale {
            Error::Inactive
        } else {
            error
        }
    });
    assert_eq!(real, model, "scheduler on the left, model on the right");
}

fn assert_describes(info: &TimerInfo, entry: &Entry) {
    let spec = entry.spec;
    assert_eq!(info.remaining.0, entry.work, "{entry:?}");
    assert_eq!(info.paused, entry.frozen, "{entry:?}");
    assert_eq!(info.every, entry.every.map(Every::from), "{entry:?}");
    assert_eq!(
        (info.urgent, info.key),
        (spec.urgent, spec.key),
        "{entry:?}"
    );
    assert_eq!(
        [info.owner, info.target, info.tie],
        [spec.owner, spec.target, spec.tie]
    );
}

fn agree_on_cancelled(real: Result<Vec<Cancelled<u64>>, Error>, model: Result<Vec<Entry>, Error>) {
    let (Ok(real), Ok(model)) = (&real, &model) else {
        return assert_eq!(real.err(), model.err());
    };
    assert_eq!(
        real.iter()
            .map(|timer| (timer.id, timer.event))
            .collect::<Vec<_>>(),
        model
            .iter()
            .map(|entry| (entry.id, entry.event))
            .collect::<Vec<_>>(),
    );
    for (timer, entry) in real.iter().zip(model) {
        assert_describes(&timer.info, entry);
    }
}

impl Harness {
    pub(crate) fn apply(&mut self, op: Op) {
        let (real, list) = (&mut self.real, &mut self.model.list);
        match op {
            Op::Schedule(spec) => self.add(spec, None, None),
            Op::Burst(spec, count) => (0..count).for_each(|_| self.add(spec, None, None)),
            Op::Repeat(spec, every) => self.add(spec, Some(every), None),
            Op::Replace(id, spec) => self.add(spec, None, Some(id)),
            Op::Cancel(id) => agree(real.cancel(id), list.cancel(id)),
            Op::Reschedule(id, when @ When::At(tick)) => {
                agree(
                    real.reschedule_at(id, Tick(tick)),
                    list.reschedule(id, when),
                );
            }
            Op::Reschedule(id, when @ When::After(ticks)) => {
                agree(
                    real.reschedule_after(id, Ticks(ticks)),
                    list.reschedule(id, when),
                );
            }
            Op::HastenBy(id, by) => agree(real.hasten_by(id, Ticks(by)), list.hasten_by(id, by)),
            Op::DelayBy(id, by) => agree(real.delay_by(id, Ticks(by)), list.delay_by(id, by)),
            Op::SetEvery(id, every) => {
                agree(real.set_every(id, every.into()), list.set_every(id, every))
            }
            Op::Pause(id) => agree(real.pause(id), list.set_paused(id, true)),
            Op::Resume(id) => agree(real.resume(id), list.set_paused(id, false)),
            Op::ResumeAfter(id, ticks) => {
                agree(
                    real.resume_after(id, Ticks(ticks)),
                    list.resume_after(id, ticks),
                );
            }
            Op::Rewrite(id) => {
                let flip = |event: &mut u64| *event = !*event;
                let in_model = list
                    .index(id)
                    .ok()
                    .map(|index| &mut list.entries[index].event);
                assert_eq!(real.get_mut(id).map(flip), in_model.map(flip));
            }
            Op::Inspect(id) => {
                let entry = list.index(id).ok().map(|index| list.entries[index].clone());
                self.compare_timer(id, entry.as_ref());
            }
            Op::Find(owner, key) => assert_eq!(real.find(owner, key), list.find(owner, key)),
            Op::AddOwner(key) => self.add_owner(key),
            Op::RemoveOwner(owner) => {
                agree_on_cancelled(real.remove_owner(owner), list.remove_owner(owner));
            }
            Op::RemoveOwnerWith(owner) => {
                let mut cancelled = Vec::new();
                let result = real.remove_owner_with(owner, |timer| cancelled.push(timer));
                agree_on_cancelled(result.map(|()| cancelled), list.remove_owner(owner));
            }
            Op::InspectOwner(owner) => self.compare_owner(owner),
            Op::CancelOwned(owner, divisor) => self.cancel_some(owner, divisor, false),
            Op::CancelAimedAt(owner, divisor) => self.cancel_some(owner, divisor, true),
            Op::PauseOwner(owner) => agree(real.pause_owner(owner), list.add_pauses(owner, 1)),
            Op::ResumeOwner(owner) => agree(real.resume_owner(owner), list.add_pauses(owner, -1)),
            Op::DelayOwner(owner, by) => {
                agree(
                    real.delay_owner(owner, Ticks(by)),
                    list.delay_owner(owner, by),
                );
            }
            Op::ShrinkToFit => real.shrink_to_fit(),
            Op::SkipIdle(until) => {
                assert_eq!(real.skip_idle(Tick(until)).0, self.model.skip_idle(until))
            }
        }
    }

    fn add(&mut self, spec: TimerSpec, every: Option<EverySpec>, replacing: Option<EventId>) {
        let list = &mut self.model.list;
        let event = self.dice.ids.len() as u64;
        let result = match (every, replacing) {
            (Some(every), _) => self.real.repeat(spec, every.into(), event),
            (_, Some(old)) => self.real.replace(old, spec, event),
            _ => self.real.schedule(spec, event),
        };
        let verdict = result
            .as_ref()
            .map(|_| ())
            .map_err(|refused| refused.reason);
        agree(verdict, list.admit(spec, every, replacing));
        match result {
            Ok(id) => {
                assert!(self.issued.insert(id), "{id:?} was issued twice");
                if let Some(old) = replacing {
                    list.cancel(old).unwrap();
                }
                list.insert(id, spec, every, event);
                self.dice.ids.push(id);
            }
            Err(refused) => assert_eq!(refused.event, event),
        }
    }

    fn add_owner(&mut self, key: u64) {
        let known = self.model.list.find_owner(key);
        assert_eq!(self.real.find_owner(key), known);
        let owner = self.real.add_owner(key);
        if let Some(known) = known {
            return assert_eq!(owner, known);
        }
        assert!(
            !self.dice.owners.contains(&owner),
            "{owner:?} was issued twice"
        );
        self.dice.owners.push(owner);
        self.model.list.add_owner(owner, key);
    }

    fn cancel_some(&mut self, owner: Owner, divisor: u64, aimed: bool) {
        let mut asked = Vec::new();
        let predicate = |event: &u64| {
            asked.push(*event);
            event.is_multiple_of(divisor)
        };
        let real = if aimed {
            self.real.cancel_aimed_at(owner, predicate)
        } else {
            self.real.cancel_owned(owner, predicate)
        };
        let list = &mut self.model.list;
        let concerned = |e: &Entry| {
            if aimed {
                e.is_aimed_at(owner)
            } else {
                e.is_owned_by(owner)
            }
        };
        let offered: Vec<_> = list
            .in_sequence(concerned)
            .iter()
            .map(|entry| entry.event)
            .collect();
        assert_eq!(asked, offered);
        let model = list.cancel_where(owner, |e| concerned(e) && e.event.is_multiple_of(divisor));
        agree_on_cancelled(real, model);
    }

    fn compare_timer(&self, id: EventId, entry: Option<&Entry>) {
        assert_eq!(self.real.get(id), entry.map(|entry| &entry.event));
        assert_eq!(
            self.real.remaining(id),
            entry.map(|e| Ticks(e.work)),
            "{entry:?}"
        );
        match entry {
            Some(entry) => assert_describes(&self.real.info(id).unwrap(), entry),
            None => assert!(self.real.info(id).is_none()),
        }
    }

    fn compare_owner(&self, owner: Owner) {
        let list = &self.model.list;
        let key = list
            .owner_index(owner)
            .ok()
            .map(|index| list.owners[index].key);
        assert_eq!(self.real.owner_key(owner), key);
        let owned = list.in_sequence(|entry| entry.is_owned_by(owner));
        assert_eq!(
            self.real.owned(owner).collect::<Vec<_>>(),
            owned
                .iter()
                .map(|entry| (entry.id, &entry.event))
                .collect::<Vec<_>>(),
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

    pub(crate) fn compare_everything(&self) {
        let list = &self.model.list;
        self.real.check_invariants().unwrap();
        self.compare_totals();
        assert_eq!(self.real.health().debt.count, self.model.debt());
        list.entries
            .iter()
            .for_each(|entry| self.compare_timer(entry.id, Some(entry)));
        list.owners
            .iter()
            .for_each(|live| self.compare_owner(live.owner));
        assert_eq!(self.real.pending().count(), list.entries.len());
        assert_eq!(
            self.real.pending().collect::<HashMap<_, _>>(),
            list.entries
                .iter()
                .map(|entry| (entry.id, &entry.event))
                .collect(),
        );
        assert_eq!(self.real.owners().count(), list.owners.len());
        assert_eq!(
            self.real.owners().collect::<HashSet<_>>(),
            list.owners
                .iter()
                .map(|live| (live.owner, live.key))
                .collect(),
        );
    }
}
