//! One connection's life: logging in, and then carrying text to and from the game.

use std::time::Duration;

use tokio::time::timeout;

use super::door::Ticket;
use super::{Hangup, Wire, login};
use crate::text;
use crate::world::{Arrival, Link};

const TIME_TO_LOG_IN: Duration = Duration::from_secs(120);
const TIME_TO_WRITE: Duration = Duration::from_secs(10);
const TIME_FOR_FAREWELL: Duration = Duration::from_secs(1);

pub(super) async fn run(mut wire: impl Wire, ticket: Result<Ticket, Hangup>) {
    let ended = match &ticket {
        Ok(ticket) => play(&mut wire, ticket).await,
        Err(refusal) => Err(*refusal),
    };
    let farewell = async {
        if let Err(why) = ended {
            _ = wire.write(&format!("\n{why}\n"), false).await;
        }
        // One who was turned away has no ticket, so nothing would limit how many linger.
        if ticket.is_ok() {
            wire.close().await;
        }
    };
    _ = timeout(TIME_FOR_FAREWELL, farewell).await;
}

/// Ends well when the game drops the link.
async fn play(wire: &mut impl Wire, ticket: &Ticket) -> Result<(), Hangup> {
    let name = timeout(TIME_TO_LOG_IN, login::log_in(wire, ticket))
        .await
        .map_err(|_| Hangup::SlowLogin)??;
    let (link, typed, mut shown) = Link::new();
    ticket
        .door
        .arrivals
        .send(Arrival { name, link })
        .map_err(|_| Hangup::Unavailable)?;
    loop {
        tokio::select! {
            biased;
            output = shown.recv() => {
                let Some((text, _share)) = output else { return Ok(()) };
                timeout(TIME_TO_WRITE, wire.write(&text, false)).await.map_err(|_| Hangup::Closed)??;
            }
            line = wire.read_line() => {
                if typed.try_send(text::plain(&line?)).is_err() && !typed.is_closed() {
                    return Err(Hangup::Flood);
                }
            }
        }
    }
}
