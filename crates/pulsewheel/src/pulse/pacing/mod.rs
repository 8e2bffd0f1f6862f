//! When each pulse starts. The [`Pacer`] is told the time and answers; it reads no clock.
//!
//! ```
//! use pulsewheel::Rate;
//! use pulsewheel::pulse::pacing::{Overrun, Pace, Pacer};
//! use std::time::Duration;
//!
//! let mut pacer = Pacer::new(Rate::default(), Overrun::default());
//! assert!(matches!(pacer.poll(Duration::ZERO), Pace::Run(_)));
//! let next = Duration::from_millis(250);
//! assert_eq!(pacer.poll(Duration::from_millis(10)), Pace::WaitUntil(next));
//! ```

mod control;
mod grid;
mod pacer;
mod report;
mod settings;

pub use control::Control;
pub use pacer::Pacer;
pub use report::{Beat, Pace, Totals};
pub use settings::{Overrun, Speed, SpeedError};
