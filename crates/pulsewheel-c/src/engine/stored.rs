//! An event as it stands in a snapshot or an export. Hosts keep these: the names are fixed.

use std::ffi::c_void;

use pulsewheel::jobs::JobRun;
use serde::{Deserialize, Serialize};

use super::kinds::Record;

const LARGEST_PAYLOAD: usize = 16 << 20;
/// Enough for most payloads, so that `save` is called once.
const FIRST_ROOM: usize = 256;

/// A new version of either is a new variant, which an earlier release refuses by name.
#[derive(Serialize, Deserialize)]
pub(crate) enum Stored {
    #[serde(rename = "timer.v1")]
    Call(StoredCall),
    #[serde(rename = "job.v1")]
    Job(JobRun),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredCall {
    pub(crate) kind: String,
    pub(crate) repeats: bool,
    #[serde(with = "serde_bytes")]
    pub(crate) payload: Vec<u8>,
}

impl StoredCall {
    /// `payload` is that of a pending timer of this kind, which has a codec.
    pub(crate) fn of(record: &Record, payload: *mut c_void) -> Result<StoredCall, String> {
        let encoded = encode(record, payload);
        Ok(StoredCall {
            kind: record.name.to_string(),
            repeats: record.behaviour.repeats,
            payload: encoded.map_err(|cause| format!("the codec of {:?} {cause}", record.name))?,
        })
    }
}

fn encode(record: &Record, payload: *mut c_void) -> Result<Vec<u8>, &'static str> {
    let codec = record.codec.get().unwrap_or_default();
    let save = match codec.save {
        Some(save) => save,
        None if payload.is_null() => return Ok(Vec::new()),
        None => return Err("has no save, and a timer has a payload"),
    };
    let mut bytes = vec![0; FIRST_ROOM];
    for _ in 0..2 {
        let room = bytes.len();
        // SAFETY: the host gave it for this kind's payloads, and `bytes` has that much room.
        let length = unsafe { save(payload, bytes.as_mut_ptr().cast(), room, codec.context) };
        match usize::try_from(length) {
            Err(_) => return Err("gave up"),
            Ok(length) if length > LARGEST_PAYLOAD => {
                return Err("needs over 16 MiB for a payload");
            }
            Ok(length) => bytes.resize(length, 0),
        }
        if bytes.len() <= room {
            return Ok(bytes);
        }
    }
    Err("asked for more room twice for one payload")
}
