//! The entry points. Each reads its arguments, goes through the barrier, and leaves the work to the
//! engine. The header has them in this order.

mod barrier;

mod lifecycle;

mod timers;

mod moving;

mod walking;

mod ticking;

mod pacing;

mod owners;

mod trees;

mod own_time;

mod sweeps;

mod rosters;

mod jobs;

mod mailbox;

mod saving;

mod profiling;

mod describing;

mod console;

pub use console::*;
pub use describing::*;
pub use jobs::*;
pub use lifecycle::*;
pub use mailbox::*;
pub use moving::*;
pub use own_time::*;
pub use owners::*;
pub use pacing::*;
pub use profiling::*;
pub use rosters::*;
pub use saving::*;
pub use sweeps::*;
pub use ticking::*;
pub use timers::*;
pub use trees::*;
pub use walking::*;
