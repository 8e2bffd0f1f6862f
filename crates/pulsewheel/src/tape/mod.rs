//! Records a [`PulseLoop`](crate::pulse::PulseLoop), and replays it in another process to the same
//! world. It needs the `serde` feature.
//!
//! A tape holds each decision that depended on a clock or on another thread. The game's own such
//! values, like a line from a socket or the time of day, go through [`input`].
//!
//! ```
//! use std::fs::File;
//! use std::time::SystemTime;
//! use pulsewheel::pulse::{PulseConfig, PulseLoop, Task};
//! use pulsewheel::tape::{self, Recorder, Replay};
//! use pulsewheel::{Host, Scheduler};
//!
//! struct World { scheduler: Scheduler<u32>, logins: Vec<SystemTime> }
//!
//! impl Host for World {
//!     type Event = u32;
//!     fn scheduler(&mut self) -> &mut Scheduler<u32> { &mut self.scheduler }
//! }
//!
//! fn set_up(config: PulseConfig) -> Result<PulseLoop<World>, Box<dyn std::error::Error>> {
//!     let world = |scheduler| World { scheduler, logins: Vec::new() };
//!     let mut server = PulseLoop::new(config, world, |_, _, _| {})?;
//!     server.parts().1.add_task(Task::each_pulse("logins"), |world, _| {
//!         world.logins.push(tape::input("time of day", SystemTime::now));
//!     })?;
//!     Ok(server)
//! }
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("night.tape");
//! let mut live = set_up(PulseConfig::default())?;
//! let file = File::create(&path)?;
//! live.parts().1.start_recording(|_, _| Ok(Recorder::new(file)));
//! (0..3).for_each(|_| live.pulse());
//! live.parts().1.stop_recording();
//!
//! let mut replay = Replay::new(File::open(&path)?)?;
//! let mut again = set_up(replay.configure(PulseConfig::default()))?;
//! replay.run(&mut again)?;
//! assert_eq!(again.world().logins, live.world().logins);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod format;
mod input;
mod recorder;
mod replay;
mod values;
mod writer;

pub use error::Error;
pub use input::{check, input, input_async};
pub use recorder::Recorder;
pub use replay::{Ending, Played, Replay};

/// For pulsewheel's other crates. It is no part of the API.
#[doc(hidden)]
pub use values::is_packing as __is_packing;
