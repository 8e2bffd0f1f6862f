//! A [`Config`] in which any setting may be left out, as it may be in a file.

use std::time::Duration;

use super::Config;
use crate::time::Tick;
#[cfg(feature = "serde")]
use crate::time::text::optional_duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub(crate) struct Overrides {
    /// What they apply to, if that was set in code.
    #[cfg_attr(feature = "serde", serde(skip))]
    base: Option<Config>,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "optional_duration"))]
    time_budget: Option<Duration>,
    event_budget: Option<u32>,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "optional_duration"))]
    catch_up_time: Option<Duration>,
    catch_up_events: Option<u32>,
    priorities: Option<bool>,
    urgent_share: Option<u8>,
    max_pending: Option<usize>,
    start_at: Option<Tick>,
    seed: Option<u64>,
    tag: Option<u32>,
}

impl Overrides {
    pub(crate) fn apply_to(self, base: Config) -> Config {
        let base = self.base.unwrap_or(base);
        Config {
            time_budget: self.time_budget.unwrap_or(base.time_budget),
            event_budget: self.event_budget.unwrap_or(base.event_budget),
            catch_up_time: self.catch_up_time.unwrap_or(base.catch_up_time),
            catch_up_events: self.catch_up_events.unwrap_or(base.catch_up_events),
            priorities: self.priorities.unwrap_or(base.priorities),
            urgent_share: self.urgent_share.unwrap_or(base.urgent_share),
            max_pending: self.max_pending.unwrap_or(base.max_pending),
            start_at: self.start_at.unwrap_or(base.start_at),
            seed: self.seed.unwrap_or(base.seed),
            tag: self.tag.or(base.tag),
            rate: base.rate,
        }
    }
}

impl From<Config> for Overrides {
    fn from(config: Config) -> Overrides {
        Overrides {
            base: Some(config),
            ..Overrides::default()
        }
    }
}

/// Keys are named like the methods, and those left out have their defaults. Times are text, such as
/// `"25ms"`. The [rate](Config::rate) has no key, since it must be that of whatever runs the ticks.
#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Config {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Config, D::Error> {
        Ok(Overrides::deserialize(deserializer)?.apply_to(Config::default()))
    }
}
