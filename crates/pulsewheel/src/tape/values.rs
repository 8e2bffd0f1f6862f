//! The host's values as bytes: its inputs, its events and what a tape starts from.

use std::cell::Cell;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::deck;
use crate::packing::{check_nesting, decode, encode};
use crate::panics::catch;

const NIL: u8 = 0xc0;

thread_local!(static IS_PACKING: Cell<bool> = const { Cell::new(false) });

/// MessagePack writes `Some(())` as it does `None`, and `.ok()` makes that a common input. So the
/// options of a value that comes out as nil follow it, in a format that keeps them.
pub(super) fn pack(value: &impl Serialize, bytes: &mut Vec<u8>) -> Result<(), String> {
    packing(|| {
        let start = bytes.len();
        encode(value, bytes)?;
        if bytes[start..] == [NIL] {
            let options = postcard::to_allocvec(value).map_err(|it| it.to_string())?;
            bytes.extend(
                options
                    .first()
                    .filter(|&&it| it == 1)
                    .map_or(&[][..], |_| &options),
            );
        }
        Ok(())
    })
}

pub(super) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    check_nesting(bytes)?;
    packing(|| match bytes {
        [NIL, options @ ..] if !options.is_empty() => {
            postcard::from_bytes(options).map_err(|it| it.to_string())
        }
        _ => decode(bytes),
    })
}

/// The game must go on whatever the host's serde code does, since with no tape it would not run.
fn packing<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    let outer = IS_PACKING.replace(true);
    let result = catch(|| deck::off_tape(work));
    IS_PACKING.set(outer);
    result.map_err(|panic| panic.to_string())?
}

/// Whether a value is being turned into a tape's bytes, or back.
pub fn is_packing() -> bool {
    IS_PACKING.get()
}
