//! Why a console did not start, or did not take a loop.

use std::io;
use std::net::SocketAddr;

use crate::loops::{LONGEST_NAME, MOST_LOOPS};

/// Why a [`Console`](crate::Console) did not start, or did not take a loop.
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
    /// A loop's name is empty, is over 128 bytes, or has a control character.
    #[error(
        "a loop's name is 1 to {LONGEST_NAME} bytes with no control character, which {0:?} is not"
    )]
    BadName(String),
    /// Another loop has this name, and has not left.
    #[error("the console already has a loop named {0:?}")]
    DuplicateName(String),
    /// The console has 4,096 named loops.
    #[error("the console already has {MOST_LOOPS} named loops, which is its limit")]
    TooManyLoops,
    /// The console [shows a capture](crate::Console::view), and so watches no loop.
    #[error("a console that shows a capture takes no loops")]
    ReadOnly,
}
