//! A delivery on a loop's tape. It goes nowhere else: one in a snapshot would be delivered twice.

use std::borrow::Cow;
use std::sync::Arc;

use pulsewheel::tape::__is_packing;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::delivery::Claim;
use crate::{Delivery, time};

const REASON: &str = "a delivery can be put on a tape, but not stored";

/// It is part of the tape's format, so it is only ever added to.
#[derive(Serialize, Deserialize)]
struct Taped<'a> {
    key: Cow<'a, str>,
    payload: serde_bytes::ByteBuf,
    due_micros: i64,
    runs: u64,
    attempt: u32,
    token: u64,
}

/// It fails anywhere but on a tape.
impl Serialize for Delivery {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !__is_packing() {
            return Err(ser::Error::custom(REASON));
        }
        let taped = Taped {
            key: self.key().into(),
            payload: self.payload().to_vec().into(),
            due_micros: self.due().as_microsecond(),
            runs: self.runs(),
            attempt: self.attempt(),
            token: self.token(),
        };
        taped.serialize(serializer)
    }
}

/// It fails anywhere but on a tape. What it gives is no claim: every store finds it stale.
impl<'de> Deserialize<'de> for Delivery {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !__is_packing() {
            return Err(de::Error::custom(REASON));
        }
        let taped = Taped::deserialize(deserializer)?;
        Ok(Delivery(Arc::new(Claim {
            key: taped.key.into(),
            payload: taped.payload.into_vec(),
            due: time::to_timestamp(taped.due_micros).map_err(de::Error::custom)?,
            runs: taped.runs,
            attempt: taped.attempt.max(1),
            // A store's tokens are positive, and 0 stands for a deadline that is not claimed.
            token: 0_i64.saturating_sub_unsigned(taped.token.max(1)),
            is_apart: false,
            is_outlived: false,
            next_due: None,
            caught_up_from: None,
            is_suspect: false,
            is_stale: false.into(),
            may_be_settled: false.into(),
        })))
    }
}
