//! What goes round every saved body: a magic number, a version, a length and a checksum.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::SnapshotError;
use crate::packing::{check_nesting, decode, encode};

const HEADER_BYTES: usize = 16;
const CHECKSUM_BYTES: usize = 4;

/// One of the things that can be saved.
#[derive(Debug)]
pub struct Envelope {
    /// Its first bytes.
    pub magic: [u8; 4],
    /// What errors call it.
    pub name: &'static str,
    /// The one that is written. All earlier ones are read.
    pub version: u32,
}

pub(super) const SNAPSHOT: Envelope = Envelope {
    magic: *b"PWSS",
    name: "snapshot",
    version: 3,
};
pub(super) const EXPORT: Envelope = Envelope {
    magic: *b"PWOE",
    name: "owner export",
    version: 2,
};

impl Envelope {
    /// The body, inside this envelope.
    pub fn seal(&self, body: &impl Serialize) -> Result<Vec<u8>, SnapshotError> {
        let mut bytes = [&self.magic[..], &self.version.to_le_bytes(), &[0; 8]].concat();
        encode(body, &mut bytes).map_err(SnapshotError::Encode)?;
        let length = (bytes.len() + CHECKSUM_BYTES) as u64;
        bytes[8..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Undoes [`seal`](Self::seal).
    pub fn open<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, SnapshotError> {
        let body = self.body(bytes)?;
        check_nesting(body).map_err(SnapshotError::Damaged)?;
        decode(body).map_err(SnapshotError::Decode)
    }

    fn body<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], SnapshotError> {
        let found = bytes.len() as u64;
        let damaged = |what: &str| Err(SnapshotError::Damaged(what.into()));
        if !self
            .magic
            .starts_with(&bytes[..bytes.len().min(self.magic.len())])
        {
            return Err(SnapshotError::WrongFormat {
                expected: self.name,
            });
        }
        let Some((header, (body, checksum))) = bytes
            .split_first_chunk::<HEADER_BYTES>()
            .and_then(|(header, rest)| Some((header, rest.split_last_chunk::<CHECKSUM_BYTES>()?)))
        else {
            let expected = (HEADER_BYTES + CHECKSUM_BYTES) as u64;
            return Err(SnapshotError::Truncated { found, expected });
        };
        let header = u128::from_le_bytes(*header);
        let (version, expected) = ((header >> 32) as u32, (header >> 64) as u64);
        if version > self.version {
            return Err(SnapshotError::Newer {
                found: version,
                supported: self.version,
            });
        }
        if found < expected {
            return Err(SnapshotError::Truncated { found, expected });
        }
        if found > expected {
            return damaged("there are more of them than were written");
        }
        if version == 0
            || crc32fast::hash(&bytes[..HEADER_BYTES + body.len()]) != u32::from_le_bytes(*checksum)
        {
            return damaged("the checksum does not match");
        }
        Ok(body)
    }
}
