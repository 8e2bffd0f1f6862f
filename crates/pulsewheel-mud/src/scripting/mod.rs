//! What Lua can do, reloading it, and its errors. The rules fire its triggers through `rules::triggers`.

mod errors;
mod folder;
mod functions;

pub(crate) use errors::{announce_errors, list_suspended};
pub(crate) use folder::ScriptFolder;
pub(crate) use functions::offer_functions;
