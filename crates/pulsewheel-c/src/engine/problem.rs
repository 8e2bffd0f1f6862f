//! A failure that takes more than a status to explain.

use pulsewheel::SnapshotError;

use crate::abi::pw_status::{self, *};

pub(crate) struct Problem {
    pub(crate) status: pw_status,
    pub(crate) text: String,
}

impl From<pw_status> for Problem {
    fn from(status: pw_status) -> Problem {
        let text = status.message().to_string_lossy().into();
        Problem { status, text }
    }
}

impl From<SnapshotError> for Problem {
    fn from(error: SnapshotError) -> Problem {
        let status = match error {
            SnapshotError::Refused(reason) => return pw_status::from(reason).into(),
            SnapshotError::Encode(_) => PW_SAVE_FAILED,
            _ => PW_BAD_SAVE,
        };
        let text = error.to_string();
        Problem { status, text }
    }
}
