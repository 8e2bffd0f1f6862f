//! The lines of each description. Names are quoted and escaped, and in a table they come last, so
//! that a long one cannot upset the columns.

use std::iter;
use std::time::Duration;

use pulsewheel::diagnostics::{Calls, Lateness, PendingTimer, Query, Urgency};
use pulsewheel::pulse::profiler::{Category, Report, Summary};
use pulsewheel::{Clock, Tick, Ticks, TimeScale};

use super::slowest::{Cause, SlowPulse, in_c_terms};
use super::state::State;
use super::sweeps::SweepWork;
use super::text::{cost, cut, one_line, spaced, wait};
use crate::abi::Outcome;
use crate::abi::pw_status::PW_IN_CALLBACK;

/// The most of a timer's line that its kind may take.
const KIND_WIDTH: usize = 40;

impl State {
    /// Such as "in 3.5 s".
    fn until(&self, tick: Tick) -> String {
        let ticks = tick - self.timers(|timers| timers.now());
        format!("in {}", wait(self.settings.rate.duration(ticks)))
    }

    fn profile(&self) -> Report {
        self.pulses.borrow().profiler().report()
    }

    pub(crate) fn describe_health(&self) -> Vec<String> {
        let Report { totals, work, .. } = self.profile();
        let health = spaced(&self.health().to_string());
        let (overflows, dropped) = (totals.overflows, self.beats.borrow().dropped());
        let pulses = format!(
            "pulses     {}, {overflows} overflowed, {dropped} dropped",
            runs(&work)
        );
        health.lines().map(String::from).chain([pulses]).collect()
    }

    pub(crate) fn describe_jobs(&self) -> Outcome<Vec<String>> {
        let (jobs, profile) = (
            self.jobs.try_borrow().map_err(|_| PW_IN_CALLBACK)?,
            self.profile(),
        );
        let lines = jobs.list().flat_map(|job| {
            let next = job.health.next.filter(|_| job.health.enabled);
            [
                job.to_string(),
                self.next_and_past(next, &profile, &job.key, Category::Job),
            ]
        });
        Ok(lines.collect())
    }

    pub(crate) fn describe_sweeps(&self) -> Vec<String> {
        let profile = self.profile();
        let lines = self.sweeps.plan().into_iter().flat_map(|(added, offset)| {
            let (name, every) = (&added.sweep.name, added.sweep.every.0);
            let (heading, next) = match &added.sweep.work {
                SweepWork::Whole { .. } => {
                    let from = self.now().max(added.first);
                    let next = from + Ticks((offset + every - from.0 % every) % every);
                    (
                        format!("{name:?}: every {every}, offset {offset}"),
                        Some(next),
                    )
                }
                SweepWork::Sliced(roster) => {
                    let members = roster.members().into_iter().filter(|&it| self.is_live(it));
                    (
                        format!(
                            "{name:?}: every {}, a roster of {}",
                            roster.every,
                            members.count()
                        ),
                        None,
                    )
                }
            };
            [
                heading,
                self.next_and_past(next, &profile, name, Category::Sweep),
            ]
        });
        lines.collect()
    }

    fn next_and_past(
        &self,
        next: Option<Tick>,
        profile: &Report,
        name: &str,
        category: Category,
    ) -> String {
        let past = runs(
            &profile
                .label(name, category)
                .map(|it| it.time)
                .unwrap_or_default(),
        );
        match next {
            Some(next) => format!("  next {}; {past}", self.until(next)),
            None => format!("  {past}"),
        }
    }

    pub(crate) fn describe_kinds(&self) -> Vec<String> {
        let Some(analytics) = self.timers(|timers| timers.analytics()) else {
            return vec!["analytics are off".into()];
        };
        let mut lines = Vec::from_iter(
            spaced(&analytics.totals.to_string())
                .lines()
                .map(String::from),
        );
        lines.push(format!("pending    {} at the peak", analytics.pending_peak));
        lines.push(row(
            ["calls", "total", "mean", "worst"].map(String::from),
            "kind",
        ));
        let named = (analytics.kinds.iter()).map(|it| (format!("{:?}", it.kind), it.calls));
        let other = analytics.other.map(|calls| ("(other)".into(), calls));
        for (name, calls) in named.chain(other).chain([("(all)".into(), analytics.all)]) {
            let Calls {
                count,
                total,
                worst,
                lateness,
                ..
            } = calls;
            lines.push(row(
                [
                    count.to_string(),
                    cost(total),
                    cost(calls.mean()),
                    cost(worst),
                ],
                &name,
            ));
            lines.extend((lateness.on_time < count).then(|| late(&lateness)));
        }
        lines
    }

    pub(crate) fn describe_profile(&self) -> Vec<String> {
        let Report {
            totals,
            work,
            labels,
            ..
        } = self.profile();
        let of = |time: &Summary, name: &str| {
            let [total, p50, p99, worst] = [time.total, time.p50, time.p99, time.worst].map(cost);
            row([time.calls.to_string(), total, p50, p99, worst], name)
        };
        let mut lines = vec![
            format!(
                "{} pulses, of which {} overflowed",
                totals.pulses, totals.overflows
            ),
            row(
                ["calls", "total", "p50", "p99", "worst"].map(String::from),
                "what",
            ),
            of(&work, "whole pulses"),
        ];
        lines.extend(labels.iter().map(|label| {
            let (sort, name) = in_c_terms(label.category, &label.name);
            of(&label.time, &named(sort, name))
        }));
        lines
    }

    pub(crate) fn describe_slow_pulses(&self) -> Vec<String> {
        let (pulses, now) = (self.pulses.borrow(), self.clock.now());
        let mut lines = Vec::from_iter(
            pulses
                .slowest()
                .into_iter()
                .flat_map(|it| slow_pulse(it, now)),
        );
        if lines.is_empty() {
            lines.push("no pulse has ended yet".into());
        } else if !self.timers(|timers| timers.times_handlers()) {
            lines.push(
                "timers are told apart only with a time budget, analytics or the console".into(),
            );
        }
        lines
    }

    pub(crate) fn describe_timers(&self, query: Query, most: usize) -> Vec<String> {
        let mut next = Some(query);
        let pages = iter::from_fn(|| {
            let query = next.take()?;
            let page = self.timers(|timers| timers.inspect(&query));
            next = page.next;
            Some(page.timers)
        });
        pages
            .flatten()
            .take(most)
            .map(|timer| self.timer_line(&timer))
            .collect()
    }

    fn timer_line(&self, timer: &PendingTimer) -> String {
        let kind = cut(&format!("{:?}", timer.kind), KIND_WIDTH);
        let mut parts = vec![match timer.late {
            Ticks(0) => format!("{kind} {}", self.until(timer.deadline)),
            late => format!("{kind} {} late", wait(self.settings.rate.duration(late))),
        }];
        let flags = [
            (timer.priority != Urgency::Ordinary, "urgent"),
            (timer.paused, "paused"),
            (timer.held, "held"),
            (timer.repeats, "repeats"),
        ];
        parts.extend(flags.iter().filter(|it| it.0).map(|it| it.1.into()));
        parts.extend(
            (timer.effective_time_scale != TimeScale::NORMAL)
                .then(|| format!("at {}", timer.effective_time_scale)),
        );
        let path = String::from_iter(timer.owner_path.iter().map(|name| format!("/{name}")));
        parts.extend(timer.owner_key.map(|key| format!("owner {key}{path}")));
        let tie = match (timer.pauses_tie, timer.holds_tie) {
            (true, _) => "pausing",
            (_, true) => "holding",
            _ => "tie",
        };
        let keys = [
            ("target", timer.target_key),
            (tie, timer.tie_key),
            ("key", timer.key),
        ];
        parts.extend(
            keys.iter()
                .filter_map(|(role, key)| Some(format!("{role} {}", (*key)?))),
        );
        one_line(parts)
    }
}

fn runs(time: &Summary) -> String {
    match time.calls {
        0 => "none has run".into(),
        calls => {
            let mean = time.total.div_f64(calls as f64);
            format!(
                "{calls} ran, mean {}, worst {}",
                cost(mean),
                cost(time.worst)
            )
        }
    }
}

fn late(lateness: &Lateness) -> String {
    let buckets = lateness
        .buckets()
        .into_iter()
        .skip(1)
        .filter(|&(_, count)| count > 0);
    let counts = Vec::from_iter(buckets.map(|(ticks, count)| format!("{count} by {ticks}")));
    format!("{:11}late, in ticks: {}", "", counts.join(", "))
}

fn row<const N: usize>(cells: [String; N], name: &str) -> String {
    format!(
        "{} {name}",
        String::from_iter(cells.map(|cell| format!("{cell:>9} ")))
    )
}

fn named(sort: &str, name: &str) -> String {
    match name {
        "" => sort.into(),
        _ => format!("{sort} {name:?}"),
    }
}

fn slow_pulse(pulse: &SlowPulse, now: Duration) -> impl Iterator<Item = String> {
    let verdict = match pulse.work.checked_sub(pulse.period) {
        Some(excess) => format!(", an overflow of {}", cost(excess)),
        None => String::new(),
    };
    let (tick, ago, work) = (pulse.tick, wait(now - pulse.ended), cost(pulse.work));
    let causes = pulse.causes.iter().map(
        |Cause {
             sort,
             name,
             calls,
             time,
         }| {
            let line = row([cost(*time)], &named(sort, name));
            match calls {
                ..=1 => format!("  {line}"),
                _ => format!("  {line}, {calls} calls"),
            }
        },
    );
    iter::once(format!("tick {tick}, {ago} ago: {work}{verdict}")).chain(causes)
}
