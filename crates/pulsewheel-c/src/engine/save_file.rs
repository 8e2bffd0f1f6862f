//! A whole save: the library's snapshot, and what of jobs and sweeps is not in that. Hosts keep these,
//! so the names are fixed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::problem::Problem;
use crate::abi::pw_status::PW_BAD_SAVE;

const MAGIC: &[u8; 4] = b"PWCS";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct SaveFile {
    #[serde(with = "serde_bytes")]
    pub(crate) snapshot: Vec<u8>,
    pub(crate) sweeps: BTreeMap<String, SavedBeat>,
    pub(crate) jobs_off: Vec<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct SavedBeat {
    pub(crate) every: u64,
    pub(crate) offset: u64,
    /// The sweep does not run before this tick.
    pub(crate) first: u64,
}

impl SaveFile {
    pub(crate) fn write(&self) -> Vec<u8> {
        let mut bytes = [*MAGIC, VERSION.to_le_bytes()].concat();
        rmp_serde::encode::write_named(&mut bytes, self).expect("it is plain data");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<SaveFile, Problem> {
        let refuse = |why: &str| Problem {
            status: PW_BAD_SAVE,
            text: format!("the bytes {why}"),
        };
        let rest = bytes
            .strip_prefix(MAGIC)
            .ok_or_else(|| refuse("are not from pw_save"))?;
        let parts = rest
            .split_first_chunk()
            .and_then(|(version, rest)| Some((version, rest.split_last_chunk()?)));
        let (&version, (body, &checksum)) = parts.ok_or_else(|| refuse("are cut short"))?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(checksum) {
            return Err(refuse("are damaged or cut short"));
        }
        match u32::from_le_bytes(version) {
            VERSION => rmp_serde::from_slice(body)
                .map_err(|error| refuse(&format!("are damaged: {error}"))),
            other => Err(refuse(&format!(
                "are in format version {other}, but this release reads up to {VERSION}"
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_version_is_refused_by_its_number() {
        let mut bytes = [*MAGIC, 2_u32.to_le_bytes()].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let refusal = SaveFile::read(&bytes).err().unwrap().text;
        assert!(refusal.contains("version 2"), "{refusal}");
    }
}
