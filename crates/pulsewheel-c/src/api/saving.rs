//! Saving and restoring timers, all of them or one owner's.

use std::ffi::c_void;

use super::barrier::{ask, enter};
use crate::abi::pw_status::{self, *};
use crate::abi::{Out, Outcome, items, pw_codec, pw_owner, pw_scheduler, text};
use crate::engine::{Count, Problem, State};

/// A save.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_saved {
    /// They last until the next save, or `pw_free`.
    pub bytes: *const c_void,
    /// How many bytes there are.
    pub length: usize,
    /// The timers in them, without those of jobs.
    pub timers: usize,
    /// The timers that are not, as when they have no codec. `PW_LAST_PROBLEM` names their kinds.
    pub left_out: usize,
    /// For later releases.
    pub reserved: [u64; 4],
}

/// What a restore did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_restored {
    /// The timers that are pending again, without those of jobs.
    pub timers: usize,
    /// Those that have no codec now, that `load` turned down, or whose target or tie is not here.
    /// `PW_LAST_PROBLEM` names their kinds.
    pub left_out: usize,
    /// For later releases.
    pub reserved: [u64; 4],
}

fn finish_save(scheduler: &State, save: Result<(Vec<u8>, Count), Problem>) -> Outcome<pw_saved> {
    let (bytes, Count { timers, left_out }) = save.map_err(|it| scheduler.note(it))?;
    let mut kept = scheduler.saved.borrow_mut();
    *kept = bytes;
    Ok(pw_saved {
        bytes: kept.as_ptr().cast(),
        length: kept.len(),
        timers,
        left_out,
        reserved: [0; 4],
    })
}

fn finish_restore(
    scheduler: &State,
    restore: Result<Count, Problem>,
    out: Out<pw_restored>,
) -> Outcome {
    let Count { timers, left_out } = restore.map_err(|it| scheduler.note(it))?;
    out.set(pw_restored {
        timers,
        left_out,
        reserved: [0; 4],
    });
    Ok(())
}

/// Has saves keep the timers of one kind. Add it at boot, before any restore. A kind has one codec;
/// a second is `PW_DUPLICATE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_add_codec(
    scheduler: *mut pw_scheduler,
    codec: *const pw_codec,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let codec = codec.as_ref().ok_or(PW_NULL_ARGUMENT)?;
            if codec.callback.is_none() || (codec.save.is_some() && codec.load.is_none()) {
                return Err(PW_NULL_ARGUMENT);
            }
            if codec.reserved != [0; 4] {
                return Err(PW_OUT_OF_RANGE);
            }
            scheduler.kinds.add_codec(&text(codec.kind)?, *codec)
        })
    }
}

/// Saves the tick, the owners, the schedules of jobs and sweeps, and every timer that has a codec. It
/// changes nothing. Call it between ticks, and not from a callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_save(scheduler: *mut pw_scheduler, saved: *mut pw_saved) -> pw_status {
    let save = |scheduler: &State| finish_save(scheduler, scheduler.save());
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, saved, save) }
}

/// Goes on from `pw_save`, with the same ids. The scheduler must have no owners or timers, and keeps
/// its settings, sweeps, jobs and console. If the rate has changed, times keep their real length.
/// `restored` is optional. Call it between ticks, and not from a callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_restore(
    scheduler: *mut pw_scheduler,
    bytes: *const c_void,
    length: usize,
    restored: *mut pw_restored,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let count = scheduler.restore(items(bytes.cast(), length)?);
            finish_restore(scheduler, count, Out::new(restored))
        })
    }
}

/// Saves the timers of one owner and its named children, as when a player leaves. It changes nothing.
/// A callback may call it, but its own timer is left out, unless that is a repeat that goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_export_owner(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    saved: *mut pw_saved,
) -> pw_status {
    let save = |scheduler: &State| finish_save(scheduler, scheduler.save_owner(owner));
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, saved, save) }
}

/// Gives what `pw_export_owner` saved to an owner, which may have another number. The timers get new
/// ids, and have the time left that they had. Targets and ties are found by their numbers, so add
/// those first. `restored` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_import_owner(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    bytes: *const c_void,
    length: usize,
    restored: *mut pw_restored,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let count = scheduler.restore_owner(owner, items(bytes.cast(), length)?);
            finish_restore(scheduler, count, Out::new(restored))
        })
    }
}
