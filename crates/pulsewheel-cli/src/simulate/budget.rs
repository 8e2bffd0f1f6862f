//! The limits on a pass: the defaults, then the file's `[budget]`, then flags.
//!
//! The library decides which values are in range.

use std::time::Duration;

use anyhow::{Result, anyhow};
use pulsewheel::{Config, ConfigError, ManualClock, Rate, Scheduler};

use crate::duration;
use crate::toml_table::Field;

/// The values that go into a [`Config`], which reports need to read back.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub(super) time: Duration,
    pub(super) events: u32,
    pub(super) catch_up_time: Duration,
    pub(super) catch_up_events: u32,
    pub(super) urgent_share: u8,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            time: Duration::from_millis(25),
            events: 4000,
            catch_up_time: Duration::from_millis(5),
            catch_up_events: 4000,
            urgent_share: 0,
        }
    }
}

impl Budget {
    pub(super) const MAX_EVENTS: u32 = 1_000_000;
    const MAX_URGENT_SHARE: u8 = 90;

    fn recommended(rate: Rate) -> Self {
        Self {
            time: rate.period() / 2,
            events: 0,
            catch_up_time: rate.period() / 10,
            urgent_share: 20,
            ..Self::default()
        }
    }

    pub(super) fn read(section: Field<'_>) -> Result<Self> {
        let table = section.table(&[
            "time",
            "events",
            "catch_up_time",
            "catch_up_events",
            "urgent_share",
        ])?;
        let mut budget = Self::default();
        if let Some(field) = table.get("time") {
            budget.time = field.duration()?;
        }
        if let Some(field) = table.get("events") {
            budget.events = field.whole(0..=Self::MAX_EVENTS)?;
        }
        if let Some(field) = table.get("catch_up_time") {
            budget.catch_up_time = field.duration()?;
        }
        if let Some(field) = table.get("catch_up_events") {
            budget.catch_up_events = field.whole(0..=Self::MAX_EVENTS)?;
        }
        if let Some(field) = table.get("urgent_share") {
            budget.urgent_share = field.whole(0..=Self::MAX_URGENT_SHARE)?;
        }
        budget.check().map_err(|error| {
            let key = error.setting().trim_end_matches("_budget");
            table.get(key).unwrap_or(section).error(&error.to_string())
        })?;
        Ok(budget)
    }

    pub(super) fn config(&self) -> Config {
        Config::default()
            .time_budget(self.time)
            .event_budget(self.events)
            .catch_up_time(self.catch_up_time)
            .catch_up_events(self.catch_up_events)
            .urgent_share(self.urgent_share)
    }

    /// The base limit on time, unless it is off.
    pub(super) fn time_limit(&self) -> Option<Duration> {
        Some(self.time).filter(|time| !time.is_zero())
    }

    /// The base limit on events, unless it is off.
    pub(super) fn event_limit(&self) -> Option<u64> {
        Some(u64::from(self.events)).filter(|&events| events > 0)
    }

    /// How long a pass may give to urgent events alone.
    pub(super) fn urgent_time(&self) -> Duration {
        self.time * u32::from(self.urgent_share) / 100
    }

    fn check(&self) -> Result<(), ConfigError> {
        Scheduler::<()>::with_clock(self.config(), ManualClock::new()).map(drop)
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Budgets (these override the file's)")]
pub(super) struct BudgetFlags {
    /// Start from the budget that we recommend for the file's rate
    #[arg(long)]
    recommended: bool,
    /// Time a pass may take, such as 25ms; 0 turns the limit off
    #[arg(long, visible_alias = "time", value_name = "TIME", value_parser = duration::parse)]
    time_budget: Option<Duration>,
    /// Events a pass may run; 0 turns the limit off
    #[arg(long, visible_alias = "events", value_name = "N")]
    event_budget: Option<u32>,
    /// Most extra time a pass may take when events are overdue
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    catch_up_time: Option<Duration>,
    /// Most extra events a pass may run when events are overdue
    #[arg(long, value_name = "N")]
    catch_up_events: Option<u32>,
    /// Percent of each pass that goes to urgent events first, 0 to 90
    #[arg(long, value_name = "PERCENT")]
    #[arg(value_parser = percent)]
    urgent_share: Option<u8>,
}

fn percent(typed: &str) -> Result<u8, String> {
    let most = Budget::MAX_URGENT_SHARE;
    let share = typed.trim_end_matches('%').trim().parse().ok();
    share
        .filter(|&share| share <= most)
        .ok_or_else(|| format!("expected a whole number in 0..={most}"))
}

impl BudgetFlags {
    pub(super) fn apply(&self, budget: &mut Budget, rate: Rate) -> Result<()> {
        if self.recommended {
            *budget = Budget::recommended(rate);
        }
        *budget = Budget {
            time: self.time_budget.unwrap_or(budget.time),
            events: self.event_budget.unwrap_or(budget.events),
            catch_up_time: self.catch_up_time.unwrap_or(budget.catch_up_time),
            catch_up_events: self.catch_up_events.unwrap_or(budget.catch_up_events),
            urgent_share: self.urgent_share.unwrap_or(budget.urgent_share),
        };
        budget
            .check()
            .map_err(|error| anyhow!("--{}: {error}", error.setting().replace('_', "-")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_are_the_librarys() {
        assert_eq!(Budget::default().config(), Config::default());
    }

    #[test]
    fn the_recommendation_is_the_librarys() {
        let rate = Rate::new(60).unwrap();
        assert_eq!(Budget::recommended(rate).config(), Config::for_rate(rate));
    }

    #[test]
    fn a_share_may_have_its_percent_sign() {
        assert_eq!([percent("20"), percent("20%")], [Ok(20), Ok(20)]);
        assert!(percent("91%").is_err());
    }
}
