//! What Lua can do, and reloading it. The rules fire its triggers through `rules::triggers`.

mod folder;
mod functions;

pub(crate) use folder::ScriptFolder;
pub(crate) use functions::offer_functions;
