//! The slowest recent pulses, each with its causes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use pulsewheel::Tick;
use pulsewheel::pulse::profiler::{Category, PulseTrace};

use super::kinds::Share;

const MOST_PULSES: usize = 8;
const MOST_CAUSES: usize = 4;
/// The slowest of this stretch and of the one before are kept.
const STRETCH: Duration = Duration::from_secs(600);

pub(crate) struct SlowPulse {
    pub(crate) tick: Tick,
    pub(crate) ended: Duration,
    pub(crate) work: Duration,
    pub(crate) period: Duration,
    /// The costliest first. None is under a hundredth of the work.
    pub(crate) causes: Vec<Cause>,
}

pub(crate) struct Cause {
    /// Such as "sweep" or "timer".
    pub(crate) sort: &'static str,
    /// Empty for a part of the tick itself.
    pub(crate) name: String,
    pub(crate) calls: u64,
    /// Without that of the spans inside it.
    pub(crate) time: Duration,
}

/// What C calls a span's category, and its name if it is the host's.
pub(crate) fn in_c_terms(category: Category, name: &str) -> (&'static str, &str) {
    match category {
        Category::Block => ("span", name),
        Category::Sweep | Category::Job => (category.as_str(), name),
        Category::Events => ("timers", ""),
        Category::Idle => ("console", ""),
        _ => (category.as_str(), ""),
    }
}

impl SlowPulse {
    pub(crate) fn new(trace: &PulseTrace, shares: &[Share], ended: Duration) -> SlowPulse {
        let mut own = BTreeMap::<_, (u64, Duration)>::new();
        let mut around = Vec::new();
        for span in trace
            .spans
            .iter()
            .filter(|it| it.category != Category::Idle)
        {
            around.truncate(span.depth as usize);
            if let Some((_, time)) = around.last().and_then(|parent| own.get_mut(parent)) {
                *time = time.saturating_sub(span.length);
            }
            let key = in_c_terms(span.category, &span.name);
            let (calls, time) = own.entry(key).or_default();
            (*calls, *time) = (*calls + 1, *time + span.length);
            around.push(key);
        }
        for share in shares {
            let (calls, time) = own.entry(("timer", &share.kind)).or_default();
            (*calls, *time) = (*calls + share.calls, *time + share.time);
            let (_, unnamed) = own.entry(in_c_terms(Category::Events, "")).or_default();
            *unnamed = unnamed.saturating_sub(share.time);
        }
        let mut own = Vec::from_iter(own.into_iter().filter(|(_, it)| it.1 * 100 >= trace.work));
        own.sort_by_key(|&(_, (_, time))| Reverse(time));
        let causes = own.into_iter().take(MOST_CAUSES);
        let causes = causes.map(|((sort, name), (calls, time))| Cause {
            sort,
            name: name.into(),
            calls,
            time,
        });
        SlowPulse {
            tick: trace.tick,
            ended,
            work: trace.work,
            period: trace.period,
            causes: causes.collect(),
        }
    }
}

/// Each list has the slowest first.
#[derive(Default)]
pub(crate) struct Slowest {
    stretch: u64,
    current: Vec<SlowPulse>,
    previous: Vec<SlowPulse>,
}

impl Slowest {
    /// Calls `explain` only for a pulse that is kept.
    pub(crate) fn offer(
        &mut self,
        work: Duration,
        now: Duration,
        explain: impl FnOnce() -> SlowPulse,
    ) {
        let stretch = now.as_secs() / STRETCH.as_secs();
        if mem::replace(&mut self.stretch, stretch) != stretch {
            self.previous = mem::take(&mut self.current);
        }
        let place = self.current.partition_point(|kept| kept.work >= work);
        if place < MOST_PULSES {
            self.current.truncate(MOST_PULSES - 1);
            self.current.insert(place, explain());
        }
    }

    pub(crate) fn list(&self) -> Vec<&SlowPulse> {
        let mut all = Vec::from_iter(self.current.iter().chain(&self.previous));
        all.sort_by_key(|pulse| Reverse(pulse.work));
        all.truncate(MOST_PULSES);
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_pulse_is_listed_for_ten_to_twenty_minutes() {
        let (mut slowest, mut dice) = (Slowest::default(), fastrand::Rng::with_seed(1));
        let mut all = Vec::new();
        for second in 0..3_000 {
            let (work, ended) = (
                Duration::from_nanos(dice.u64(..)),
                Duration::from_secs(second),
            );
            let (tick, period, causes) = (Tick(second), Duration::ZERO, Vec::new());
            slowest.offer(work, ended, || SlowPulse {
                tick,
                ended,
                work,
                period,
                causes,
            });
            all.push((Reverse(work), second));
            all.retain(|&(_, at)| at / 600 + 1 >= second / 600);
            all.sort();
            let listed = Vec::from_iter(slowest.list().iter().map(|it| it.tick.0));
            assert_eq!(listed, Vec::from_iter(all.iter().take(8).map(|it| it.1)));
        }
    }
}
