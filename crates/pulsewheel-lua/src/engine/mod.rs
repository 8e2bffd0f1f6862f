//! What the clones of a `Scripts` share, and all that it does.
//!
//! `state` has the fields, and each file after it builds on those before: `discipline` keeps scripts
//! to their shares, `arguments` and `requests` answer a running script, `calling` runs their code,
//! `cleaning` and `backlog` run what had to wait, and `loading` swaps versions.

mod arguments;
mod backlog;
mod calling;
mod cleaning;
mod discipline;
mod loading;
mod requests;
mod state;

pub(crate) use state::{Engine, HostFunction};
