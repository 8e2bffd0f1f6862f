//! The way to the console's thread. When that is behind, updates are dropped, overflows last of all.

use std::sync::Arc;

use tokio::sync::{Semaphore, mpsc};

use super::{Crowd, Update};

/// Enough for a second at the highest rate. Past it, pulses go unshown.
const MOST_UPDATES: usize = 1_024;
const KEPT_FOR_OVERFLOWS: usize = 16;

/// Boxed, since a channel takes its room 32 items at a time.
pub(crate) type Updates = mpsc::Receiver<Box<Update>>;

pub(super) struct Outbox {
    updates: mpsc::Sender<Box<Update>>,
    reserve: Arc<Semaphore>,
    pub(super) crowd: Option<Arc<Crowd>>,
}

impl Outbox {
    pub(super) fn new(crowd: Option<Arc<Crowd>>) -> (Outbox, Updates) {
        let (updates, receiver) = mpsc::channel(MOST_UPDATES + KEPT_FOR_OVERFLOWS);
        let reserve = Arc::new(Semaphore::new(KEPT_FOR_OVERFLOWS));
        (
            Outbox {
                updates,
                reserve,
                crowd,
            },
            receiver,
        )
    }

    pub(super) fn is_closed(&self) -> bool {
        self.updates.is_closed()
    }

    pub(super) fn send(&self, mut update: Update) {
        let mut has_room = self.updates.capacity() > KEPT_FOR_OVERFLOWS;
        if has_room && let Some(crowd) = &self.crowd {
            update.room = crowd.room_for_update();
            has_room = update.room.is_some();
        }
        if !has_room && update.is_overflow() {
            update.room = Arc::clone(&self.reserve).try_acquire_owned().ok();
            has_room = update.room.is_some();
        }
        if has_room {
            _ = self.updates.try_send(Box::new(update));
        }
    }
}
