//! Why a tick was slow, and what is waiting.
//!
//! | Question | Call | Answer |
//! |---|---|---|
//! | Is it keeping up? | [`Scheduler::health`] | [`Health`] |
//! | What is pending? | [`Scheduler::inspect`] | a [`Page`] of [`PendingTimer`]s |
//! | Where does the time go? | [`Scheduler::start_analytics`], then [`Scheduler::analytics`] | [`Analytics`] |
//!
//! Each answer is plain data that prints as text and, with the `serde` feature, serializes. Asking
//! changes nothing. Trouble is also logged through `tracing`, at a limited rate, under the targets
//! `pulsewheel::budget`, `pulsewheel::debt` and `pulsewheel::slow_handler`.
//!
//! ```
//! use pulsewheel::diagnostics::AnalyticsConfig;
//! use pulsewheel::{Scheduler, Ticks};
//!
//! let mut scheduler = Scheduler::new();
//! scheduler.start_analytics(AnalyticsConfig::default())?;
//! scheduler.schedule(Ticks(0), "think")?;
//! scheduler.run_tick(|_, _| {});
//!
//! assert_eq!(scheduler.health().totals.ran, 1);
//! assert_eq!(scheduler.analytics().unwrap().kinds[0].kind, "think");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analytics;
mod health;
mod listing;
mod settings;
#[doc(hidden)]
pub mod survey;
mod text;
mod totals;

pub use analytics::{Analytics, Calls, KindCalls, Lateness};
pub use health::{Capacity, Check, Debt, Health, Occupancy};
pub use listing::{Page, PendingTimer, Query, Urgency};
pub use settings::AnalyticsConfig;
pub use totals::Totals;

#[cfg(doc)]
use crate::Scheduler;
