//! Going through pending timers and owners. A walk lists them first, so a visitor may change anything.

use std::ffi::{c_char, c_int, c_void};

use super::barrier::{ask, enter};
use crate::abi::pw_status::{self, *};
use crate::abi::{pw_id, pw_owner, pw_scheduler, pw_timer_info, text};

/// Looks at one timer. It returns 0 to go on, or anything else to end the walk.
pub type pw_timer_visitor = Option<
    unsafe extern "C" fn(
        scheduler: *mut pw_scheduler,
        timer: *const pw_timer_info,
        context: *mut c_void,
    ) -> c_int,
>;

/// Looks at one owner. It returns 0 to go on, or anything else to end the walk.
pub type pw_owner_visitor = Option<
    unsafe extern "C" fn(
        scheduler: *mut pw_scheduler,
        owner: pw_owner,
        context: *mut c_void,
    ) -> c_int,
>;

/// All about a pending timer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_get_timer_info(
    scheduler: *mut pw_scheduler,
    id: pw_id,
    info: *mut pw_timer_info,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, info, |scheduler| scheduler.info(id.get()?)) }
}

/// Finds the timer of this kind with the least time left, among those of an owner and its named
/// children. As in `pw_find`, a zeroed owner stands for the timers that have none; it then looks at
/// every timer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_find_kind(
    scheduler: *mut pw_scheduler,
    owner: pw_owner,
    kind: *const c_char,
    id: *mut pw_id,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, id, |scheduler| {
            let soonest = scheduler.soonest(&text(kind)?, owner)?;
            soonest.map(pw_id::from).ok_or(PW_NOT_FOUND)
        })
    }
}

/// Visits pending timers, but not jobs. A null `kind` is any kind, and a zeroed `owner` any owner or
/// none. Those of an owner and of all below it come in the order in which they were armed. `visit`
/// may schedule and cancel: new timers are not visited, and nor are cancelled ones. `context` is
/// optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_each_timer(
    scheduler: *mut pw_scheduler,
    kind: *const c_char,
    owner: pw_owner,
    visit: pw_timer_visitor,
    context: *mut c_void,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let visit = visit.ok_or(PW_NULL_ARGUMENT)?;
            let ids = scheduler.list(text(kind).ok().as_deref(), owner)?;
            for info in ids.into_iter().filter_map(|id| scheduler.info(id).ok()) {
                if scheduler.call_c(|handle| visit(handle, &info, context)) != 0 {
                    break;
                }
            }
            Ok(())
        })
    }
}

/// Visits the owners directly below `parent` or, if that is zeroed, every owner that is from
/// `pw_add_owner`. `visit` may add and remove them. `context` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_each_owner(
    scheduler: *mut pw_scheduler,
    parent: pw_owner,
    visit: pw_owner_visitor,
    context: *mut c_void,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            let (visit, parent) = (
                visit.ok_or(PW_NULL_ARGUMENT)?,
                scheduler.live_or_none(parent)?,
            );
            let owners = scheduler.timers(|timers| match parent {
                Some(parent) => Vec::from_iter(timers.children(parent)),
                None => Vec::from_iter(timers.owners().map(|(owner, _)| owner)),
            });
            for owner in owners.into_iter().filter(|&it| scheduler.is_live(it)) {
                if scheduler.call_c(|handle| visit(handle, owner.into(), context)) != 0 {
                    break;
                }
            }
            Ok(())
        })
    }
}
