//! Which kind of server will do.

use postgres::{Client, SimpleQueryMessage};

#[derive(Clone, Copy)]
pub(super) enum Target {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
    PreferStandby,
    /// Ours, for a URL that does not say: it finds a standby that was promoted.
    PreferReadWrite,
}

impl Target {
    /// The values of `target_session_attrs`.
    pub(super) const NAMES: [(&str, Target); 6] = [
        ("any", Target::Any),
        ("read-write", Target::ReadWrite),
        ("read-only", Target::ReadOnly),
        ("primary", Target::Primary),
        ("standby", Target::Standby),
        ("prefer-standby", Target::PreferStandby),
    ];

    /// Whether another kind will do when there is none of this.
    pub(super) fn is_preference(self) -> bool {
        matches!(self, Target::PreferStandby | Target::PreferReadWrite)
    }

    /// Why the server is not of this kind, if it is not.
    pub(super) fn misfit(
        self,
        client: &mut Client,
    ) -> Result<Option<&'static str>, postgres::Error> {
        const IS_READ_ONLY: &str = "SELECT current_setting('transaction_read_only')::boolean";
        const IS_STANDBY: &str = "SELECT pg_catalog.pg_is_in_recovery()";
        let (question, wanted, otherwise) = match self {
            Target::Any => return Ok(None),
            Target::ReadWrite | Target::PreferReadWrite => {
                (IS_READ_ONLY, "f", "the session is read-only")
            }
            Target::ReadOnly => (IS_READ_ONLY, "t", "the session is not read-only"),
            Target::Primary => (IS_STANDBY, "f", "the server is a standby"),
            Target::Standby | Target::PreferStandby => {
                (IS_STANDBY, "t", "the server is not a standby")
            }
        };
        let fits = client.simple_query(question)?.iter().any(|message| {
            matches!(message, SimpleQueryMessage::Row(row) if row.try_get(0).ok() == Some(Some(wanted)))
        });
        Ok((!fits).then_some(otherwise))
    }
}
