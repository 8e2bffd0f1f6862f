//! What telnet and WebSocket connections have in common.

/// In bytes.
pub(super) const LONGEST_LINE: usize = 1_024;

/// Why a connection ends, in words for the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Hangup {
    #[error("The connection is closed.")]
    Closed,
    #[error("There are too many connections. Try again later.")]
    Full,
    #[error("You are sending too fast.")]
    Flood,
    #[error("A line is at most {LONGEST_LINE} bytes.")]
    LongLine,
    #[error("A text message must be UTF-8.")]
    NotUtf8,
    #[error("Your client has broken the WebSocket protocol.")]
    BadFrame,
    #[error("Your client has stopped answering pings.")]
    Silent,
    #[error("There have been too many attempts. Try again later.")]
    Attempts,
    #[error("You took too long to log in.")]
    SlowLogin,
    #[error("Logging in is not possible just now.")]
    Unavailable,
    #[error("The world is closing.")]
    Stopping,
}

/// What the player is to type next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Answer {
    /// It is shown, but a password may follow before the client hears from us again.
    Name,
    Secret,
    #[default]
    Command,
}

pub(super) struct Line {
    pub(super) text: String,
    /// Whether bytes were lost on the way to UTF-8, so that other lines have the same text.
    pub(super) is_garbled: bool,
    /// Whether it was typed unseen, and so may be a password whatever the question.
    pub(super) was_hidden: bool,
}

impl From<String> for Line {
    /// A client or a proxy may have put U+FFFD in, so it counts whoever did.
    fn from(text: String) -> Line {
        let is_garbled = text.contains(char::REPLACEMENT_CHARACTER);
        Line {
            text,
            is_garbled,
            was_hidden: false,
        }
    }
}

/// A connection that carries lines one way and text the other.
pub(super) trait Wire: Send {
    /// The next line, as it was typed. Dropping the future loses nothing.
    fn read_line(&mut self) -> impl Future<Output = Result<Line, Hangup>> + Send;

    /// The client is told with the next write. It holds until the next call, so that no remark or
    /// farewell uncovers a password that is half typed.
    fn expect(&mut self, answer: Answer);

    fn write(&mut self, text: &str) -> impl Future<Output = Result<(), Hangup>> + Send;

    /// Tells the client that nothing more will come.
    fn close(&mut self, why: Option<Hangup>) -> impl Future<Output = ()> + Send;

    /// Hanging up with input unread would reset the connection, and could discard our last words.
    /// So this waits for the client to hang up first. It may wait for ever.
    fn linger(self) -> impl Future<Output = ()> + Send;
}
