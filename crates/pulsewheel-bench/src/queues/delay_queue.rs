//! tokio-util's `DelayQueue` on a paused clock, with one millisecond to a tick.
//!
//! It is polled directly and outside any task, where tokio's cooperative budget does not apply.
//! The runtime runs only to move the clock.

use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::time::Instant;
use tokio_util::time::DelayQueue;
use tokio_util::time::delay_queue::Key;

use super::{Cancel, Queue};

const TICK: Duration = Duration::from_millis(1);

pub(crate) struct TokioQueue {
    queue: DelayQueue<u64>,
    /// Kept here because reading the paused clock takes a lock.
    now: Instant,
    runtime: Runtime,
}

impl TokioQueue {
    pub(crate) fn with_capacity(timers: u64) -> Self {
        let runtime = Builder::new_current_thread()
            .enable_time()
            .start_paused(true)
            .build()
            .expect("a runtime without I/O starts");
        let (queue, now) = runtime
            .block_on(async { (DelayQueue::with_capacity(timers as usize), Instant::now()) });
        Self {
            queue,
            now,
            runtime,
        }
    }
}

impl Queue for TokioQueue {
    const NAME: &'static str = "delay_queue";
    type Id = Key;

    #[inline(always)]
    fn schedule(&mut self, delay: u64, event: u64) -> Key {
        self.queue
            .insert_at(event, self.now + Duration::from_millis(delay))
    }

    #[inline]
    fn tick(&mut self, mut handler: impl FnMut(&mut Self, u64)) {
        let mut context = Context::from_waker(Waker::noop());
        while let Poll::Ready(Some(expired)) = self.queue.poll_expired(&mut context) {
            handler(self, expired.into_inner());
        }
        self.runtime.block_on(tokio::time::advance(TICK));
        self.now += TICK;
    }

    fn runtime(&self) -> Option<Handle> {
        Some(self.runtime.handle().clone())
    }
}

impl Cancel for TokioQueue {
    #[inline(always)]
    fn cancel(&mut self, id: Key) -> u64 {
        self.queue.remove(&id).into_inner()
    }
}
