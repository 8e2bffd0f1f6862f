//! Game time in ticks, and the clocks that measure real time.

mod cadence;
mod clock;
mod rate;
mod scale;
mod tempo;
pub(crate) mod text;
mod tick;
mod timebase;

pub use cadence::{Cadence, CadenceError};
pub(crate) use clock::nanos;
pub use clock::{Clock, ManualClock, SystemClock};
pub use rate::{Rate, RateError};
pub use scale::TimeScale;
pub(crate) use tempo::Tempo;
pub use tick::{Tick, Ticks};
pub use timebase::Timebase;
