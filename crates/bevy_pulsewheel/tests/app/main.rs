//! The plugin on a real `App`, whose frames each run a stated number of fixed steps.

#[cfg(feature = "console")]
mod console;
mod game;
mod ids;
mod own_time;
mod rates;
mod reports;
mod rollback;
mod routines;
#[cfg(feature = "serde")]
mod saving;
mod timers;
