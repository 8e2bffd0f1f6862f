//! pulsewheel and its peers behind one interface, so that a workload is written once and compiled
//! for each. Events are `u64`, and delays are at least one tick.

mod btree;
mod delay_queue;
mod hash_wheel;
mod heap;
mod ours;

use tokio::runtime::Handle;

pub(crate) use btree::BTree;
pub(crate) use delay_queue::TokioQueue;
pub(crate) use hash_wheel::HashWheel;
pub(crate) use heap::Heap;
pub(crate) use ours::{Numbered, OURS, Ours, scheduler, scheduler_of};

pub(crate) trait Queue: Sized + 'static {
    const NAME: &'static str;
    type Id: Copy;

    /// Arms `event` for `delay` ticks after the current one.
    fn schedule(&mut self, delay: u64, event: u64) -> Self::Id;

    /// Hands out the current tick's events, then moves to the next tick.
    fn tick(&mut self, handler: impl FnMut(&mut Self, u64));

    /// A tick in which an event runs again if `interval` gives it one. `renamed` hears of each
    /// id that changes as a result.
    #[inline]
    fn tick_repeating(
        &mut self,
        mut interval: impl FnMut(u64) -> Option<u64>,
        mut renamed: impl FnMut(u64, Self::Id),
    ) {
        self.tick(|queue, event| {
            if let Some(interval) = interval(event) {
                renamed(event, queue.schedule(interval, event));
            }
        });
    }

    /// The runtime that this queue's calls must be made in, if it needs one.
    fn runtime(&self) -> Option<Handle> {
        None
    }

    /// Runs `work` in the queue's runtime, which is thus entered once a round and not once a call.
    fn enter<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let runtime = self.runtime();
        let _entered = runtime.as_ref().map(Handle::enter);
        work(self)
    }
}

pub(crate) trait Cancel: Queue {
    /// Takes back the event of a timer that is still pending.
    fn cancel(&mut self, id: Self::Id) -> u64;
}

/// The ordered peers' sort key: deadline, then order of arming, in one word to compare quickly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(u64);

/// The current tick, and the source of [`Rank`]s.
#[derive(Default)]
struct Timeline {
    now: u64,
    armed: u64,
}

impl Timeline {
    /// Leaves 2^28 ticks, far more than any workload runs.
    const SEQUENCE_BITS: u32 = 36;

    #[inline]
    fn rank_after(&mut self, delay: u64) -> Rank {
        self.armed += 1;
        Rank((self.now + delay) << Self::SEQUENCE_BITS | self.armed)
    }

    #[inline]
    fn first_rank_not_due(&self) -> Rank {
        Rank((self.now + 1) << Self::SEQUENCE_BITS)
    }

    #[inline]
    fn is_due(&self, rank: Rank) -> bool {
        rank < self.first_rank_not_due()
    }
}
