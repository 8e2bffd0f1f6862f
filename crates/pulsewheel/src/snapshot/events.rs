//! Reading saved events: strictly, or so that one which no longer decodes does not fail the rest.

use std::fmt;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};

use crate::Ticks;
use crate::packing::decode;

/// A saved timer whose event no longer decodes. See
/// [`Loader::skip_undecodable`](super::Loader::skip_undecodable).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// The event as it was saved, written like JSON: `{"Meteor": {"damage": 40}}`.
    pub event: String,
    /// Why it did not decode.
    pub reason: String,
    /// The time that it had left.
    pub remaining: Ticks,
    /// The key of its owner.
    pub owner_key: Option<u64>,
    /// Its own [key](crate::Timer::key).
    pub key: Option<u64>,
}

/// Control characters are escaped, so that it is one line of a log.
impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} with {} ticks left", self.event, self.remaining)?;
        if let Some(owner) = self.owner_key {
            write!(f, ", of owner {owner}")?;
        }
        write!(f, ": {}", self.reason.escape_debug())
    }
}

/// An event as it was saved, and why it did not decode.
pub(super) struct Undecodable {
    event: String,
    reason: String,
}

impl Undecodable {
    pub(super) fn left_out(
        self,
        remaining: Ticks,
        owner_key: Option<u64>,
        key: Option<u64>,
    ) -> LeftOut {
        LeftOut {
            event: self.event,
            reason: self.reason,
            remaining,
            owner_key,
            key,
        }
    }
}

/// One way to read an event.
pub(super) trait Reading {
    type Event;

    fn event(self) -> Result<Self::Event, Box<Undecodable>>;
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Strict<E>(pub(super) E);

impl<E> Reading for Strict<E> {
    type Event = E;

    fn event(self) -> Result<E, Box<Undecodable>> {
        Ok(self.0)
    }
}

pub(super) struct Lenient<E>(Result<E, Box<Undecodable>>);

/// A failed decode leaves its reader anywhere, so each event is read whole before it is tried.
impl<'de, E: DeserializeOwned> Deserialize<'de> for Lenient<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (value, mut bytes) = (rmpv::Value::deserialize(deserializer)?, Vec::new());
        rmpv::encode::write_value(&mut bytes, &value).map_err(D::Error::custom)?;
        Ok(Lenient(decode(&bytes).map_err(|reason| {
            let event = value.to_string();
            Box::new(Undecodable { event, reason })
        })))
    }
}

impl<E> Reading for Lenient<E> {
    type Event = E;

    fn event(self) -> Result<E, Box<Undecodable>> {
        self.0
    }
}
