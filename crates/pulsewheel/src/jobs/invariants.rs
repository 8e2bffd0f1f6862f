//! The slow, obvious check that the registry agrees with itself and with the scheduler.

use super::{JobEvent, Jobs};
use crate::storage::{Checked, ensure};
use crate::{Corruption, Host, Scheduler};

impl<H: Host> Jobs<H>
where
    H::Event: JobEvent,
{
    /// Checks that each enabled job is running or has exactly one pending run and each disabled job
    /// has none, and says what is wrong. It repairs nothing. It visits every timer, so it is for tests
    /// and for an operator's command, between passes.
    pub fn check_invariants(&self, scheduler: &Scheduler<H::Event>) -> Result<(), Corruption> {
        self.check_indexes().map_err(Corruption)?;
        for entry in &self.entries {
            entry.chain.check_id(scheduler)?;
        }
        self.check_successors(scheduler).map_err(Corruption)
    }

    fn check_indexes(&self) -> Checked {
        let mut functions = 0;
        for (index, entry) in self.entries.iter().enumerate() {
            let key = &entry.chain.job.key;
            ensure!(
                self.by_key.get(key) == Some(&index),
                "job {key:?} is not found by its key"
            );
            if let Some(function) = &entry.function {
                functions += 1;
                ensure!(
                    self.by_function.get(function) == Some(&index),
                    "job {key:?} is not found by its function"
                );
            }
        }
        ensure!(
            (self.by_key.len(), self.by_function.len()) == (self.entries.len(), functions),
            "a key or a function is held by no job"
        );
        Ok(())
    }

    fn check_successors(&self, scheduler: &Scheduler<H::Event>) -> Checked {
        for chain in self.entries.iter().map(|entry| &entry.chain) {
            ensure!(
                !chain.is_enabled() || chain.is_running() || chain.successor(scheduler).is_some(),
                "job {:?} is enabled, but has no next run",
                chain.job.key
            );
        }
        for (id, event) in scheduler.pending() {
            if let Some(run) = event.as_job()
                && let Some(&index) = self.by_key.get(run.key())
            {
                ensure!(
                    self.entries[index].chain.successor(scheduler) == Some(id),
                    "{id:?} is a run of job {:?}, but not its current one",
                    run.key()
                );
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::jobs::{Job, JobRun, Jobs, Outcome};
    use crate::{Every, Scheduler, Ticks};

    #[test]
    fn the_check_sees_a_damaged_index() {
        type Damage = fn(&mut Jobs<Scheduler<JobRun>>);
        let damages: [(Damage, &str); 3] = [
            (|jobs| jobs.by_key.clear(), "by its key"),
            (|jobs| jobs.by_function.clear(), "by its function"),
            (|jobs| jobs.entries.clear(), "held by no job"),
        ];
        for (damage, words) in damages {
            let (mut scheduler, mut jobs) = (Scheduler::new(), Jobs::new());
            let job = Job::new("save", Every::rate(Ticks(1)));
            jobs.register(&mut scheduler, job, |_| Outcome::Done)
                .unwrap();
            damage(&mut jobs);
            let error = jobs.check_invariants(&scheduler).unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
        }
    }
}
