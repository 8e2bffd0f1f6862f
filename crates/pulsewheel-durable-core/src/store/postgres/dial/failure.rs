//! Why no connection came about.

use std::time::Duration;

use crate::Error;

/// What was tried, and what came of it.
#[derive(Default)]
pub(super) struct Failures(Vec<(String, Error)>);

impl Failures {
    pub(super) fn add(&mut self, attempt: impl Into<String>, error: Error) {
        self.0.push((attempt.into(), error));
    }

    /// A lone error stays as it is, for callers that look for the driver's type in it.
    pub(super) fn into_error(mut self) -> Error {
        if self.0.len() == 1 {
            return self.0.remove(0).1;
        }
        let reasons = self.0.iter().map(|(attempt, error)| {
            let why = error.to_string();
            format!(
                "{attempt}: {}",
                why.strip_prefix("database error: ").unwrap_or(&why)
            )
        });
        Error::database(reasons.collect::<Vec<_>>().join("; "))
    }
}

pub(super) fn silence(patience: Duration) -> Error {
    Error::database(format!("the server did not answer within {patience:?}"))
}
