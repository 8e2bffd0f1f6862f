//! Starting a session on a Unix socket, where libpq never uses TLS either.
//!
//! The driver keeps such a socket to itself, so its start-up cannot be cut short. We knock first,
//! which finds a frozen server at no cost. Only a server that falls silent after that holds a
//! thread, until it answers or hangs up.

use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{io, thread};

use postgres::config::SslMode;
use postgres::{Config, NoTls};
use tokio::net::UnixStream;

use super::failure::silence;
use super::session::{Preparation, Session};
use super::stream::ask_for_tls;
use crate::Error;

pub(super) fn start(
    mut config: Config,
    socket: &Path,
    preparation: Preparation,
    patience: Duration,
) -> Result<Session, Error> {
    let deadline = Instant::now() + patience;
    knock(socket, patience).map_err(|error| match error.kind() {
        io::ErrorKind::TimedOut => silence(patience),
        _ => Error::database(format!("error connecting to {socket:?}: {error}")),
    })?;

    config.ssl_mode(SslMode::Disable);
    let (done, outcome) = mpsc::channel();
    thread::Builder::new()
        .name("pulsewheel-dial".into())
        .spawn(move || {
            _ = done.send(
                config
                    .connect(NoTls)
                    .and_then(|client| preparation.run(client)),
            )
        })
        .map_err(Error::database)?;
    let outcome = outcome.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    Ok(outcome.map_err(|_| silence(patience))??)
}

/// The server logs nothing about a client that leaves after this one question.
fn knock(socket: &Path, patience: Duration) -> io::Result<u8> {
    let ask = async { ask_for_tls(&mut UnixStream::connect(socket).await?).await };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async { tokio::time::timeout(patience, ask).await? })
}
