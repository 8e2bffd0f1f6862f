//! Arranging owners in trees.

use super::barrier::{ask, enter};
use crate::abi::pw_status::{self, PW_NOT_FOUND};
use crate::abi::{pw_bool, pw_owner, pw_scheduler};
use crate::engine::State;

/// A live owner.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_owner_info {
    /// Zeroed if it has none.
    pub parent: pw_owner,
    /// As `pw_owner_key`.
    pub key: u64,
    /// Its name, if it is `named`.
    pub name: u64,
    /// Its own scale in thousandths, without those above it.
    pub time_scale: u32,
    /// Whether it is from `pw_add_child`.
    pub named: pw_bool,
    /// Whether its time stands still, from whatever cause. Ask it before letting a player act.
    pub paused: pw_bool,
    /// Whether it is held, from whatever cause.
    pub held: pw_bool,
    /// For later releases.
    pub reserved: [u64; 4],
}

/// Gives the child of `parent` that has this name, and makes it if there is none. It is a part of an
/// entity, such as its actions or a boss's phase. What is done to an owner is done to all below it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_add_child(
    scheduler: *mut pw_scheduler,
    parent: pw_owner,
    name: u64,
    child: *mut pw_owner,
) -> pw_status {
    let add = |scheduler: &State| {
        scheduler.on_owner(parent, |timers, parent| {
            Ok(timers.add_child(parent, name)?.into())
        })
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, child, add) }
}

/// Finds the live child of `parent` that has this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_find_child(
    scheduler: *mut pw_scheduler,
    parent: pw_owner,
    name: u64,
    child: *mut pw_owner,
) -> pw_status {
    let find = |scheduler: &State| {
        let parent = parent.get()?;
        let child = scheduler.timers(|timers| timers.find_child(parent, name));
        child.map(pw_owner::from).ok_or(PW_NOT_FOUND)
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, child, find) }
}

/// Puts an owner from `pw_add_owner` below another, or below none if `parent` is zeroed: a mob below
/// its zone. A tree is at most 16 owners deep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_set_parent(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    parent: pw_owner,
) -> pw_status {
    let change = |scheduler: &State| {
        let parent = parent.optional()?;
        scheduler.on_owner(owner, |timers, owner| timers.set_parent(owner, parent))
    };
    // SAFETY: the crate's contract.
    unsafe { enter(scheduler, change) }
}

/// Where an owner is in its tree, and how its time runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_get_owner_info(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    info: *mut pw_owner_info,
) -> pw_status {
    let look = |scheduler: &State| {
        let owner = scheduler.live(owner)?;
        Ok(scheduler.timers(|timers| pw_owner_info {
            parent: timers.parent(owner).into(),
            key: timers.owner_key(owner).unwrap_or(0),
            name: timers.child_name(owner).unwrap_or(0),
            time_scale: timers
                .time_scale(owner)
                .unwrap_or_default()
                .to_thousandths(),
            named: timers.child_name(owner).is_some(),
            paused: timers.owner_is_paused(owner),
            held: timers.owner_is_held(owner),
            reserved: [0; 4],
        }))
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, info, look) }
}
