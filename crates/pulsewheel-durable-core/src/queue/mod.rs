//! A named set of deadlines, and its settings. Its methods are in the modules below.

mod claiming;
mod listing;
mod operating;
mod runs;
mod searching;
mod settling;
mod writing;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

pub(crate) use claiming::{Claimed, Suspects};
pub(crate) use runs::keys_apart;
pub use settling::{acknowledge, acknowledge_all};
pub use writing::{cancel, put, put_all};

use crate::Error;
use crate::error::within;
use crate::join::{Driver, at_once};
use crate::store::{Action, Batch, Session, Value};
use crate::time::Micros;
use searching::Unreadable;

/// The `ready_at` of a deadline that was waiting when it was paused.
const NEVER: Micros = Micros::MAX;

/// Whether a row is still under the claim whose token is `$3`, or under none if that is 0. No
/// delivery's token is.
const IS_CURRENT: &str = "coalesce(token, 0) = $3";

/// The columns of a run that has yet to be claimed.
const FRESH_RUN: &str = "token = NULL, attempts = 0, runs = 0, last_error = NULL";

/// The most deadlines that one call claims or lists.
pub(crate) const MOST_AT_ONCE: usize = 10_000;

const LONGEST_WAIT: Duration = Duration::from_hours(24 * 30);

/// A named set of deadlines: one for each shard, or one that all of them compete on. It is only a name
/// and settings, so each call is told which [`Connection`](crate::Connection) to use.
///
/// | To | Call |
/// |---|---|
/// | write | [`put`](Self::put), [`put_all`](Self::put_all), [`cancel`](Self::cancel) |
/// | operate | [`pause`](Self::pause), [`resume`](Self::resume), [`trigger`](Self::trigger), [`retry`](Self::retry), [`retry_all`](Self::retry_all) |
/// | read | [`get`](Self::get), [`list`](Self::list), [`list_dead`](Self::list_dead) |
/// | deliver | [`claim`](Self::claim), then [`acknowledge`](Self::acknowledge), [`fail`](Self::fail) or [`release`](Self::release) |
#[derive(Clone)]
#[must_use]
pub struct Queue {
    pub(crate) name: Arc<str>,
    pub(crate) lease: Duration,
    max_attempts: u32,
    first_back_off: Duration,
    longest_back_off: Duration,
    clock: Option<Arc<dyn Fn() -> Timestamp + Send + Sync>>,
    unreadable: Unreadable,
}

/// The queue named `default`.
impl Default for Queue {
    fn default() -> Queue {
        Queue {
            name: "default".into(),
            lease: Duration::from_secs(30),
            max_attempts: 10,
            first_back_off: Duration::from_secs(1),
            longest_back_off: Duration::from_hours(1),
            clock: None,
            unreadable: Unreadable::default(),
        }
    }
}

impl Queue {
    /// The name is 1 to 128 bytes, with no control characters. A queue need not be made first.
    pub fn named(name: &str) -> Result<Queue, Error> {
        within("a queue name's length in bytes", name.len(), 1..=128)?;
        if name.contains(char::is_control) {
            return Err(Error::Invalid(format!(
                "the queue name {name:?} has a control character"
            )));
        }
        Ok(Queue {
            name: name.into(),
            ..Queue::default()
        })
    }

    /// How long a claim keeps others away, and so how long a dead worker's deadlines wait. From
    /// 100 ms to 30 days; 30 s by default.
    pub fn lease(self, lease: Duration) -> Result<Queue, Error> {
        within("a lease", lease, Duration::from_millis(100)..=LONGEST_WAIT)?;
        Ok(Queue { lease, ..self })
    }

    /// How often one run is delivered before it is [dead](crate::State::Dead); 10 by default. A lease
    /// that runs out counts, so a deadline that crashes its server cannot do so for ever. With
    /// only 1, there is no attempt left on which to tell it from those [claimed](Self::claim) beside it.
    pub fn max_attempts(self, max_attempts: u32) -> Result<Queue, Error> {
        within("max_attempts", max_attempts, 1..=u32::MAX)?;
        Ok(Queue {
            max_attempts,
            ..self
        })
    }

    /// The wait after a first failure, which doubles with each until it is `longest`. 1 s and 1 h by
    /// default; at most 30 days.
    pub fn back_off(self, first: Duration, longest: Duration) -> Result<Queue, Error> {
        within(
            "the longest back-off",
            longest,
            Duration::ZERO..=LONGEST_WAIT,
        )?;
        within("the first back-off", first, Duration::ZERO..=longest)?;
        Ok(Queue {
            first_back_off: first,
            longest_back_off: longest,
            ..self
        })
    }

    /// Takes the time from `clock` and not from the database. It is for tests: machines that disagree
    /// about the time take each other's claims.
    pub fn clock(self, clock: impl Fn() -> Timestamp + Send + Sync + 'static) -> Queue {
        Queue {
            clock: Some(Arc::new(clock)),
            ..self
        }
    }

    async fn now_by(&self, sql: &mut impl Driver) -> Result<Micros, Error> {
        match &self.clock {
            Some(clock) => Ok(clock().as_microsecond()),
            None => sql.now().await,
        }
    }

    fn now(&self, sql: &mut Session<'_>) -> Result<Micros, Error> {
        at_once(self.now_by(sql))
    }

    fn name(&self) -> Value<'_> {
        Value::from(&*self.name)
    }

    fn batch<'a, const VALUES: usize>(
        &'a self,
        sql: &impl Driver,
        action: Action<'_>,
        rows: impl IntoIterator<Item = (&'a str, [Value<'a>; VALUES])>,
    ) -> Batch<'a> {
        Batch::new(sql.dialect(), &self.name, action, rows)
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("name", &self.name)
            .field("lease", &self.lease)
            .field("max_attempts", &self.max_attempts)
            .finish_non_exhaustive()
    }
}
