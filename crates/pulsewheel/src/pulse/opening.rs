//! How a loop stood as its tape began.
//!
//! The host brings back the world and the scheduler, and those are only checked. Where each task,
//! sweep and piece of maintenance had got to is the loop's own, so a replay is given that.

use serde::{Deserialize, Serialize};

use super::PulseLoop;
use super::sweeps::Positions;
use crate::deck::Timers;
use crate::{Host, Rate, Tick};

/// It is stored, so it is only ever added to.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Opening {
    pub(crate) tag: u32,
    pub(crate) tick: Tick,
    pub(crate) timers: Timers,
    rate: Rate,
    dice: u64,
    quiet_work: usize,
    /// Each name, with the pulses until its turn.
    tasks: Vec<(String, u64)>,
    last_tick: Option<Tick>,
    sweeps: Positions,
    maintenance: Vec<u32>,
}

impl Opening {
    pub(crate) fn of<H: Host + 'static>(server: &mut PulseLoop<H>) -> Opening {
        let (scheduler, context) = (server.world.scheduler(), &server.context);
        let ((tag, dice), tick) = (scheduler.tag_and_dice(), scheduler.now());
        let tasks = context.registry.turns().into_iter();
        let name = |label| context.profiler.name_of(label).1.to_owned();
        Opening {
            tag,
            tick,
            timers: scheduler.timers(),
            rate: context.rate(),
            dice,
            quiet_work: context.quiet.len(),
            tasks: tasks.map(|(_, label, wait)| (name(label), wait)).collect(),
            last_tick: server.last_tick,
            sweeps: context.sweeps.positions(),
            maintenance: context.maintenance.waiting_slots(),
        }
    }

    /// An error says how the loop differs.
    pub(crate) fn restore<H: Host + 'static>(
        &self,
        server: &mut PulseLoop<H>,
    ) -> Result<(), String> {
        Opening::of(server).is_like(self)?;
        let context = &mut server.context;
        let mut turns = foldhash::HashMap::<_, Vec<_>>::default();
        for (name, wait) in self.tasks.iter().rev() {
            turns.entry(name.as_str()).or_default().push(*wait);
        }
        for (id, label, wait_here) in context.registry.turns() {
            let name = context.profiler.name_of(label).1;
            let wait = turns.get_mut(name).and_then(Vec::pop);
            if let Some(wait) = wait.filter(|&wait| wait != wait_here) {
                let pulse = context.registry.pulse.saturating_add(wait);
                context.registry.set_turn(id, pulse);
            }
        }
        context.sweeps.set_positions(&self.sweeps);
        server.last_tick = self.last_tick;
        context.maintenance.mark_slots(&self.maintenance);
        Ok(())
    }

    fn is_like(&self, tape: &Opening) -> Result<(), String> {
        let figures = |it: &Opening| {
            [
                ("pulses a second", it.rate.per_second().into()),
                ("as its tick", it.tick.0),
                ("timers pending", it.timers.pending),
                ("timers armed so far", it.timers.armed),
                ("pieces of quiet work", it.quiet_work as u64),
            ]
        };
        let mut pairs = figures(self).into_iter().zip(figures(tape));
        if let Some(((what, here), (_, then))) = pairs.find(|(here, then)| here != then) {
            Err(format!(
                "the loop starts with {here} {what}, but the tape with {then}"
            ))
        } else if self.dice != tape.dice {
            Err("the scheduler has another seed than on the tape".into())
        } else if self.tag != tape.tag {
            Err("the scheduler gives other ids than on the tape; make the loop with `Replay::config`, and keep the scheduler that it hands the world".into())
        } else {
            Ok(())
        }
    }
}
