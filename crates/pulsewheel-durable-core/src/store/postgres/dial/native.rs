//! The driver's own start-up. It cannot be cut short, so it runs on a thread, and only against a
//! server that has just answered. One that then falls silent holds that thread until it hangs up.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use postgres::Config;
use postgres::config::{SslMode, SslNegotiation};

use super::failure::silence;
use super::session::{Preparation, Session};
use super::stream::{Connector, Startup};
use super::tls::{Handshake, Mode};
use crate::Error;

pub(super) struct Native {
    pub(super) config: Config,
    /// There is none for a connection in clear.
    pub(super) handshake: Option<Handshake>,
    pub(super) preparation: Preparation,
    pub(super) patience: Duration,
}

impl Native {
    pub(super) fn start(mut self) -> Result<Session, Error> {
        let mode = match &self.handshake {
            None => SslMode::Disable,
            Some(handshake) if handshake.mode < Mode::Require => SslMode::Prefer,
            Some(_) => SslMode::Require,
        };
        self.config
            .ssl_mode(mode)
            .ssl_negotiation(SslNegotiation::Postgres);
        // The driver has already asked the server for TLS by the time that it calls our connector.
        if let Some(handshake) = &mut self.handshake {
            handshake.is_direct = true;
        }
        let startup = Arc::new(Startup::until(Instant::now() + self.patience));
        let connector = Connector::new(self.handshake, startup.clone());
        let (done, outcome) = mpsc::channel();
        thread::Builder::new()
            .name("pulsewheel-dial".into())
            .spawn(move || {
                let client = self.config.connect(connector);
                let session = client.and_then(|client| self.preparation.run(client));
                startup.finish();
                _ = done.send(session);
            })
            .map_err(Error::database)?;
        Ok(outcome
            .recv_timeout(self.patience)
            .map_err(|_| silence(self.patience))??)
    }
}
