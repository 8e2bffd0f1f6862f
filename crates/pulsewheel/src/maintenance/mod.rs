//! Keeping derived state up to date: a chunk's mesh, a path cache, a room that needs saving.
//!
//! **This is not exact delivery.** Requests for one task merge, so a task must look at the world to
//! see what needs doing, and must never count its runs. For work that has to happen once for each
//! request, use a [`Scheduler`](crate::Scheduler). Call [`Maintenance::flush`] before anything that
//! depends on the derived state being current.
//!
//! ```
//! use pulsewheel::maintenance::{Budget, Ended, Maintenance};
//!
//! struct World { scores: Vec<u32>, best: u32 }
//!
//! let mut world = World { scores: Vec::new(), best: 0 };
//! let mut maintenance = Maintenance::new();
//! let rank = maintenance.add(|world: &mut World, _| {
//!     world.best = world.scores.iter().copied().max().unwrap_or(0);
//! });
//!
//! for score in [3, 9, 4] {
//!     world.scores.push(score);
//!     maintenance.schedule(&mut world, rank)?;
//! }
//! let drain = maintenance.run_some(&mut world, Budget::units(10));
//! assert_eq!((drain.ended, drain.runs, world.best), (Ended::Idle, 1, 9));
//! # Ok::<(), pulsewheel::maintenance::Error>(())
//! ```

mod budget;
mod context;
mod drain;
mod id;
mod marks;
mod policy;
mod queue;
mod report;

/// The model checker swaps these for its own.
mod sync {
    pub(super) use std::sync::Arc;
    pub(super) use std::sync::atomic::{AtomicU64, Ordering};
}

use std::fmt;

pub use budget::Budget;
pub use context::Context;
pub use id::TaskId;
pub use marks::Marker;
pub use policy::Policy;
pub use report::{Counters, Drain, Ended, Error};

use crate::time::{Clock, Timebase};

/// A flush follows marks that its tasks make, but busy threads must not keep it going for ever.
const FLUSH_ROUNDS: usize = 16;

type Task<W> = Box<dyn FnMut(&mut W, &mut Context<W>) + Send>;

/// Long-lived tasks over a world `W`, and the requests to run them.
///
/// Keep it beside the world, not in it. A task is lent the world and a [`Context`], and neither
/// leads back here, so a drain inside a drain cannot be written:
///
/// ```compile_fail
/// let mut maintenance = pulsewheel::maintenance::Maintenance::new();
/// maintenance.add(|world: &mut (), context| { context.flush(world); });
/// ```
///
/// Dropping it runs nothing.
pub struct Maintenance<W> {
    tasks: Vec<Task<W>>,
    /// The oldest entries. They are kept outside the context, so that a drain can walk them while
    /// it lends the context to a task. The last `batch_left` are still to run.
    batch: Vec<u32>,
    context: Context<W>,
}

impl<W: 'static> Maintenance<W> {
    /// With the [coalescing](Policy::Coalescing) policy.
    pub fn new() -> Self {
        Self::with_policy(Policy::default())
    }

    /// Time budgets are measured on the system's clock.
    pub fn with_policy(policy: Policy) -> Self {
        Self::assemble(policy, Timebase::system())
    }

    /// Time budgets are measured on `clock`.
    pub fn with_clock(policy: Policy, clock: impl Clock + 'static) -> Self {
        Self::assemble(policy, Timebase::supplied(clock))
    }

    fn assemble(policy: Policy, clock: Timebase) -> Self {
        Maintenance {
            tasks: Vec::new(),
            batch: Vec::new(),
            context: Context::new(policy, clock),
        }
    }

    /// Adds a task. It does not run until it is scheduled or marked.
    pub fn add(&mut self, task: impl FnMut(&mut W, &mut Context<W>) + Send + 'static) -> TaskId {
        let id = self.context.add(task);
        self.settle();
        id
    }

    /// Drops a task, and any requests for it.
    pub fn remove(&mut self, id: TaskId) -> Result<(), Error> {
        self.context.remove(id)?;
        self.settle();
        Ok(())
    }

    /// Asks for a task to run. Only the [immediate](Policy::Immediate) policy uses `world`; the
    /// others take it so that switching is a change of one line.
    ///
    /// After [`Full`](Error::Full), leave your own dirty flag set and ask again after a drain.
    #[inline(always)]
    pub fn schedule(&mut self, world: &mut W, id: TaskId) -> Result<(), Error> {
        match self.context.queue.policy {
            Policy::Coalescing => self.context.queue.merge(id).map(drop),
            Policy::Immediate => self.run_now(world, id),
            Policy::Fifo(_) => self.context.queue.request(id).map(drop),
        }
    }

    /// A handle that asks for this task from any thread, or from code that has only the world.
    pub fn marker(&mut self, id: TaskId) -> Result<Marker, Error> {
        self.context.marker(id)
    }

    /// Runs tasks, oldest request first, until none is left or the budget is spent.
    ///
    /// # Panics
    /// A task's panic passes through. Its entry is gone, and the rest stay queued.
    pub fn run_some(&mut self, world: &mut W, budget: Budget) -> Drain {
        self.context.collect_marks();
        self.drain(world, budget)
    }

    /// Runs everything that has been asked for, and its follow-ups. Derived state is current only
    /// if this ends [`Idle`](Ended::Idle).
    ///
    /// Marks that are made meanwhile are followed too, to a depth of 16. If there are still more,
    /// it ends [`OutOfBudget`](Ended::OutOfBudget).
    ///
    /// # Panics
    /// As [`run_some`](Self::run_some).
    pub fn flush(&mut self, world: &mut W) -> Drain {
        let mut drain = self.run_some(world, Budget::unlimited());
        for round in 1.. {
            if drain.ended != Ended::Idle {
                break;
            }
            self.context.collect_marks();
            if self.context.queue.len() == 0 {
                break;
            }
            if round == FLUSH_ROUNDS {
                drain.ended = Ended::OutOfBudget;
                break;
            }
            let next = self.drain(world, Budget::unlimited());
            drain.ended = next.ended;
            drain.runs += next.runs;
            drain.units = drain.units.saturating_add(next.units);
        }
        drain
    }

    /// Whether a task is waiting to run. Marks count once a drain has collected them.
    pub fn is_pending(&self, id: TaskId) -> bool {
        self.context.queue.is_pending(id)
    }

    /// The slots of the tasks that are waiting, in order, for a tape that starts now.
    #[cfg(feature = "serde")]
    pub(crate) fn waiting_slots(&self) -> Vec<u32> {
        let queue = &self.context.queue;
        let batch = &self.batch[self.batch.len() - queue.batch_left..];
        [batch, &queue.entries].concat()
    }

    /// The slots of the tasks in the order added, and then those that the next tasks will get.
    #[cfg(feature = "serde")]
    pub(crate) fn layout(&self) -> Vec<u32> {
        self.context.queue.layout()
    }

    #[cfg(feature = "serde")]
    pub(crate) fn mark_slots(&mut self, slots: &[u32]) {
        self.context.queue.merge_slots(slots);
    }

    /// Totals since it was made.
    pub fn counters(&self) -> Counters {
        self.context.queue.counters()
    }
}

impl<W: 'static> Default for Maintenance<W> {
    fn default() -> Self {
        Self::new()
    }
}

impl<W: 'static> fmt::Debug for Maintenance<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Maintenance")
            .field("policy", &self.context.queue.policy)
            .field("counters", &self.counters())
            .finish_non_exhaustive()
    }
}
