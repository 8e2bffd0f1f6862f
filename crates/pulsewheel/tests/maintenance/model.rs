//! Random calls, also from inside tasks, against a plain queue that follows the rules.
//!
//! Tasks are known by the order in which they were added. Each side has its own copy of the dice,
//! so any difference in order soon changes everything after it.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;
use pulsewheel::maintenance::Marker;

use crate::*;

/// What a task, or the host, can do to either side.
trait Calls {
    fn take(&mut self, units: u64) -> bool;
    fn schedule(&mut self, task: usize) -> Result<(), Error>;
    fn remove(&mut self, task: usize) -> Result<(), Error>;
    fn add(&mut self);
}

#[derive(Clone)]
struct Script {
    dice: Rng,
    tasks: usize,
    log: Vec<String>,
}

impl Script {
    fn recent_task(&mut self) -> usize {
        self.dice.usize(self.tasks.saturating_sub(10)..self.tasks)
    }

    fn run(&mut self, me: usize, calls: &mut impl Calls) {
        self.log.push(format!("run {me}"));
        while self.dice.u8(..100) < 55 {
            let other = self.recent_task();
            let outcome = match self.dice.u8(..30) {
                0..17 => format!("{}", calls.take(self.dice.u64(..5))),
                17..23 => format!("{:?}", calls.schedule(me)),
                23..27 => format!("{:?}", calls.schedule(other)),
                27 => format!(
                    "{:?}",
                    calls.remove(if self.dice.bool() { me } else { other })
                ),
                _ => {
                    calls.add();
                    self.tasks += 1;
                    continue;
                }
            };
            self.log.push(outcome);
        }
    }
}

struct World {
    script: Script,
    ids: Vec<TaskId>,
}

fn task(me: usize) -> impl FnMut(&mut World, &mut Context<World>) + Send {
    move |world, context| {
        world.script.run(me, &mut (&mut *context, &mut world.ids));
        assert_eq!(context.id(), world.ids[me]);
    }
}

impl Calls for (&mut Context<World>, &mut Vec<TaskId>) {
    fn take(&mut self, units: u64) -> bool {
        self.0.take(units)
    }

    fn schedule(&mut self, task: usize) -> Result<(), Error> {
        self.0.schedule(self.1[task])
    }

    fn remove(&mut self, task: usize) -> Result<(), Error> {
        self.0.remove(self.1[task])
    }

    fn add(&mut self) {
        self.1.push(self.0.add(task(self.1.len())));
    }
}

#[derive(Default)]
struct Run {
    task: usize,
    took: bool,
    refused: bool,
    too_big: bool,
    followed_up: bool,
    scheduled_self: bool,
    own_entry: Option<u64>,
}

#[derive(Default)]
struct Model {
    policy: Policy,
    live: Vec<bool>,
    /// A number that rises, and a task.
    queue: VecDeque<(u64, usize)>,
    /// Tasks that sit out the rest of the drain.
    parked: Vec<usize>,
    /// Requests for waiting tasks under the immediate policy, which take turns with other tasks.
    owed: Vec<usize>,
    entries: u64,
    budget: u64,
    units: u64,
    run: Run,
    /// Requests, collapsed, runs and capacity failures.
    counts: [u64; 4],
}

impl Model {
    fn is_waiting(&self, task: usize) -> bool {
        self.queue.iter().any(|entry| entry.1 == task) || self.parked.contains(&task)
    }

    fn push(&mut self, task: usize) {
        self.entries += 1;
        self.queue.push_back((self.entries, task));
    }

    fn mark(&mut self, task: usize) {
        self.counts[0] += u64::from(self.live[task]);
        if self.is_waiting(task) {
            self.counts[1] += 1;
        } else if self.live[task] {
            self.push(task);
        }
    }

    fn run(&mut self, task: usize, own_entry: Option<u64>, script: &mut Script) -> Run {
        self.counts[2] += 1;
        self.run = Run {
            task,
            own_entry,
            ..Run::default()
        };
        script.run(task, self);
        std::mem::take(&mut self.run)
    }

    /// Returns the task that stalled, if one did.
    fn host_schedule(&mut self, task: usize, script: &mut Script) -> Result<Option<usize>, Error> {
        if self.policy != Policy::Immediate || !self.live[task] {
            return self.schedule(task).map(|()| None);
        }
        self.counts[0] += 1;
        self.units = u64::MAX;
        Ok(match self.run(task, None, script) {
            Run {
                followed_up: false, ..
            } => None,
            Run { took: false, .. } => Some(task),
            _ => self.drain(u64::MAX, script).err(),
        })
    }

    /// Whether it ended idle, or the task that stalled.
    fn drain(&mut self, units: u64, script: &mut Script) -> Result<bool, usize> {
        (self.budget, self.units) = (units, units);
        let ended = self.run_queue(script);
        for task in std::mem::take(&mut self.parked) {
            self.push(task);
        }
        ended
    }

    fn run_queue(&mut self, script: &mut Script) -> Result<bool, usize> {
        let mut is_first = true;
        while let Some(&(_, task)) = self.queue.front() {
            if self.units == 0 {
                return Ok(false);
            }
            self.queue.pop_front();
            let owed = self.owed.iter().position(|&owed| owed == task);
            if let Some(place) = owed {
                self.owed.remove(place);
                self.push(task);
            }
            let run = self.run(task, owed.map(|_| self.entries), script);
            if run.refused {
                let waits = self.take_own_entry(&run);
                if !is_first && !run.too_big {
                    waits.inspect(|&task| self.queue.push_front((0, task)));
                    return Ok(false);
                }
                self.parked.extend(waits);
            } else if run.followed_up && !run.took {
                return Err(task);
            }
            is_first = false;
        }
        Ok(self.parked.is_empty())
    }

    /// Gives a refused task its run back, and takes its next entry out of the queue.
    fn take_own_entry(&mut self, run: &Run) -> Option<usize> {
        if !self.live[run.task] {
            return None;
        }
        if !run.scheduled_self {
            self.counts[0] += 1;
            self.owed.extend(run.own_entry.map(|_| run.task));
        }
        self.queue.retain(|entry| Some(entry.0) != run.own_entry);
        Some(run.task)
    }
}

impl Calls for Model {
    fn take(&mut self, units: u64) -> bool {
        let granted = units <= self.units;
        self.units -= if granted { units } else { 0 };
        self.run.took |= granted && units > 0;
        self.run.refused |= !granted;
        self.run.too_big |= !granted && units > self.budget;
        granted
    }

    fn schedule(&mut self, task: usize) -> Result<(), Error> {
        if !self.live[task] {
            return Err(Error::NoSuchTask);
        }
        self.counts[0] += 1;
        match self.policy {
            Policy::Fifo(capacity) if self.queue.len() + self.parked.len() >= capacity as usize => {
                self.counts[3] += 1;
                return Err(Error::Full);
            }
            Policy::Coalescing if self.is_waiting(task) => {
                self.counts[1] += 1;
                return Ok(());
            }
            Policy::Immediate if self.is_waiting(task) => self.owed.push(task),
            _ => {
                self.push(task);
                if task == self.run.task {
                    self.run.own_entry.get_or_insert(self.entries);
                }
            }
        }
        self.run.followed_up = true;
        self.run.scheduled_self |= task == self.run.task;
        Ok(())
    }

    fn remove(&mut self, task: usize) -> Result<(), Error> {
        self.queue.retain(|entry| entry.1 != task);
        self.parked.retain(|&parked| parked != task);
        self.owed.retain(|&owed| owed != task);
        std::mem::take(&mut self.live[task])
            .then_some(())
            .ok_or(Error::NoSuchTask)
    }

    fn add(&mut self) {
        self.live.push(true);
    }
}

fn play(seed: u64) {
    let policy = [Policy::Coalescing, Policy::Fifo(6), Policy::Immediate][seed as usize % 3];
    let mut script = Script {
        dice: Rng::with_seed(seed),
        tasks: 0,
        log: Vec::new(),
    };
    let mut world = World {
        script: script.clone(),
        ids: Vec::new(),
    };
    let (mut real, mut model) = (
        Maintenance::with_policy(policy),
        Model {
            policy,
            ..Model::default()
        },
    );
    let (mut markers, mut marked) = (Vec::<(Marker, usize)>::new(), BTreeSet::<usize>::new());
    let mut dice = Rng::with_seed(!seed);
    for step in 0..400 {
        let context = format!("seed {seed}, step {step}");
        let chosen = script.tasks.saturating_sub(dice.usize(1..10));
        match if step == 0 { 0 } else { dice.u8(..24) } {
            0..2 => {
                let id = real.add(task(script.tasks));
                markers.push((real.marker(id).unwrap(), script.tasks));
                world.ids.push(id);
                model.add();
                script.tasks += 1;
                world.script.tasks += 1;
            }
            2 => assert_eq!(
                real.remove(world.ids[chosen]),
                model.remove(chosen),
                "{context}"
            ),
            3..6 => {
                let number = markers.len().saturating_sub(dice.usize(1..5));
                markers[number].0.mark();
                marked.insert(number);
            }
            6..19 => {
                let id = world.ids[chosen];
                let result = real.schedule(&mut world, id);
                let stalled = model.host_schedule(chosen, &mut script);
                let expected = stalled.and_then(|task| {
                    task.map_or(Ok(()), |task| Err(Error::Stalled(world.ids[task])))
                });
                assert_eq!(result, expected, "{context}");
            }
            _ => {
                let units = [dice.u64(..8), 1_000][usize::from(dice.u8(..4) == 0)];
                let drain = real.run_some(&mut world, Budget::units(units));
                std::mem::take(&mut marked)
                    .into_iter()
                    .for_each(|number| model.mark(markers[number].1));
                let runs_before = model.counts[2];
                let ended = match model.drain(units, &mut script) {
                    Ok(true) => Ended::Idle,
                    Ok(false) => Ended::OutOfBudget,
                    Err(task) => Ended::Stalled(world.ids[task]),
                };
                let expected = (ended, model.counts[2] - runs_before, units - model.units);
                assert_eq!(
                    (drain.ended, drain.runs, drain.units),
                    expected,
                    "{context}"
                );
            }
        }
        assert_eq!(
            std::mem::take(&mut world.script.log),
            std::mem::take(&mut script.log),
            "{context}"
        );
        let it = real.counters();
        assert_eq!(
            [it.requests, it.collapsed, it.runs, it.capacity_failures],
            model.counts,
            "{context}"
        );
        assert_eq!(
            it.pending as usize,
            model.queue.len() + model.owed.len(),
            "{context}"
        );
    }
}

#[test]
fn every_policy_agrees_with_a_plain_queue() {
    (0..600).for_each(play);
}
