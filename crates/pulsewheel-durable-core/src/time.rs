//! Times as the stores hold them: microseconds since the Unix epoch.

use std::time::Duration;

use jiff::Timestamp;

use crate::Error;

pub(crate) type Micros = i64;

/// Rounded up, so that nothing is due early.
pub(crate) fn from_timestamp(time: Timestamp) -> Micros {
    time.as_microsecond() + i64::from(time.subsec_nanosecond() % 1_000 > 0)
}

pub(crate) fn from_duration(duration: Duration) -> Micros {
    i64::try_from(duration.as_nanos().div_ceil(1_000)).unwrap_or(i64::MAX)
}

/// It is zero if `later` is not.
pub(crate) fn between(earlier: Micros, later: Micros) -> Duration {
    Duration::from_micros(later.saturating_sub(earlier).try_into().unwrap_or(0))
}

pub(crate) fn to_timestamp(time: Micros) -> Result<Timestamp, Error> {
    Timestamp::from_microsecond(time)
        .map_err(|_| Error::Invalid("a deadline must be within the years -9999 to 9999".into()))
}
