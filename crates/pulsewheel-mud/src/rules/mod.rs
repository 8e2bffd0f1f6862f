//! What happens as time passes. `heartbeat` says when each rule runs.

pub(crate) mod actions;
pub(crate) mod affects;
pub(crate) mod areas;
pub(crate) mod auction;
pub(crate) mod combat;
pub(crate) mod daze;
pub(crate) mod hour;
pub(crate) mod mobs;
pub(crate) mod objects;
pub(crate) mod players;
pub(crate) mod regeneration;
pub(crate) mod rooms;
pub(crate) mod sight;
pub(crate) mod spells;
pub(crate) mod triggers;
pub(crate) mod wounds;
