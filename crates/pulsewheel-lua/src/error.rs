//! Why a call failed.

/// Why a call failed. Each message is one line, with control characters escaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A script did not compile, or raised an error: `guard.lua:12: ...`.
    #[error("{0}")]
    Script(String),
    /// A call ran out of instructions, time or memory, or calls were nested too deeply.
    #[error("{0}")]
    Limit(String),
    /// A name, a setting, a source or a saved table was refused. Nothing was changed.
    #[error("{0}")]
    Invalid(String),
    /// The script kept hitting [limits](crate::Limits::strikes). Its timers are gone, and it runs no
    /// more until it is loaded again. Its `saved` table is kept.
    #[error("{0}")]
    Suspended(String),
}
