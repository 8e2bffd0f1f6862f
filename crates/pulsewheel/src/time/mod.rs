//! Game time in ticks, and the clocks that measure real time.

mod clock;
mod rate;
mod tick;

pub use clock::{Clock, ManualClock};
pub(crate) use clock::{Timebase, nanos};
pub use rate::{Rate, RateError};
pub use tick::{Tick, Ticks};
