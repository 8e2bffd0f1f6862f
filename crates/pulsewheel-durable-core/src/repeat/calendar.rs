//! The moments at which a zone's clocks show a pattern's days and times.

use std::ops::Range;

use jiff::civil::{Date, Time, Weekday, date};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::cron::Cron;
use super::times_of_day::TimesOfDay;
use super::zone::{self, DAY, Seconds, Stretch};
use crate::time::Micros;

const SECOND: Micros = 1_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Calendar {
    pub(super) pattern: Pattern,
    pub(super) zone: TimeZone,
}

/// Local days and times, in no zone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Pattern {
    Daily(Time),
    Weekly(Weekday, Time),
    Monthly(i8, Time),
    Cron(Box<Cron>),
}

impl Calendar {
    pub(super) fn next_after(&self, after: Micros) -> Option<Micros> {
        let bounds = self.second_after(after)..Timestamp::MAX.as_second() + 1;
        let mut stretches = zone::stretches(&self.zone, bounds);
        let first = stretches.find_map(|stretch| self.pattern.moments(&stretch).next())?;
        // A skipped time runs late, so the next stretch may have an earlier one.
        let earlier = stretches.next().and_then(|next| {
            let overlap = next.within(&(Seconds::MIN..first));
            self.pattern.moments(&overlap).next()
        });
        Some(self.exact(earlier.unwrap_or(first)))
    }

    /// The last of its times that are after `after` and no later than `until`, and how many those are.
    pub(super) fn last_and_count(&self, after: Micros, until: Micros) -> Option<(Micros, u64)> {
        let bounds = self.second_after(after)..self.second_after(until);
        let (mut last, mut count, mut previous) = (None, 0, None);
        for stretch in zone::stretches(&self.zone, bounds) {
            last = last.max(self.pattern.moments(&stretch).next_back());
            count += self.pattern.count(&stretch);
            count -= previous.map_or(0, |previous| self.pattern.count_shared(&previous, &stretch));
            previous = Some(stretch);
        }
        Some((self.exact(last?), count))
    }

    /// The first whole second whose [`exact`](Self::exact) time is after `time`.
    fn second_after(&self, time: Micros) -> Seconds {
        time.saturating_sub(self.pattern.fraction())
            .div_euclid(SECOND)
            + 1
    }

    fn exact(&self, second: Seconds) -> Micros {
        second * SECOND + self.pattern.fraction()
    }
}

impl Pattern {
    fn has_day(&self, date: Date) -> bool {
        match self {
            Pattern::Daily(_) => true,
            Pattern::Weekly(weekday, _) => date.weekday() == *weekday,
            Pattern::Monthly(day, _) => date.day() == date.days_in_month().min(*day),
            Pattern::Cron(cron) => cron.has_day(date),
        }
    }

    fn times(&self) -> TimesOfDay {
        match self {
            Pattern::Daily(time) | Pattern::Weekly(_, time) | Pattern::Monthly(_, time) => {
                TimesOfDay::only(*time)
            }
            Pattern::Cron(cron) => cron.times,
        }
    }

    /// How far its times are past their whole seconds. Rounded up, so that nothing is due early.
    fn fraction(&self) -> Micros {
        match self {
            Pattern::Daily(time) | Pattern::Weekly(_, time) | Pattern::Monthly(_, time) => time
                .subsec_nanosecond()
                .unsigned_abs()
                .div_ceil(1_000)
                .into(),
            Pattern::Cron(_) => 0,
        }
    }

    /// For each of its days in a stretch, the moment of midnight and the indices of the times of day
    /// that are in the stretch too.
    fn days(
        &self,
        stretch: &Stretch,
    ) -> impl DoubleEndedIterator<Item = (Seconds, Range<u32>)> + use<'_> {
        let Stretch {
            moments: Range { start, end },
            offset,
        } = *stretch;
        let times = self.times();
        let day_of = |moment: Seconds| (moment + offset).div_euclid(DAY);
        (day_of(start)..=day_of(end))
            .filter(|day| {
                let since_epoch = SignedDuration::from_secs(day * DAY);
                date(1970, 1, 1)
                    .checked_add(since_epoch)
                    .is_ok_and(|date| self.has_day(date))
            })
            .map(move |day| {
                let midnight = day * DAY - offset;
                let index = |moment: Seconds| times.count_before((moment - midnight).clamp(0, DAY));
                (midnight, index(start)..index(end))
            })
    }

    fn moments(&self, stretch: &Stretch) -> impl DoubleEndedIterator<Item = Seconds> + use<'_> {
        let times = self.times();
        self.days(stretch).flat_map(move |(midnight, indices)| {
            indices.map(move |index| midnight + times.nth(index))
        })
    }

    fn count(&self, stretch: &Stretch) -> u64 {
        self.days(stretch)
            .map(|(_, indices)| indices.len() as u64)
            .sum()
    }

    /// How many moments it has in both stretches.
    fn count_shared(&self, one: &Stretch, other: &Stretch) -> u64 {
        let mut others = self.moments(&other.within(&one.moments)).peekable();
        let shared = self.moments(&one.within(&other.moments)).filter(|moment| {
            while others.next_if(|other| other < moment).is_some() {}
            others.peek() == Some(moment)
        });
        shared.count() as u64
    }
}
