//! How a loop stood as its tape began.
//!
//! The host brings back the world and the scheduler, and those are only checked. Where each task,
//! sweep and piece of maintenance had got to is the loop's own, so a replay is given that.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::config::Replaying;
use super::profiler::Category;
use super::registry::Role;
use super::sweeps::Positions;
use super::{Context, PulseLoop, TaskId};
use crate::deck::Timers;
use crate::{Event, Host, Rate, Scheduler, Tick};

const MOST_KINDS: usize = 256;

/// A task, a sweep or a piece of idle work.
type Name = (Category, String);

/// It is stored, so it is only ever added to.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Opening {
    pub(crate) settings: Replaying,
    pub(crate) tick: Tick,
    pub(crate) timers: Timers,
    /// How many timers each had, to explain a difference.
    kinds: BTreeMap<String, u64>,
    rate: Rate,
    dice: u64,
    /// Quiet work, reloads and snapshots.
    closures_waiting: usize,
    /// Every name that the loop had known, with the pulses until the turn of each that still had it.
    work: BTreeMap<Name, VecDeque<u64>>,
    last_tick: Option<Tick>,
    sweeps: Positions,
    maintenance_layout: Vec<u32>,
    maintenance_waiting: Vec<u32>,
}

impl Opening {
    pub(crate) fn of<H: Host + 'static>(server: &mut PulseLoop<H>) -> Opening {
        let (scheduler, context) = (server.world.scheduler(), &server.context);
        let (tag, dice) = scheduler.tag_and_dice();
        let enabled = context.jobs.list().filter(|job| job.health.enabled);
        let enabled_jobs = server
            .last_tick
            .map(|_| enabled.map(|job| job.key).collect());
        let known = context.profiler.report().labels.into_iter();
        let mut work =
            BTreeMap::from_iter(known.map(|it| ((it.category, it.name), VecDeque::new())));
        for (_, name, wait) in registered(context) {
            work.entry(name).or_default().push_back(wait);
        }
        Opening {
            settings: Replaying { tag, enabled_jobs },
            tick: scheduler.now(),
            timers: scheduler.timers(),
            kinds: count_kinds(scheduler),
            rate: context.rate(),
            dice,
            closures_waiting: context.quiet.len() + context.between.len(),
            work,
            last_tick: server.last_tick,
            sweeps: context.sweeps.positions(),
            maintenance_layout: context.maintenance.layout(),
            maintenance_waiting: context.maintenance.waiting_slots(),
        }
    }

    /// An error says how the loop differs.
    pub(crate) fn restore<H: Host + 'static>(
        &self,
        server: &mut PulseLoop<H>,
    ) -> Result<(), String> {
        Opening::of(server).is_like(self)?;
        let (context, mut work) = (&mut server.context, self.work.clone());
        for (id, name, _) in registered(context) {
            match work.get_mut(&name).map(VecDeque::pop_front) {
                Some(Some(wait)) => {
                    let pulse = context.registry.pulse.saturating_add(wait);
                    context.registry.set_turn(id, pulse);
                }
                // It had finished, or been removed.
                Some(None) => _ = context.remove(id),
                None => {}
            }
        }
        context.sweeps.set_positions(&self.sweeps);
        context.maintenance.mark_slots(&self.maintenance_waiting);
        context.jobs.enabled_on_tape = None;
        server.last_tick = self.last_tick;
        Ok(())
    }

    fn is_like(&self, tape: &Opening) -> Result<(), String> {
        let same = |what: &str, here: u64, then: u64| match here == then {
            true => Ok(()),
            false => Err(format!(
                "{what} starts at {here}, but on the tape at {then}"
            )),
        };
        let rate = |it: &Opening| it.rate.per_second().into();
        same("the rate", rate(self), rate(tape))?;
        same("the tick", self.tick.0, tape.tick.0)?;
        if self.settings.tag != tape.settings.tag {
            return Err("the scheduler gives other ids than on the tape; make the loop with `Replay::configure`, and keep the scheduler that it hands the world, or restore the recorded one".into());
        }
        let are_counted = |it: &Opening| it.timers.pending == 0 || !it.kinds.is_empty();
        let kinds = self.kinds.keys().chain(tape.kinds.keys());
        for kind in kinds.filter(|_| are_counted(self) && are_counted(tape)) {
            let count = |it: &Opening| it.kinds.get(kind).copied().unwrap_or(0);
            same(
                &format!("the number of {kind:?} timers"),
                count(self),
                count(tape),
            )?;
        }
        same(
            "the number of timers",
            self.timers.pending,
            tape.timers.pending,
        )?;
        same(
            "the number of timers ever armed",
            self.timers.armed,
            tape.timers.armed,
        )?;
        let waiting = |it: &Opening| it.closures_waiting as u64;
        same(
            "the queue of quiet work, reloads and snapshots",
            waiting(self),
            waiting(tape),
        )?;
        for (name @ (category, text), waits) in &tape.work {
            let here = self.work.get(name).map_or(0, VecDeque::len);
            // The console is idle work, and a replay can do without it.
            if here < waits.len() && *category != Category::Idle {
                return Err(format!(
                    "the loop lacks a {category} {text:?} that the tape starts with"
                ));
            }
        }
        if self.maintenance_layout != tape.maintenance_layout {
            return Err("maintenance has other tasks than on the tape, or had them added or removed in another order".into());
        }
        match self.dice == tape.dice {
            true => Ok(()),
            false => Err("the scheduler has another seed than on the tape".into()),
        }
    }
}

/// Each with the pulses until its turn, if it is a task.
fn registered<H: Host + 'static>(context: &Context<H>) -> Vec<(TaskId, Name, u64)> {
    let describe = |(id, label, role)| {
        let (category, name) = context.profiler.name_of(label);
        let wait = match role {
            Role::Task { turn, .. } => turn.0.saturating_sub(context.registry.pulse),
            _ => 0,
        };
        (id, (category, name.to_owned()), wait)
    };
    context.registry.list().into_iter().map(describe).collect()
}

/// None at all if there are too many.
fn count_kinds<E: Event>(scheduler: &Scheduler<E>) -> BTreeMap<String, u64> {
    let mut counts = foldhash::HashMap::<&str, u64>::default();
    for (_, event) in scheduler.pending() {
        *counts.entry(event.kind()).or_default() += 1;
        if counts.len() > MOST_KINDS {
            return BTreeMap::new();
        }
    }
    BTreeMap::from_iter(counts.into_iter().map(|(kind, count)| (kind.into(), count)))
}
