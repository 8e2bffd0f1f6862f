//! The host's values as MessagePack, for snapshots and tapes.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

/// Far beyond any real event, and well within a thread's stack.
const MAX_NESTING: usize = 128;

/// Appends `value`. It checks the nesting too, so that nothing is written that could not be read.
pub fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) -> Result<(), String> {
    let start = bytes.len();
    // With names, so that events can gain fields and variants between a save and its restore.
    // In readable forms, since serde reads tagged enums as if they were.
    let mut serializer = rmp_serde::Serializer::new(&mut *bytes)
        .with_struct_map()
        .with_human_readable();
    (value.serialize(&mut serializer)).map_err(|error| error.to_string())?;
    check_nesting(&bytes[start..])
}

/// A pass of its own, since the decoder does not count the variants of a recursive enum.
pub fn check_nesting(bytes: &[u8]) -> Result<(), String> {
    // Each level takes a byte.
    if bytes.len() < MAX_NESTING {
        return Ok(());
    }
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    deserializer.set_max_depth(MAX_NESTING);
    IgnoredAny::deserialize(&mut deserializer)
        .map(drop)
        .map_err(|error| error.to_string())
}

/// For bytes whose nesting has been checked.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    T::deserialize(&mut rmp_serde::Deserializer::from_read_ref(bytes).with_human_readable())
        .map_err(|error| error.to_string())
}
