//! The game's one SQLite file. After start-up, the game thread never touches it.

mod accounts;
mod connection;
mod database;
mod folder;
mod keeper;
mod mirror;
mod reading;
mod saver;
pub(crate) mod saving;
mod watch;
mod writing;

pub(crate) use accounts::{Accounts, Standing};
pub(crate) use database::Database;
