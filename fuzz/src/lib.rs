//! What the fuzz targets share. The example server's modules are at the root, where they expect to be.

pub mod game;
pub mod saved;

#[path = "../../crates/pulsewheel-mud/src/args.rs"]
mod args;
#[path = "../../crates/pulsewheel-mud/src/commands/mod.rs"]
mod commands;
#[path = "../../crates/pulsewheel-mud/src/config.rs"]
mod config;
#[path = "../../crates/pulsewheel-mud/src/dispatch.rs"]
mod dispatch;
#[path = "../../crates/pulsewheel-mud/src/heartbeat.rs"]
mod heartbeat;
#[path = "../../crates/pulsewheel-mud/src/net/mod.rs"]
mod net;
#[path = "../../crates/pulsewheel-mud/src/presence.rs"]
mod presence;
#[path = "../../crates/pulsewheel-mud/src/rules/mod.rs"]
mod rules;
#[path = "../../crates/pulsewheel-mud/src/scripting/mod.rs"]
mod scripting;
#[path = "../../crates/pulsewheel-mud/src/server.rs"]
mod server;
#[path = "../../crates/pulsewheel-mud/src/signals.rs"]
mod signals;
#[path = "../../crates/pulsewheel-mud/src/store/mod.rs"]
mod store;
#[path = "../../crates/pulsewheel-mud/src/text.rs"]
mod text;
#[path = "../../crates/pulsewheel-mud/src/world/mod.rs"]
mod world;
