//! Starting a session at one IP address, with TLS or without.

use std::error::Error as _;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use postgres::Config;
use postgres::config::{SslMode, SslNegotiation};
use postgres::error::SqlState;
use rustls::AlertDescription;

use super::failure::{Failures, silence};
use super::native::Native;
use super::session::{Preparation, Session};
use super::stream::{Connector, Startup};
use super::tls::{Handshake, Mode};
use crate::Error;

/// There is no `handshake` if TLS is disabled.
pub(super) fn start(
    mut config: Config,
    handshake: Option<Handshake>,
    preparation: Preparation,
    patience: Duration,
) -> Result<Session, Error> {
    // So told, the driver hands its socket to our connector before it has sent or awaited a byte.
    // That is the only way to put a time limit on its start-up.
    config
        .ssl_mode(SslMode::Require)
        .ssl_negotiation(SslNegotiation::Direct);
    let deadline = Instant::now() + patience;
    let mut attempt = |handshake: Option<&Handshake>| {
        config.connect_timeout(deadline.saturating_duration_since(Instant::now()));
        let startup = Arc::new(Startup::until(deadline));
        let client = config.connect(Connector::new(handshake.cloned(), startup.clone()));
        let session = client.and_then(|client| preparation.run(client));
        startup.finish();
        let native = Native {
            config: config.clone(),
            handshake: handshake.filter(|_| startup.began_tls()).cloned(),
            preparation,
            patience,
        };
        // Direct TLS is the driver's own start-up already.
        let native = Some(native).filter(|_| !handshake.is_some_and(|it| it.is_direct));
        let session = session.map(|session| Session { native, ..session });
        (session, startup.began_tls())
    };
    let is_late = || Instant::now() >= deadline;
    let explain = |error: postgres::Error| match cause(&error) {
        Some(cause) if cause.kind() == io::ErrorKind::TimedOut && is_late() => silence(patience),
        _ => error.into(),
    };

    let Some(handshake) = handshake else {
        return attempt(None).0.map_err(explain);
    };
    let first = (handshake.mode != Mode::Allow).then_some(&handshake);
    let (error, began_tls) = match attempt(first) {
        (Ok(session), _) => return Ok(session),
        (Err(error), began_tls) => (error, began_tls),
    };
    let second = match handshake.mode {
        _ if is_late() => return Err(explain(error)),
        Mode::Allow if error.as_db_error().is_some() => Some(&handshake),
        Mode::Prefer if began_tls && may_go_without_tls(&handshake, &error) => None,
        _ => return Err(explain(error)),
    };

    let describe = |tls: Option<_>| {
        if tls.is_some() {
            "with TLS"
        } else {
            "without TLS"
        }
    };
    let (error, mut failures) = (explain(error), Failures::default());
    match attempt(second).0 {
        Ok(session) => {
            if second.is_none() {
                tracing::warn!(%error, "TLS failed, so the connection to PostgreSQL is not encrypted");
            }
            return Ok(session);
        }
        Err(second_error) => {
            failures.add(describe(first), error);
            failures.add(describe(second), explain(second_error));
        }
    }
    Err(failures.into_error())
}

/// A wrong password is not worth sending again in clear, and a root that was given is there to be
/// heeded.
fn may_go_without_tls(handshake: &Handshake, error: &postgres::Error) -> bool {
    match error.code() {
        Some(code) => *code == SqlState::INVALID_AUTHORIZATION_SPECIFICATION,
        None => !handshake.verifies && cause(error).is_some_and(is_refusal),
    }
}

/// Not a key or a cipher that only we lack: there `psql` would have encrypted.
fn is_refusal(error: &io::Error) -> bool {
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(rustls::Error::AlertReceived(alert)) => *alert != AlertDescription::HandshakeFailure,
        _ => error.kind() != io::ErrorKind::InvalidData,
    }
}

fn cause(error: &postgres::Error) -> Option<&io::Error> {
    error.source()?.downcast_ref()
}
