//! The reports as text for an operator. Names are quoted and escaped, so none can break a line,
//! steer a terminal or pass for one of our own labels. No report ends in a line break.

use std::fmt::{self, Display, Formatter, Write};

use super::{
    Analytics, Calls, Capacity, Check, Debt, Health, KindCalls, Lateness, Occupancy, Page,
    PendingTimer, Totals, Urgency,
};
use crate::{Stop, Ticks, TimeScale};

/// Text that may be quoted already, with whatever does not print escaped.
struct Printable<T>(T);

impl<T: Display> Display for Printable<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|c| match c {
            '"' | '\'' | '\\' => f.write_char(c),
            _ => write!(f, "{}", c.escape_debug()),
        })
    }
}

impl Display for Health {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "tick       {}", self.now)?;
        write!(
            f,
            "timers     {} pending, {} paused",
            self.pending, self.paused
        )?;
        if self.held > 0 {
            write!(f, ", {} held", self.held)?;
        }
        if self.waiting > 0 {
            write!(f, ", {} waiting", self.waiting)?;
        }
        writeln!(f)?;
        writeln!(f, "owners     {}", self.owners)?;
        writeln!(f, "capacity   {}", self.capacity)?;
        writeln!(f, "debt       {}", self.debt)?;
        writeln!(f, "wheel      {}", self.wheel)?;
        match &self.last_pass {
            Some(pass) => writeln!(
                f,
                "last pass  tick {}: {} ran in {:.1?}, {} deferred, {}",
                pass.tick,
                pass.ran,
                pass.elapsed,
                pass.deferred,
                ending(pass.stopped_by)
            )?,
            None => writeln!(f, "last pass  none")?,
        }
        writeln!(f, "{}", self.totals)?;
        match &self.last_check {
            Some(check) => write!(f, "invariants {check}")?,
            None => write!(f, "invariants not checked")?,
        }
        for job in &self.jobs {
            write!(f, "\njob        {}", Printable(job))?;
        }
        Ok(())
    }
}

fn ending(stop: Stop) -> &'static str {
    match stop {
        Stop::Drained => "drained",
        Stop::Events => "stopped by the event budget",
        Stop::Time => "stopped by the time budget",
        Stop::Host => "stopped by the host",
    }
}

impl Display for Capacity {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} slots, limit {}", self.slots, self.max_pending)
    }
}

impl Display for Debt {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(oldest) = self.oldest_deadline else {
            return f.write_str("none");
        };
        write!(f, "{} overdue, the oldest from tick {oldest}", self.count)?;
        match self.estimated_cost {
            Some(cost) => write!(f, ", about {cost:.1?} of work"),
            None => Ok(()),
        }
    }
}

impl Display for Occupancy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Occupancy {
            ring_size,
            near_ticks,
            far_ticks,
        } = self;
        write!(
            f,
            "{near_ticks} of {ring_size} near ticks in use, {far_ticks} far"
        )
    }
}

impl Display for Check {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.problem {
            Some(problem) => write!(f, "BROKEN at tick {}: {}", self.tick, Printable(problem)),
            None => write!(f, "held at tick {}", self.tick),
        }
    }
}

impl Display for Totals {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (mean, worst) = (self.mean_pass(), self.worst_pass);
        writeln!(
            f,
            "passes     {} ({} skipped), mean {mean:.1?}, worst {worst:.1?}",
            self.passes, self.skipped
        )?;
        writeln!(
            f,
            "events     {} ran, {} deferrals",
            self.ran, self.deferrals
        )?;
        write!(
            f,
            "cut short  {} by the event budget, {} by the time budget, {} by the host",
            self.stopped_by_events, self.stopped_by_time, self.stopped_by_host
        )
    }
}

impl Display for Analytics {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.totals)?;
        writeln!(f, "pending    {} at the peak", self.pending_peak)?;
        write!(
            f,
            "{:>9} {:>8} {:>8} {:>8}",
            "calls", "total", "mean", "worst"
        )?;
        for (ticks, _) in self.all.lateness.buckets() {
            write!(f, " {:>9}", format!("late {ticks}"))?;
        }
        f.write_str("  kind")?;
        for row in &self.kinds {
            write_row(f, &row.calls, format_args!("{:?}", row.kind))?;
        }
        if let Some(other) = &self.other {
            write_row(f, other, "(other)")?;
        }
        write_row(f, &self.all, "(all)")
    }
}

/// The name comes last, so that its width cannot upset the columns.
fn write_row(f: &mut Formatter<'_>, calls: &Calls, name: impl Display) -> fmt::Result {
    write!(f, "\n{:>9}", calls.count)?;
    for cost in [calls.total, calls.mean(), calls.worst] {
        write!(f, " {cost:>8.1?}")?;
    }
    for (_, count) in calls.lateness.buckets() {
        write!(f, " {count:>9}")?;
    }
    write!(f, "  {name}")
}

impl Display for KindCalls {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.calls)
    }
}

impl Display for Calls {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Calls {
            count,
            total,
            worst,
            lateness,
        } = self;
        write!(
            f,
            "{count} calls in {total:.1?}, worst {worst:.1?}; {lateness}"
        )
    }
}

impl Display for Lateness {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let counts = self
            .buckets()
            .map(|(ticks, count)| format!("{ticks}: {count}"));
        write!(f, "ticks late {}", counts.join(", "))
    }
}

impl Display for Page {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for timer in &self.timers {
            writeln!(f, "{timer}")?;
        }
        f.write_str(match self.next {
            Some(_) => "(more may follow)",
            None => "(end of the list)",
        })
    }
}

impl Display for PendingTimer {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.waiting {
            true => write!(f, "{:?} waiting", self.kind)?,
            false => write!(f, "{:?} due at tick {}", self.kind, self.deadline)?,
        }
        if self.late > Ticks(0) {
            write!(f, ", {} late", self.late)?;
        }
        write!(f, ", {}, sequence {}", self.priority, self.sequence)?;
        let flags = [
            (self.paused, "paused"),
            (self.held, "held"),
            (self.repeats, "repeats"),
        ];
        for (_, flag) in flags.iter().filter(|(is_set, _)| *is_set) {
            write!(f, ", {flag}")?;
        }
        if self.effective_time_scale != TimeScale::NORMAL {
            write!(f, ", at {}", self.effective_time_scale)?;
        }
        if let Some(key) = self.owner_key {
            write!(f, ", owner {key}")?;
        }
        for name in &self.owner_path {
            write!(f, "/{name}")?;
        }
        let tie = match (self.pauses_tie, self.holds_tie) {
            (true, _) => "pausing",
            (_, true) => "holding",
            _ => "tie",
        };
        let keys = [
            ("target", self.target_key),
            (tie, self.tie_key),
            ("key", self.key),
        ];
        for (role, key) in keys {
            if let Some(key) = key {
                write!(f, ", {role} {key}")?;
            }
        }
        Ok(())
    }
}

impl Display for Urgency {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Urgency::Urgent => "urgent",
            Urgency::Ordinary => "ordinary",
            Urgency::Lapsed => "lapsed",
        })
    }
}
