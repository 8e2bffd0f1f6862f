//! Why a console did not start.

use std::io;
use std::net::SocketAddr;

/// Why a [`Console`](crate::Console) did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The address is taken, or is not one of this machine's.
    #[error("the console cannot listen on {address}")]
    #[non_exhaustive]
    Listen {
        /// Where it tried.
        address: SocketAddr,
        /// What the system said.
        source: io::Error,
    },
    /// The [token](crate::ConsoleConfig::token) is too easy to guess, or would not survive a URL.
    #[error("a console token is 16 to 256 letters, digits or any of `-_.~`")]
    BadToken,
    /// An [allowed host](crate::ConsoleConfig::allow_host) is more than a name.
    #[error("the allowed host {0:?} must be a name alone, such as \"game.example.com\"")]
    BadHost(String),
    /// The system refused a thread, or random numbers.
    #[error("the console cannot start")]
    System(#[source] io::Error),
}
