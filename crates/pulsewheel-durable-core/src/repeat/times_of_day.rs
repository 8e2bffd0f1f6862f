//! The times of day that a calendar names, numbered in order so that they can be counted without
//! being visited.

use jiff::civil::Time;

use super::zone::Seconds;

/// Every combination of some hours, some minutes and some seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TimesOfDay {
    pub(super) hours: Set,
    pub(super) minutes: Set,
    pub(super) seconds: Set,
}

impl TimesOfDay {
    /// Leaves out any fraction of a second.
    pub(super) fn only(time: Time) -> TimesOfDay {
        let only = |value: i8| Set(1 << value);
        TimesOfDay {
            hours: only(time.hour()),
            minutes: only(time.minute()),
            seconds: only(time.second()),
        }
    }

    /// How many come before `time`, which is from 0 to 24 hours after midnight.
    pub(super) fn count_before(self, time: Seconds) -> u32 {
        let (hour, minute, second) = (time / 3_600, time / 60 % 60, time % 60);
        let mut count = self.hours.count_below(hour) * self.minutes.len() * self.seconds.len();
        if self.hours.contains(hour) {
            count += self.minutes.count_below(minute) * self.seconds.len();
            if self.minutes.contains(minute) {
                count += self.seconds.count_below(second);
            }
        }
        count
    }

    /// The one that has `index` others before it.
    pub(super) fn nth(self, index: u32) -> Seconds {
        let (minutes, second) = (index / self.seconds.len(), index % self.seconds.len());
        let (hour, minute) = (minutes / self.minutes.len(), minutes % self.minutes.len());
        self.hours.nth(hour) * 3_600 + self.minutes.nth(minute) * 60 + self.seconds.nth(second)
    }
}

/// Some numbers below 60, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Set(u64);

impl Set {
    pub(super) fn matching(is_member: impl Fn(u32) -> bool) -> Set {
        Set((0..60)
            .map(|value| u64::from(is_member(value)) << value)
            .sum())
    }

    fn len(self) -> u32 {
        self.0.count_ones()
    }

    fn contains(self, value: i64) -> bool {
        self.0 & (1 << value) != 0
    }

    fn count_below(self, value: i64) -> u32 {
        (self.0 & ((1 << value) - 1)).count_ones()
    }

    fn nth(self, index: u32) -> i64 {
        let without_lowest = |bits: u64, _| bits & (bits - 1);
        (0..index)
            .fold(self.0, without_lowest)
            .trailing_zeros()
            .into()
    }
}
