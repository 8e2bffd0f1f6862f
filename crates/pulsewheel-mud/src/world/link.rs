//! The two bounded queues between a connection and its player.

use std::sync::Arc;

use tokio::sync::mpsc::{self, Receiver, Sender, UnboundedReceiver, UnboundedSender};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::text::Name;

/// A player's commands run one to a pulse, so this is 25 seconds of typing ahead.
const MOST_QUEUED_LINES: usize = 100;
const MOST_UNSENT_BYTES: usize = 256 * 1_024;

/// Text, and its share of the room for unsent text.
pub(crate) type Output = (String, OwnedSemaphorePermit);

/// Someone who has logged in.
pub(crate) struct Arrival {
    pub(crate) name: Name,
    pub(crate) link: Link,
}

/// The game's end. Nothing on it waits. Dropping it closes the connection, once the text is out.
pub(crate) struct Link {
    input: Receiver<String>,
    output: UnboundedSender<Output>,
    room: Arc<Semaphore>,
}

impl Link {
    /// With the connection's ends.
    pub(crate) fn new() -> (Link, Sender<String>, UnboundedReceiver<Output>) {
        let (typed, input) = mpsc::channel(MOST_QUEUED_LINES);
        let (output, shown) = mpsc::unbounded_channel();
        let room = Arc::new(Semaphore::new(MOST_UNSENT_BYTES));
        (
            Link {
                input,
                output,
                room,
            },
            typed,
            shown,
        )
    }

    pub(crate) fn next_line(&mut self) -> Option<String> {
        self.input.try_recv().ok()
    }

    /// False if the client has gone, or has left too much unread.
    pub(crate) fn send(&self, text: String) -> bool {
        let share = Arc::clone(&self.room).try_acquire_many_owned(text.len() as u32);
        share.is_ok_and(|share| self.output.send((text, share)).is_ok())
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.output.is_closed()
    }
}
