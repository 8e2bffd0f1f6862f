//! The policy for overload: how far a pass may go, given the debt that it opens with.

use super::Config;
use crate::storage::{Checked, ensure};
use crate::time::nanos;

/// Debt is planned to be repaid within this many passes.
const WINDOW: u8 = 4;

pub(crate) const NO_LIMIT: u64 = u64::MAX;

/// A count of events and a time in nanoseconds. Either may be [`NO_LIMIT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    pub(crate) events: u64,
    pub(crate) time: u64,
}

#[derive(Debug)]
pub(crate) struct Budget {
    base: Limits,
    catch_up: Limits,
    /// Where the urgent share ends.
    pub(crate) share: Limits,
    /// Passes left in which to repay the debt, while passes leave work undone.
    pub(crate) window: Option<u8>,
}

impl Budget {
    pub(crate) fn new(config: &Config) -> Budget {
        let (events, time) = (u64::from(config.event_budget), nanos(config.time_budget));
        let percent = u64::from(config.urgent_share);
        let share_of = |base: u64| match (percent, base) {
            (0, _) => 0,
            (_, 0) => NO_LIMIT,
            _ => (base * percent).div_ceil(100),
        };
        let zero_is_off = |base| if base == 0 { NO_LIMIT } else { base };
        Budget {
            base: Limits {
                events: zero_is_off(events),
                time: zero_is_off(time),
            },
            catch_up: Limits {
                events: config.catch_up_events.into(),
                time: nanos(config.catch_up_time),
            },
            share: Limits {
                events: share_of(events),
                time: share_of(time),
            },
            window: None,
        }
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.base.time != NO_LIMIT
    }

    /// The limits for a pass that opens with `debt` overdue events, which take `mean_cost` each.
    pub(crate) fn limits(&self, debt: u64, mean_cost: u64) -> Limits {
        let passes = self.window.unwrap_or(WINDOW).into();
        let cost = debt.saturating_mul(mean_cost);
        let events = debt.div_ceil(passes).min(self.catch_up.events);
        let time = cost.div_ceil(passes).min(self.catch_up.time);
        Limits {
            events: self.base.events.saturating_add(events),
            time: self.base.time.saturating_add(time),
        }
    }

    /// Moves the window on after a pass that left `deferred` events.
    pub(crate) fn end_pass(&mut self, deferred: u64) {
        self.window = (deferred > 0).then(|| match self.window.unwrap_or(WINDOW) {
            1 => WINDOW,
            passes => passes - 1,
        });
    }

    pub(crate) fn check(&self) -> Checked {
        ensure!(
            self.window
                .is_none_or(|passes| (1..=WINDOW).contains(&passes)),
            "the window for repaying debt is out of range"
        );
        Ok(())
    }
}
