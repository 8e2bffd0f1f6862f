//! What is said to a server once we have logged in.

use postgres::Client;

use super::native::Native;
use super::target::Target;

/// Commits must be durable, and `SKIP LOCKED` must see the latest rows, whatever the defaults are.
/// Nor may a lock be waited for without end, or be kept for hours for a client that has vanished.
const SETTINGS: &str =
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
     SELECT set_config('lock_timeout', '10s', false) WHERE current_setting('lock_timeout') = '0';
     SET default_transaction_isolation = 'read committed';
     SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 5;
     SET tcp_user_timeout = 20000";

#[derive(Clone, Copy)]
pub(super) struct Preparation {
    pub(super) pooler: bool,
    pub(super) target: Target,
}

pub(in super::super) struct Session {
    pub(in super::super) client: Client,
    /// Why the server is not the target, if it is not.
    pub(super) misfit: Option<&'static str>,
    /// How to make the same connection by the driver's own start-up, if this one was not.
    pub(super) native: Option<Native>,
}

impl Session {
    /// Readies the connection for a user. The driver's `cancel_token` works only after the driver's
    /// own start-up, so the first call connects again that way, if the server lets it.
    pub(in super::super) fn make_native(&mut self) {
        let twin = self.native.take().and_then(|native| native.start().ok());
        if let Some(twin) = twin.filter(|twin| twin.misfit == self.misfit) {
            *self = twin;
        }
    }

    pub(in super::super) fn is_native(&self) -> bool {
        self.native.is_none()
    }
}

impl Preparation {
    pub(super) fn run(self, mut client: Client) -> Result<Session, postgres::Error> {
        // A pooler would hand the session, with its settings, to another client.
        if !self.pooler {
            client.batch_execute(SETTINGS)?;
        }
        let misfit = self.target.misfit(&mut client)?;
        Ok(Session {
            client,
            misfit,
            native: None,
        })
    }
}
