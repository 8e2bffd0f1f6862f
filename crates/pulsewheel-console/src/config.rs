//! The console's settings.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use axum::Router;
use pulsewheel::Rate;
use pulsewheel::pulse::pacing::Control;

/// Settings for a [`Console`](crate::Console). The defaults serve this machine alone.
#[derive(Clone)]
#[must_use]
pub struct ConsoleConfig {
    pub(crate) address: SocketAddr,
    pub(crate) token: Option<String>,
    pub(crate) hosts: Vec<String>,
    pub(crate) max_connections: u16,
    pub(crate) analytics: bool,
    pub(crate) rate: Rate,
    pub(crate) control: Option<Control>,
    pub(crate) routes: Router,
    pub(crate) captures: Option<PathBuf>,
}

impl Default for ConsoleConfig {
    fn default() -> ConsoleConfig {
        ConsoleConfig {
            address: (Ipv4Addr::LOCALHOST, 7878).into(),
            token: None,
            hosts: Vec::new(),
            max_connections: 256,
            analytics: true,
            rate: Rate::default(),
            control: None,
            routes: Router::new(),
            captures: None,
        }
    }
}

impl ConsoleConfig {
    /// Where to listen; `127.0.0.1:7878` by default. Port 0 takes any free one. On any address but
    /// loopback, reading needs the token too. There is no TLS, so cross a network by a tunnel or a proxy.
    pub fn address(mut self, address: impl Into<SocketAddr>) -> ConsoleConfig {
        self.address = address.into();
        self
    }

    /// A token that outlasts a restart, in place of a random one: 16 to 256 letters, digits or any
    /// of `-_.~`.
    pub fn token(mut self, token: impl Into<String>) -> ConsoleConfig {
        self.token = Some(token.into());
        self
    }

    /// Also answers to this name, beside `localhost` and IP addresses. A name means that others can
    /// reach it, so reading then needs the token too.
    pub fn allow_host(mut self, name: impl Into<String>) -> ConsoleConfig {
        self.hosts.push(name.into());
        self
    }

    /// Further connections are closed at once; 256 by default.
    pub fn max_connections(mut self, connections: u16) -> ConsoleConfig {
        self.max_connections = connections;
        self
    }

    /// Whether to start the scheduler's analytics if they are off; true by default. They cost some
    /// tens of nanoseconds an event, and without them the console knows nothing about kinds.
    pub fn analytics(mut self, analytics: bool) -> ConsoleConfig {
        self.analytics = analytics;
        self
    }

    /// The tick rate of a scheduler that has no loop, from which the console knows how long a pass
    /// may take. It is 4 by default.
    pub fn rate(mut self, rate: Rate) -> ConsoleConfig {
        self.rate = rate;
        self
    }

    /// For a bare scheduler: the control of the pacer that drives it. Without one, the console
    /// cannot freeze, step or change speed.
    pub fn control(mut self, control: Control) -> ConsoleConfig {
        self.control = Some(control);
        self
    }

    /// Writes a [`Capture`](crate::Capture) to this folder when a pulse overflows, when a loop hangs,
    /// and on request. The folder is made if it is missing, and a failure to write is only logged.
    /// At most 32 captures are kept, and no other file in it is touched.
    pub fn captures(mut self, folder: impl Into<PathBuf>) -> ConsoleConfig {
        self.captures = Some(folder.into());
        self
    }

    /// Serves the game's own routes, WebSockets too, for any path that is not the console's. They
    /// share its thread and its limits on connections, and get none of its checks of token, origin
    /// or host. A WebSocket leaves those limits, so cap them yourself. At `/api/loops`,
    /// `/api/workload` and `/api/capture`, a route of the game's is served in place of the console's.
    ///
    /// Needs the feature `axum-0-8`, which names the version of axum that the router is from.
    #[cfg(feature = "axum-0-8")]
    pub fn routes(mut self, routes: Router) -> ConsoleConfig {
        self.routes = routes;
        self
    }
}

impl fmt::Debug for ConsoleConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConsoleConfig")
            .field("address", &self.address)
            .field("hosts", &self.hosts)
            .field("captures", &self.captures)
            .finish_non_exhaustive()
    }
}
