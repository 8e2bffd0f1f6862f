//! The game's handle on the console.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Weak};
use std::time::Duration;

use pulsewheel::jobs::{JobEvent, Jobs};
use pulsewheel::pulse::pacing::Control;
use pulsewheel::pulse::{Context, Idle, TaskId};
use pulsewheel::{Event, Host, Scheduler};

use crate::capture::Recorder;
use crate::game::{HostLoop, InLoop, Publisher, Settings, WithJobs};
use crate::http::{Exhibit, Guard, Server, Shared, random_name};
use crate::loops::{Loops, Watched};
use crate::{Capture, ConsoleConfig, Error};

/// A web console for one game. [`attach`](Self::attach) it to a pulse loop, or
/// [`publish`](Self::publish) to it after each tick of a bare scheduler. A game with many loops
/// shares it among its threads, and calls [`attach_named`](Self::attach_named) for each.
///
/// Dropping it writes any capture that is waiting, and stops it.
pub struct Console {
    // In the order of dropping: the game's last update, its capture, and then the port.
    publisher: Publisher,
    recorder: Option<Recorder>,
    server: Server,
    loops: Arc<Loops>,
    token: String,
    is_viewing: bool,
}

impl Console {
    /// Starts listening, on a thread of its own.
    pub fn start(config: ConsoleConfig) -> Result<Console, Error> {
        Console::serve(config, None)
    }

    /// Serves a capture in place of a game: the same page, status, trace and workload, with no
    /// controls. It ignores what is published to it, and takes no captures.
    pub fn view(mut config: ConsoleConfig, capture: Capture) -> Result<Console, Error> {
        config.captures = None;
        let console = Console::serve(config, Some(Exhibit::new(capture.0)))?;
        console.loops.unnamed.board().close();
        Ok(console)
    }

    fn serve(config: ConsoleConfig, exhibit: Option<Exhibit>) -> Result<Console, Error> {
        let guard = Guard::new(&config)?;
        let (token, is_viewing) = (guard.token().to_owned(), exhibit.is_some());
        let (loops, publisher) = Loops::new(Settings::of(&config));
        let record = |folder| Recorder::start(folder, Arc::clone(&loops));
        let recorder = config.captures.as_deref().map(record).transpose();
        let recorder = recorder.map_err(Error::System)?;
        let shared = Shared {
            loops: Arc::clone(&loops),
            captures: recorder.as_ref().map(Recorder::desk),
            exhibit,
            instance: random_name().map_err(Error::System)?,
        };
        Ok(Console {
            publisher,
            recorder,
            server: Server::start(config, guard, shared)?,
            loops,
            token,
            is_viewing,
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
        let listener = self.listen_for_hangs(context, Arc::downgrade(&self.loops.unnamed));
        publish_when_idle(context, (self, listener), |(console, _)| {
            &mut console.publisher
        })
    }

    /// [`attach`](Self::attach), for one of many loops. It may be called from any thread, and the
    /// loop may move to another. The loop leaves the console, and frees its name, when it is dropped
    /// or this work is [removed](Context::remove). The console serves for as long as it is kept.
    ///
    /// # Errors
    /// If the name is taken, or is not 1 to 128 bytes with no control character, or the console has
    /// 4,096 named loops or shows a capture.
    pub fn attach_named<H: Host + 'static>(
        &self,
        name: impl AsRef<str>,
        context: &mut Context<H>,
    ) -> Result<TaskId, Error> {
        if self.is_viewing {
            return Err(Error::ReadOnly);
        }
        let (mut publisher, seat) = self.loops.join(name.as_ref())?;
        publisher.set_control(context.control());
        let listener = self.listen_for_hangs(context, seat.watched.clone());
        Ok(publish_when_idle(
            context,
            (publisher, seat, listener),
            |(publisher, ..)| publisher,
        ))
    }

    fn listen_for_hangs<H: Host + 'static>(
        &self,
        context: &Context<H>,
        watched: Weak<Watched>,
    ) -> impl Send + use<H> {
        (self.recorder.as_ref()).map(|recorder| recorder.listen(context.profiler(), watched))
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

    /// For `pulsewheel-c`, and no part of the API. Call it between a pulse's work and its end.
    #[doc(hidden)]
    pub fn publish_host_loop<H: Host<Event: JobEvent>>(&mut self, mut host_loop: HostLoop<'_, H>) {
        self.publisher.publish(&mut host_loop);
    }

    /// For `pulsewheel-c`, and no part of the API. The first control that it is given stands.
    #[doc(hidden)]
    pub fn set_control(&mut self, control: Control) {
        self.publisher.set_control(control);
    }
}

/// `kept` lives as long as the work does.
fn publish_when_idle<H: Host + 'static, K: Send + 'static>(
    context: &mut Context<H>,
    mut kept: K,
    publisher: fn(&mut K) -> &mut Publisher,
) -> TaskId {
    let idle = Idle::new("console").minimum(Duration::ZERO);
    context.add_idle(idle, move |world, context| {
        publisher(&mut kept).publish(&mut InLoop { world, context });
    })
}

impl fmt::Debug for Console {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Console")
            .field("address", &self.address())
            .finish_non_exhaustive()
    }
}
