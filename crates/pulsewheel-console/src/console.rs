//! The game's handle on the console.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use pulsewheel::jobs::{JobEvent, Jobs};
use pulsewheel::pulse::{Context, Idle, TaskId};
use pulsewheel::{Event, Host, Scheduler};

use crate::game::{self, InLoop, Publisher, WithJobs};
use crate::http::{Guard, Server};
use crate::{ConsoleConfig, Error};

/// A web console for one game. [`attach`](Self::attach) it to a pulse loop, or
/// [`publish`](Self::publish) to it after each tick of a bare scheduler. Dropping it stops it.
pub struct Console {
    publisher: Publisher,
    server: Server,
    token: String,
}

impl Console {
    /// Starts listening, on a thread of its own.
    pub fn start(config: ConsoleConfig) -> Result<Console, Error> {
        let guard = Guard::new(&config)?;
        let token = guard.token().to_owned();
        let (publisher, link) = game::connect(&config);
        Ok(Console {
            publisher,
            server: Server::start(config, guard, link)?,
            token,
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    /// What the controls need, as `Authorization: Bearer TOKEN`.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// The page's address from this machine. It holds the token, so keep it out of shared logs.
    pub fn url(&self) -> String {
        let mut address = self.address();
        if address.ip().is_unspecified() {
            address.set_ip(match address {
                SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
                SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
            });
        }
        format!("http://{address}/#token={}", self.token)
    }

    /// Publishes after every pulse of a loop, as idle work named `console`, and while it is frozen.
    /// [Removing](Context::remove) that work stops the console.
    pub fn attach<H: Host + 'static>(mut self, context: &mut Context<H>) -> TaskId {
        self.publisher.set_control(context.control());
        let idle = Idle::new("console").minimum(Duration::ZERO);
        context.add_idle(idle, move |world, context| {
            let console = &mut self; // or the closure would take the publisher and drop the server
            console.publisher.publish(&mut InLoop { world, context });
        })
    }

    /// Publishes a bare scheduler's latest pass, and answers the page's requests. Call it after
    /// each tick, and a few times a second while no ticks run.
    pub fn publish<E: Event>(&mut self, scheduler: &mut Scheduler<E>) {
        self.publisher.publish(scheduler);
    }

    /// [`publish`](Self::publish), for a host that runs its own periodic jobs.
    pub fn publish_with_jobs<H: Host>(&mut self, host: &mut H, jobs: &mut Jobs<H>)
    where
        H::Event: JobEvent,
    {
        self.publisher.publish(&mut WithJobs { host, jobs });
    }
}

impl fmt::Debug for Console {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Console")
            .field("address", &self.address())
            .finish_non_exhaustive()
    }
}
