//! Running tasks: who goes next, and when a drain ends.

use std::mem;

use super::context::Notes;
use super::{Budget, Context, Drain, Ended, Error, Maintenance, Policy, TaskId};

/// Puts things in order after tasks have run, also if one panics.
struct Running<'a, W: 'static>(&'a mut Maintenance<W>);

impl<W: 'static> Drop for Running<'_, W> {
    #[inline(never)]
    fn drop(&mut self) {
        self.0.context.meter.start(Budget::unlimited());
        self.0.context.queue.unpark();
        self.0.settle();
    }
}

/// Stands in for a removed task, so that a drain need not ask whether each entry is live.
fn removed_task<W>(_: &mut W, context: &mut Context<W>) {
    context.queue.pass_dead_entry(context.current);
}

impl<W: 'static> Maintenance<W> {
    /// Applies additions and removals, and returns what the last run did.
    pub(super) fn settle(&mut self) -> Notes {
        let context = &mut self.context;
        context.eventful = false;
        let notes = mem::take(&mut context.notes);
        if !context.changes.is_empty() {
            self.apply_changes();
        }
        notes
    }

    fn apply_changes(&mut self) {
        let Context { queue, changes, .. } = &mut self.context;
        let room = queue.most_entries();
        for entries in [&mut self.batch, &mut queue.entries, &mut queue.parked] {
            entries.reserve(room.saturating_sub(entries.len()));
        }
        // Swapped, so that no task is dropped, which might panic, until all are in place.
        for (index, change) in changes.iter_mut() {
            let task = change.take().unwrap_or_else(|| Box::new(removed_task));
            match self.tasks.get_mut(*index as usize) {
                Some(slot) => *change = Some(mem::replace(slot, task)),
                None => self.tasks.push(task),
            }
        }
        changes.clear();
    }

    #[inline(always)]
    pub(super) fn run_now(&mut self, world: &mut W, id: TaskId) -> Result<(), Error> {
        self.context.queue.check(id)?;
        self.context.queue.started += 1;
        self.context.current = id.index;
        let running = Running(self);
        running.0.tasks[id.index as usize](world, &mut running.0.context);
        mem::forget(running);
        if self.context.eventful {
            return self.run_follow_ups(world, id);
        }
        Ok(())
    }

    #[inline(never)]
    fn run_follow_ups(&mut self, world: &mut W, id: TaskId) -> Result<(), Error> {
        let notes = self.settle();
        if !notes.followed_up {
            return Ok(());
        }
        if !notes.took_units {
            return Err(Error::Stalled(id));
        }
        match self.drain(world, Budget::unlimited()).ended {
            Ended::Stalled(culprit) => Err(Error::Stalled(culprit)),
            _ => Ok(()),
        }
    }

    pub(super) fn drain(&mut self, world: &mut W, budget: Budget) -> Drain {
        self.context.meter.start(budget);
        self.context.runs_before = self.context.queue.runs();
        let mut too_big = None;
        let running = Running(self);
        let ended = running.0.run_until_ended(world, &mut too_big);
        let context = &running.0.context;
        Drain {
            ended,
            runs: context.queue.runs() - context.runs_before,
            units: context.meter.spent,
            too_big,
        }
    }

    fn run_until_ended(&mut self, world: &mut W, too_big: &mut Option<TaskId>) -> Ended {
        loop {
            let Context {
                queue,
                meter,
                runs_before,
                ..
            } = &mut self.context;
            if queue.batch_left == 0 {
                self.batch.clear();
                mem::swap(&mut self.batch, &mut queue.entries);
                queue.batch_left = self.batch.len();
                queue.started += self.batch.len() as u64;
            }
            if queue.batch_left == 0 {
                return if queue.len() == 0 {
                    Ended::Idle
                } else {
                    Ended::OutOfBudget
                };
            }
            let is_spent =
                meter.units_left() == 0 || (queue.runs() > *runs_before && meter.is_out_of_time());
            if is_spent && queue.len() > 0 {
                return Ended::OutOfBudget;
            }

            let one_by_one = meter.is_timed() || queue.policy == Policy::Immediate;
            self.run_uneventful(world, if one_by_one { 1 } else { usize::MAX });

            let (id, was_first) = (self.context.id(), self.context.is_first_run());
            let notes = self.settle();
            if notes.was_refused {
                let own_entry = self.requeue_refused(id, &notes);
                if notes.is_too_big {
                    too_big.get_or_insert(id);
                } else if !was_first {
                    own_entry.inspect(|&place| self.move_to_front(place));
                    return Ended::OutOfBudget;
                }
                // A whole budget is not enough for it, so the others go on without it.
                own_entry.inspect(|&place| self.context.queue.park(place));
            } else if notes.followed_up && !notes.took_units {
                return Ended::Stalled(id);
            }
        }
    }

    /// A refused task's work is not done, whether or not it thought to say so. Returns the place of
    /// its next entry, unless it has been removed.
    fn requeue_refused(&mut self, id: TaskId, notes: &Notes) -> Option<usize> {
        let queue = &mut self.context.queue;
        queue.check(id).ok()?;
        let place = notes.own_entry.unwrap_or(queue.entries.len());
        if !notes.scheduled_self {
            queue.add_run(id.index);
        }
        Some(place)
    }

    /// Runs up to `most` entries of the batch, stopping after one that used its context.
    #[inline]
    fn run_uneventful(&mut self, world: &mut W, most: usize) {
        let (context, tasks) = (&mut self.context, &mut self.tasks[..]);
        let left = context.queue.batch_left;
        let entries = &self.batch[self.batch.len() - left..][..most.min(left)];
        context.notes.own_entry = context.queue.requeue_owed(entries[0]);
        for &index in entries {
            context.queue.pop(index);
            context.current = index;
            tasks[index as usize](world, context);
            if context.eventful {
                break;
            }
        }
    }

    /// Moves an entry into the place in the batch that the last run left empty.
    fn move_to_front(&mut self, place: usize) {
        let queue = &mut self.context.queue;
        queue.batch_left += 1;
        queue.started += 1;
        let front = self.batch.len() - queue.batch_left;
        self.batch[front] = queue.entries.remove(place);
    }
}
