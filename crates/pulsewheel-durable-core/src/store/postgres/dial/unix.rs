//! Starting a session on a Unix socket, where libpq never uses TLS either.
//!
//! The driver keeps such a socket to itself, so only its own start-up will do. We knock first, which
//! finds a frozen server at no cost.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use postgres::Config;
use tokio::net::UnixStream;

use super::failure::silence;
use super::native::Native;
use super::session::{Preparation, Session};
use super::stream::ask_for_tls;
use crate::Error;

pub(super) fn start(
    config: Config,
    socket: &Path,
    preparation: Preparation,
    patience: Duration,
) -> Result<Session, Error> {
    let deadline = Instant::now() + patience;
    knock(socket, patience).map_err(|error| match error.kind() {
        io::ErrorKind::TimedOut => silence(patience),
        _ => Error::database(format!("error connecting to {socket:?}: {error}")),
    })?;

    let native = Native {
        config,
        handshake: None,
        preparation,
        patience: deadline.saturating_duration_since(Instant::now()),
    };
    native.start()
}

/// The server logs nothing about a client that leaves after this one question.
fn knock(socket: &Path, patience: Duration) -> io::Result<u8> {
    let ask = async { ask_for_tls(&mut UnixStream::connect(socket).await?).await };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async { tokio::time::timeout(patience, ask).await? })
}
