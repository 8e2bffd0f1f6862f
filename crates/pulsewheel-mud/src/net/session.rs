//! One connection's life: logging in, and then carrying text to and from the game.

use std::time::Duration;

use tokio::time::timeout;

use super::door::Ticket;
use super::login;
use super::wire::{Answer, Hangup, Wire};
use crate::text;
use crate::world::{Arrival, Link};

const TIME_TO_LOG_IN: Duration = Duration::from_secs(120);
pub(super) const TIME_TO_WRITE: Duration = Duration::from_secs(10);
const TIME_FOR_FAREWELL: Duration = Duration::from_secs(1);

pub(super) async fn run(mut wire: impl Wire, ticket: Result<Ticket, Hangup>) {
    let ended = match &ticket {
        Ok(ticket) => play(&mut wire, ticket).await,
        Err(refusal) => Err(*refusal),
    };
    let farewell = async {
        if let Err(why) = ended {
            _ = wire.write(&format!("\n{why}\n")).await;
        }
        let is_stopping = ticket
            .as_ref()
            .is_ok_and(|it| it.door.stopping.initialized());
        wire.close(ended.err().or(is_stopping.then_some(Hangup::Stopping)))
            .await;
        // One who was turned away has no ticket, so nothing would limit how many linger.
        if ticket.is_ok() {
            wire.linger().await;
        }
    };
    _ = timeout(TIME_FOR_FAREWELL, farewell).await;
}

/// Ends well when the game drops the link.
async fn play(wire: &mut impl Wire, ticket: &Ticket) -> Result<(), Hangup> {
    let name = tokio::select! {
        name = timeout(TIME_TO_LOG_IN, login::log_in(wire, ticket)) => {
            name.map_err(|_| Hangup::SlowLogin)??
        }
        _ = ticket.door.stopping.wait() => return Err(Hangup::Stopping),
    };
    let (link, typed, mut shown) = Link::new();
    ticket
        .door
        .arrivals
        .send(Arrival { name, link })
        .map_err(|_| Hangup::Unavailable)?;
    wire.expect(Answer::Command);
    loop {
        tokio::select! {
            biased;
            output = shown.recv() => {
                let Some((text, _share)) = output else { return Ok(()) };
                timeout(TIME_TO_WRITE, wire.write(&text)).await.map_err(|_| Hangup::Closed)??;
            }
            line = wire.read_line() => {
                if typed.try_send(text::plain(&line?.text)).is_err() && !typed.is_closed() {
                    return Err(Hangup::Flood);
                }
            }
        }
    }
}
