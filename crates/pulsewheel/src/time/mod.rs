//! Game time in ticks, and the clocks that measure real time.

mod cadence;
mod clock;
mod rate;
pub(crate) mod text;
mod tick;

pub use cadence::{Cadence, CadenceError};
pub use clock::{Clock, ManualClock, SystemClock};
pub(crate) use clock::{Timebase, nanos};
pub use rate::{Rate, RateError};
pub use tick::{Tick, Ticks};
