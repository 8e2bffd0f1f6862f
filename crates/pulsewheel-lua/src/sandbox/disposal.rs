//! Frees a large state on another thread, since that can take longer than a tick.

use mlua::Lua;

const LARGE: usize = 4 << 20;

/// The last handle to a state, so it must be dropped after every other.
pub(super) struct Disposal(Option<Lua>);

impl Disposal {
    /// It takes the handle that was made first, whose drop is also a full collection.
    pub(super) fn of(lua: Lua) -> Disposal {
        Disposal(Some(lua))
    }
}

impl Drop for Disposal {
    fn drop(&mut self) {
        if let Some(lua) = self.0.take().filter(|lua| lua.used_memory() > LARGE) {
            // With no thread to be had, the state is freed here.
            _ = std::thread::Builder::new()
                .name("lua-disposal".into())
                .spawn(|| drop(lua));
        }
    }
}
