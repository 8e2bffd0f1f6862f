//! How a script's functions reach the host, which only the running call has borrowed.

use mlua::{Lua, MultiValue, Value};
use scoped_tls_hkt::scoped_thread_local;

/// What a script asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Request {
    Wait,
    Received,
    Checkpoint,
    After,
    Every,
    Spawn,
    Cancel,
    Signal,
    /// One of the host's own functions.
    Registered(usize),
}

/// The running call.
pub(crate) trait Door {
    /// It is by far the most common request, so the call makes it as it yields.
    fn sleep(&mut self, pulses: &Value) -> mlua::Result<()>;

    fn answer(&mut self, lua: &Lua, request: Request, with: MultiValue)
    -> mlua::Result<MultiValue>;
}

scoped_thread_local!(static mut DOOR: for<'a> &'a mut dyn Door);

pub(crate) fn open<T>(door: &mut dyn Door, script: impl FnOnce() -> T) -> T {
    DOOR.set(door, script)
}

/// The door is shut while it is in use, so a function that the host has kept cannot get in.
pub(super) fn knock<T>(ask: impl FnOnce(&mut dyn Door) -> mlua::Result<T>) -> mlua::Result<T> {
    match DOOR.is_set() {
        true => DOOR.with(|door| ask(door)),
        false => Err(mlua::Error::runtime("no call is running")),
    }
}
