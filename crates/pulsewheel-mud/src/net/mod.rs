//! Connections, from their first byte until they are a `Link` for the game. None of this runs on
//! the game thread.

mod door;
mod login;
mod session;
mod telnet;
mod telnet_parser;
mod websocket;

pub(crate) use door::Door;
pub(crate) use telnet::listen;
pub(crate) use websocket::routes;

/// In bytes.
const LONGEST_LINE: usize = 1_024;

/// Why a connection ends, in words for the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Hangup {
    #[error("The connection is closed.")]
    Closed,
    #[error("There are too many connections. Try again later.")]
    Full,
    #[error("You are sending too fast.")]
    Flood,
    #[error("A line is at most {LONGEST_LINE} bytes.")]
    LongLine,
    #[error("There have been too many attempts. Try again later.")]
    Attempts,
    #[error("You took too long to log in.")]
    SlowLogin,
    #[error("Logging in is not possible just now.")]
    Unavailable,
}

/// A connection that carries lines one way and text the other.
trait Wire: Send {
    /// The next line, as it was typed. Dropping the future loses nothing.
    fn read_line(&mut self) -> impl Future<Output = Result<String, Hangup>> + Send;

    /// With `secret`, the client is asked to hide the answer.
    fn write(
        &mut self,
        text: &str,
        secret: bool,
    ) -> impl Future<Output = Result<(), Hangup>> + Send;

    /// Ends the connection so that the client gets all that was written. It may wait for ever.
    fn close(self) -> impl Future<Output = ()> + Send;
}
