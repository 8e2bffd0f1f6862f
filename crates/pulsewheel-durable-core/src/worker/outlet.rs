//! The worker's end of the game's mailbox, which hides the game's event type from the thread.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use pulsewheel::mailbox::{Reason, Receipt, Sender};
use pulsewheel::{Event, EventId, Ticks};

use crate::Delivery;
use crate::delivery::Claim;

pub(super) trait Outlet: Send {
    /// Runs the game's own code, which may panic.
    fn send(&mut self, delivery: Delivery) -> Result<(), Reason>;

    /// The deliveries that the game has cleared from its mailbox, or dropped with it, since the last
    /// call, oldest first.
    fn take_returned(&mut self) -> Vec<Delivery>;

    fn is_closed(&self) -> bool;
}

pub(super) struct ToMailbox<E, F> {
    mailbox: Sender<E>,
    event: F,
    /// The mailbox answers them in this order.
    unanswered: VecDeque<Sent<E>>,
}

struct Sent<E> {
    receipt: Receipt<EventId, E>,
    /// Weak, so that a delivery which the game drops is still left to run out.
    claim: Weak<Claim>,
    abandoned_before: u64,
}

impl<E, F> ToMailbox<E, F> {
    pub(super) fn new(mailbox: Sender<E>, event: F) -> Self {
        ToMailbox {
            mailbox,
            event,
            unanswered: VecDeque::new(),
        }
    }
}

impl<E: Event + Send, F: Fn(Delivery) -> E + Send> Outlet for ToMailbox<E, F> {
    fn send(&mut self, delivery: Delivery) -> Result<(), Reason> {
        let claim = Arc::downgrade(&delivery.0);
        let abandoned_before = self.mailbox.totals().abandoned;
        let receipt = self.mailbox.schedule(Ticks(0), (self.event)(delivery))?;
        self.unanswered.push_back(Sent {
            receipt,
            claim,
            abandoned_before,
        });
        Ok(())
    }

    fn take_returned(&mut self) -> Vec<Delivery> {
        let mut deliveries = Vec::new();
        while let Some(sent) = self.unanswered.pop_front_if(|sent| sent.receipt.is_ready()) {
            // Only a failure that is left unread is counted and logged by the mailbox.
            if self.mailbox.totals().abandoned == sent.abandoned_before {
                continue;
            }
            if let Err(returned) = sent.receipt.wait()
                && matches!(returned.reason, Reason::Cleared | Reason::Closed)
            {
                // The returned event is what keeps the claim alive.
                deliveries.extend(sent.claim.upgrade().map(Delivery));
            }
        }
        deliveries
    }

    fn is_closed(&self) -> bool {
        self.mailbox.is_closed()
    }
}
