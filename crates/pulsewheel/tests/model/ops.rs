//! Applies one operation to both the scheduler and the model, and compares what they answer.

use pulsewheel::{EventId, Owner, Tick, Ticks, TimeScale};

use crate::compare::{agree, agree_on_cancelled};
use crate::harness::Harness;
use crate::list::{Label, Role};
use crate::spec::{EverySpec, TimerSpec, When};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Schedule(TimerSpec),
    Burst(TimerSpec, u32),
    Repeat(TimerSpec, EverySpec),
    Replace(EventId, TimerSpec),
    Set(TimerSpec),
    Cancel(EventId),
    RescheduleAt(EventId, u64),
    RescheduleAfter(EventId, u64),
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
    AddChild(Owner, u64),
    SetParent(Owner, Option<Owner>),
    RemoveOwner(Owner),
    RemoveOwnerWith(Owner),
    InspectOwner(Owner),
    /// Cancels the events that the number divides.
    CancelOwned(Owner, u64),
    CancelAimedAt(Owner, u64),
    PauseOwner(Owner),
    ResumeOwner(Owner),
    HoldOwner(Owner),
    ReleaseOwner(Owner),
    /// In thousandths, which may be out of range.
    SetTimeScale(Owner, u32),
    DelayOwner(Owner, u64),
    Elapse(Owner, u64),
    SkipIdle(u64),
    ShrinkToFit,
}

/// Which call arms a timer.
#[derive(Clone, Copy)]
enum Arming {
    Schedule,
    Repeat(EverySpec),
    Replace(EventId),
    Set,
}

impl Harness {
    pub(crate) fn apply(&mut self, op: Op) {
        let (real, list) = (&mut self.real, &mut self.model.list);
        match op {
            Op::Schedule(spec) => self.add(spec, Arming::Schedule),
            Op::Burst(spec, count) => (0..count).for_each(|_| self.add(spec, Arming::Schedule)),
            Op::Repeat(spec, every) => self.add(spec, Arming::Repeat(every)),
            Op::Replace(id, spec) => self.add(spec, Arming::Replace(id)),
            Op::Set(spec) => self.add(spec, Arming::Set),
            Op::Cancel(id) => agree(real.cancel(id), list.cancel(id)),
            Op::RescheduleAt(id, tick) => agree(
                real.reschedule_at(id, Tick(tick)),
                list.reschedule(id, When::At(tick)),
            ),
            Op::RescheduleAfter(id, ticks) => agree(
                real.reschedule_after(id, Ticks(ticks)),
                list.reschedule(id, When::After(ticks)),
            ),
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
            Op::AddChild(parent, name) => self.add_child(parent, name),
            Op::SetParent(owner, parent) => agree(
                real.set_parent(owner, parent),
                list.set_parent(owner, parent),
            ),
            Op::RemoveOwner(owner) => {
                agree_on_cancelled(
                    real.remove_owner(owner),
                    list.remove_owner(owner),
                    list.rate,
                );
            }
            Op::RemoveOwnerWith(owner) => {
                let mut cancelled = Vec::new();
                let result = real.remove_owner_with(owner, |timer| cancelled.push(timer));
                agree_on_cancelled(
                    result.map(|()| cancelled),
                    list.remove_owner(owner),
                    list.rate,
                );
            }
            Op::InspectOwner(owner) => self.compare_owner(owner),
            Op::CancelOwned(owner, divisor) => self.cancel_some(owner, divisor, Role::Owned),
            Op::CancelAimedAt(owner, divisor) => self.cancel_some(owner, divisor, Role::Aimed),
            Op::PauseOwner(owner) => agree(
                real.pause_owner(owner),
                list.change(owner, |node| node.pauses += 1),
            ),
            Op::ResumeOwner(owner) => agree(
                real.resume_owner(owner),
                list.change(owner, |node| node.pauses = node.pauses.saturating_sub(1)),
            ),
            Op::HoldOwner(owner) => agree(
                real.hold_owner(owner),
                list.change(owner, |node| node.holds += 1),
            ),
            Op::ReleaseOwner(owner) => agree(
                real.release_owner(owner),
                list.change(owner, |node| node.holds = node.holds.saturating_sub(1)),
            ),
            Op::SetTimeScale(owner, scale) => agree(
                real.set_time_scale(owner, TimeScale::thousandths(scale)),
                list.change(owner, |node| node.thousandths = scale.clamp(1, 1_000_000)),
            ),
            Op::Elapse(owner, ticks) => {
                agree(real.elapse(owner, Ticks(ticks)), list.elapse(owner, ticks))
            }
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

    fn add(&mut self, spec: TimerSpec, arming: Arming) {
        let (real, list) = (&mut self.real, &mut self.model.list);
        let event = self.dice.ids.len() as u64;
        let (result, every, replacing) = match arming {
            Arming::Schedule => (real.schedule(spec, event), None, None),
            Arming::Repeat(every) => (real.repeat(spec, every.into(), event), Some(every), None),
            Arming::Replace(old) => (real.replace(old, spec, event), None, Some(old)),
            Arming::Set => (real.set(spec, event), None, list.key_holder(spec)),
        };
        let verdict = result
            .as_ref()
            .map(|_| ())
            .map_err(|refused| refused.reason);
        agree(verdict, list.admit(spec, every, replacing));
        match result {
            Ok(id) => {
                assert!(self.issued.insert(id), "{id:?} was issued twice");
                list.insert(id, spec, every, event);
                // In this order, a stun that replaces another leaves no gap.
                if let Some(old) = replacing {
                    list.cancel(old).unwrap();
                }
                self.dice.ids.push(id);
            }
            Err(refused) => assert_eq!(refused.event, event),
        }
    }

    fn add_owner(&mut self, key: u64) {
        let known = self.model.list.tree.find_owner(key);
        assert_eq!(self.real.find_owner(key), known);
        let owner = self.real.add_owner(key);
        match known {
            Some(known) => assert_eq!(owner, known),
            None => self.adopt(owner, Label::Key(key), None),
        }
    }

    fn add_child(&mut self, parent: Owner, name: u64) {
        let tree = &self.model.list.tree;
        let known = tree.find_child(parent, name);
        let child = self.real.add_child(parent, name);
        agree(child.map(drop), tree.admit_child(parent));
        match (child, known) {
            (Ok(child), None) => self.adopt(child, Label::Name(name), Some(parent)),
            _ => assert_eq!(child.ok(), known),
        }
    }

    fn adopt(&mut self, owner: Owner, label: Label, parent: Option<Owner>) {
        assert!(
            !self.dice.owners.contains(&owner),
            "{owner:?} was issued twice"
        );
        self.dice.owners.push(owner);
        self.model.list.tree.insert(owner, label, parent);
    }

    fn cancel_some(&mut self, owner: Owner, divisor: u64, role: Role) {
        let doomed = |event: u64| event.is_multiple_of(divisor);
        let mut asked = Vec::new();
        let predicate = |event: &u64| {
            asked.push(*event);
            doomed(*event)
        };
        let real = match role {
            Role::Aimed => self.real.cancel_aimed_at(owner, predicate),
            _ => self.real.cancel_owned(owner, predicate),
        };
        let list = &mut self.model.list;
        let offered = list.linked(owner, role).into_iter();
        assert_eq!(asked, Vec::from_iter(offered.map(|entry| entry.event)));
        let model = list.cancel_linked(owner, role, doomed);
        agree_on_cancelled(real, model, list.rate);
    }
}
