//! Groups: all the work of one plugin, removed or replaced together.

use super::profiler::Label;
use super::registry::Role;
use super::{Context, TaskId};
use crate::Host;

impl<H: Host + 'static> Context<H> {
    /// Whatever `add` adds belongs to `group`, a plugin for example. So does whatever those tasks
    /// add when they run. Reloads and snapshots belong to no group.
    pub fn in_group<T>(&mut self, group: &str, add: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.running.group.replace(group.into());
        let result = add(self);
        self.running.group = outer;
        result
    }

    /// Removes a group's tasks, sweeps, idle work, quiet work and [jobs](Self::add_job), and returns
    /// how many there were. The jobs' runs do nothing from now on, and have left the scheduler before
    /// the next snapshot.
    pub fn remove_group(&mut self, group: &str) -> usize {
        self.jobs.remove_group(group, false) + self.remove_all_but_jobs(group)
    }

    fn remove_all_but_jobs(&mut self, group: &str) -> usize {
        let (members, queued) = (self.registry.members(group), self.quiet.len());
        self.quiet
            .retain(|(_, owner, _)| owner.as_deref() != Some(group));
        members.into_iter().filter(|&id| self.remove(id)).count() + queued - self.quiet.len()
    }

    /// [`remove_group`](Self::remove_group) and then [`in_group`](Self::in_group), without losing
    /// the beat. Call it from a [reload](Self::request_reload).
    ///
    /// A new task takes the next run of the old one with its name, or comes sooner if its cadence
    /// is shorter. A new sweep takes the offset and stage of the old one with its name, period and
    /// number of stages. A new job takes the next run of the old one with its key. So a reload
    /// neither pays the hourly wage again nor cuts a sweep short.
    pub fn replace_group<T>(&mut self, group: &str, add: impl FnOnce(&mut Self) -> T) -> T {
        let (mut turns, mut sweeps) = (Vec::new(), Vec::new());
        for (_, label, role) in self.roles(group) {
            match role {
                Role::Task { turn, .. } => turns.push((label, turn.0)),
                Role::Sweep(sweep) => sweeps.extend(self.sweeps.progress(sweep)),
                Role::Idle(_) => {}
            }
        }
        self.remove_all_but_jobs(group);
        self.jobs.remove_group(group, true);
        let result = self.in_group(group, add);
        self.jobs.end_replacing(group);
        for (id, label, role) in self.roles(group) {
            if let Role::Sweep(sweep) = role {
                self.sweeps.take_over(sweep, &sweeps);
            } else if let Some(old) = turns.iter().position(|&(old, _)| old == label) {
                self.registry.move_turn(id, turns.remove(old).1);
            }
        }
        result
    }

    /// A group's members, with its tasks in the order added.
    fn roles(&mut self, group: &str) -> Vec<(TaskId, Label, Role)> {
        let members = self.registry.members(group).into_iter();
        let mut roles = Vec::from_iter(members.filter_map(|id| {
            let entry = self.registry.get_mut(id)?;
            Some((id, entry.label, entry.role))
        }));
        roles.sort_by_key(|&(.., role)| role.order());
        roles
    }
}
