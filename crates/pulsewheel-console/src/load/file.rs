//! Writes a measured load as a workload file. `simulate` accepts it whatever the figures and names.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use super::measured::{Kind, Load, Measured, Role};

// The limits of a workload file.
pub(super) const MOST_LOADS: usize = 1_000;
const MOST_PULSES: u64 = 10_000_000;
const MOST_TIMERS: u64 = 10_000_000;
const MOST_EVENTS: u64 = 1_000_000_000;
const LONGEST_DELAY: u64 = 1_000_000_000;
const LONGEST_NAME: usize = 100;
const MOST_EVENT_BUDGET: u32 = 1_000_000;
const SECOND: u64 = 1_000_000_000;
const HIGHEST_COST: u64 = 10 * SECOND;

const MOST_IDLE_KINDS_NAMED: usize = 20;

impl Measured {
    /// The text of a workload file.
    pub(crate) fn workload(&self) -> String {
        File::of(self).to_string()
    }
}

/// A measurement that is within the limits.
struct File {
    measured: Measured,
    /// How many of the game's timers each timer stands for.
    scale: u64,
}

impl File {
    fn of(measured: &Measured) -> File {
        let mut measured = measured.clone();
        measured.rate = measured.rate.clamp(1, 1_000);
        let (mut room, mut names) = (MOST_LOADS, HashSet::new());
        measured.kinds.truncate(MOST_LOADS);
        for kind in &mut measured.kinds {
            kind.name = Some(usable_name(kind.name.as_deref(), &mut names));
            kind.loads.truncate(room);
            kind.loads.iter_mut().for_each(clamp);
            room -= kind.loads.len();
        }

        // Rounding up adds at most one timer to each load.
        let timers: u64 = loads(&measured).map(|load| load.count).sum();
        let scale = timers.div_ceil(MOST_TIMERS - MOST_LOADS as u64).max(1);
        for load in measured.kinds.iter_mut().flat_map(|kind| &mut kind.loads) {
            load.count = load.count.div_ceil(scale);
            load.cost_ns = (load.cost_ns).map(|cost| cost.saturating_mul(scale).min(HIGHEST_COST));
        }

        let mut pulses = measured.pulses.clamp(1, MOST_PULSES);
        let most_runs = |load: &Load, pulses: u64| load.every.map_or(1, |it| pulses.div_ceil(it));
        while (loads(&measured).map(|load| load.count * most_runs(load, pulses))).sum::<u64>()
            > MOST_EVENTS
        {
            pulses -= pulses.div_ceil(10);
        }
        measured.pulses = pulses;
        File { measured, scale }
    }

    fn write_head(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Measured {
            rate,
            first_tick,
            pulses,
            budget,
            ..
        } = self.measured;
        let seconds = three_digits(pulses as f64 / f64::from(rate));
        writeln!(
            f,
            "# The load of a running game, measured over {pulses} pulses ({seconds} s) from its tick {first_tick}.\n\
             # It holds the scheduler's events, and not a loop's tasks, sweeps or maintenance.\n\
             # Play it with `pulsewheel simulate FILE`, then change it and play it again."
        )?;
        if self.scale > 1 {
            let scale = self.scale;
            writeln!(f, "# To fit the limits, each timer stands for {scale}.")?;
        }
        writeln!(f, "\n[pulse]\nrate = {rate}\npulses = {pulses}\n\n[budget]")?;
        writeln!(f, "time = {}", Exact(budget.time_ns.min(SECOND)))?;
        writeln!(f, "events = {}", budget.events.min(MOST_EVENT_BUDGET))?;
        let time = Exact(budget.catch_up_time_ns.min(SECOND));
        let events = budget.catch_up_events.min(MOST_EVENT_BUDGET);
        writeln!(f, "catch_up_time = {time}\ncatch_up_events = {events}")?;
        writeln!(f, "urgent_share = {}", budget.urgent_share.min(90))
    }

    fn write_kind(&self, f: &mut Formatter<'_>, kind: &Kind) -> fmt::Result {
        let name = Quoted(kind.name.as_deref().unwrap_or_default());
        let (ran, time) = (kind.ran, three_digits(kind.time_ns as f64 / 1e6));
        let events = if ran == 1 { "event" } else { "events" };
        writeln!(
            f,
            "\n# In the game, this kind ran {ran} {events} in {time} ms."
        )?;
        for (index, load) in kind.loads.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            writeln!(f, "{gap}[[load]]{}\nkind = {name}", remark(load))?;
            self.write_load(f, load)?;
        }
        Ok(())
    }

    fn write_load(&self, f: &mut Formatter<'_>, load: &Load) -> fmt::Result {
        writeln!(f, "count = {}", load.count)?;
        if let Some(every) = load.every {
            writeln!(f, "every = {every}")?;
        }
        if load.delay {
            writeln!(f, "repeat = \"delay\"")?;
        }
        if load.jitter > 0 {
            writeln!(f, "jitter = {}", load.jitter)?;
        }
        match (load.first, load.width) {
            _ if self.is_spread(load) => writeln!(f, "first = \"spread\""),
            (first, 1) => writeln!(f, "first = {first}"),
            (first, width) => writeln!(f, "first = [{first}, {}]", first + width - 1),
        }?;
        match load.cost_ns {
            Some(cost) => writeln!(f, "cost = {}", Exact(rounded(cost))),
            None => writeln!(f, "cost = \"0ms\" # not known: none has run"),
        }?;
        if load.urgent {
            writeln!(f, "urgent = true")?;
        }
        Ok(())
    }

    /// `"spread"` gives the timers that do not divide evenly to neighbouring pulses, so it is used
    /// only if those are too few to matter.
    fn is_spread(&self, load: &Load) -> bool {
        let Some(every) = load.every.filter(|&it| (load.first, load.width) == (0, it)) else {
            return false;
        };
        let left_over = load.count % every;
        every > 1 && left_over * 50 <= load.due_before(self.measured.pulses)
    }
}

impl Display for File {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_head(f)?;
        let kinds = self.measured.kinds.iter();
        let (idle, busy): (Vec<_>, Vec<_>) = kinds.partition(|kind| kind.loads.is_empty());
        for kind in &busy {
            self.write_kind(f, kind)?;
        }
        if busy.is_empty() {
            f.write_str("\n# No event ran, and a workload needs a load. This one is never due.\n")?;
            writeln!(
                f,
                "[[load]]\nkind = \"(none)\"\ncount = 1\nfirst = {LONGEST_DELAY}"
            )?;
        }
        if !idle.is_empty() {
            f.write_str("\n# Left out, since they were pending but never ran:\n")?;
        }
        for kind in idle.iter().take(MOST_IDLE_KINDS_NAMED) {
            writeln!(
                f,
                "#   {}",
                Quoted(kind.name.as_deref().unwrap_or_default())
            )?;
        }
        match idle.len().saturating_sub(MOST_IDLE_KINDS_NAMED) {
            0 => Ok(()),
            more => writeln!(f, "#   and {more} more"),
        }
    }
}

fn loads(measured: &Measured) -> impl Iterator<Item = &Load> {
    measured.kinds.iter().flat_map(|kind| &kind.loads)
}

fn clamp(load: &mut Load) {
    load.count = load.count.clamp(1, u64::from(u32::MAX));
    load.every = load.every.map(|every| every.clamp(1, LONGEST_DELAY));
    load.delay &= load.every.is_some();
    load.jitter = load.jitter.min(load.every.map_or(0, |every| every - 1));
    load.first = load.first.min(LONGEST_DELAY);
    load.width = load.width.clamp(1, LONGEST_DELAY - load.first + 1);
}

/// One that is not blank, not too long, and not `taken`.
fn usable_name(name: Option<&str>, taken: &mut HashSet<String>) -> String {
    let name = match name {
        None => "(other)",
        Some(name) if name.trim().is_empty() => "(unnamed)",
        Some(name) => name,
    };
    let mut usable = name.to_owned();
    if name.chars().count() > LONGEST_NAME || taken.contains(name) {
        let start = String::from_iter(name.chars().take(LONGEST_NAME - 10));
        let mut numbered = (1..).map(|number| format!("{start}… ({number})"));
        usable = numbered.find(|it| !taken.contains(it)).unwrap_or(start);
    }
    taken.insert(usable.clone());
    usable
}

fn remark(load: &Load) -> String {
    let rate = |pulses: u64| three_digits(load.count as f64 / pulses as f64);
    let words = match (load.role, load.every) {
        (Role::Timers, _) => return String::new(),
        (Role::Flow, every) => &format!("a steady flow of {} a pulse", rate(every.unwrap_or(1))),
        (Role::Passing, _) if load.width == 1 => "a burst that came once",
        (Role::Passing, _) => &format!("{} a pulse, for a while", rate(load.width)),
        (Role::Periodic, _) => "a burst that keeps coming",
        (Role::Irregular, _) => "one of many bursts with no steady period",
        (Role::Slow, _) => "slower than usual",
        (Role::Carried, _) => "already waiting when the measuring began",
        (Role::Waiting, _) => "the backlog that was still waiting at the end",
        (Role::Later, _) => "not due until after the measured pulses",
    };
    format!(" # {words}")
}

fn three_digits(value: f64) -> f64 {
    let scale = 10_f64.powi((2 - value.max(1e-9).log10().floor() as i32).max(0));
    (value * scale).round() / scale
}

/// To three digits, since a measured cost is no better.
fn rounded(nanos: u64) -> u64 {
    let unit = 10_u64.pow(nanos.max(1).ilog10().saturating_sub(2));
    (nanos + unit / 2) / unit * unit
}

/// Nanoseconds as a quoted duration.
struct Exact(u64);

impl Display for Exact {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            nanos @ 1..1_000 => write!(f, "\"{nanos}ns\""),
            nanos @ 1_000..1_000_000 => write!(f, "\"{}us\"", nanos as f64 / 1e3),
            nanos => write!(f, "\"{}ms\"", nanos as f64 / 1e6),
        }
    }
}

/// A TOML string that is also safe in a comment and on a terminal. TOML writers leave characters
/// that reorder a line as they are, and may break a string over lines.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("\"")?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}"),
                '\0'..' '
                | '\u{7f}'..='\u{9f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2066}'..='\u{2069}' => {
                    write!(f, "\\u{:04X}", u32::from(c))
                }
                _ => write!(f, "{c}"),
            }?;
        }
        f.write_str("\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::measured::Budget;

    #[test]
    fn any_figures_are_brought_within_the_limits() {
        for figure in [0, 1, 40_000, u64::MAX] {
            let load = |every| Load {
                role: Role::Flow,
                count: figure,
                every,
                delay: true,
                jitter: figure,
                first: figure,
                width: figure,
                cost_ns: Some(figure),
                urgent: true,
            };
            let kind = |every| Kind {
                name: Some("\0".repeat(500)),
                ran: figure,
                time_ns: figure,
                loads: vec![load(every)],
            };
            let intervals = [None, Some(1), Some(figure)].into_iter().cycle();
            let file = File::of(&Measured {
                rate: figure as u32,
                first_tick: figure,
                pulses: figure,
                budget: Budget {
                    time_ns: figure,
                    events: figure as u32,
                    catch_up_time_ns: figure,
                    catch_up_events: figure as u32,
                    urgent_share: figure as u8,
                },
                kinds: intervals.take(1_200).map(kind).collect(),
            });

            let (loads, pulses) = (Vec::from_iter(loads(&file.measured)), file.measured.pulses);
            assert_eq!(loads.len(), MOST_LOADS);
            assert!(loads.iter().map(|it| it.count).sum::<u64>() <= MOST_TIMERS);
            assert!(loads.iter().map(|it| it.due_before(pulses)).sum::<u64>() <= MOST_EVENTS);
            assert!(loads.iter().all(|it| it.jitter < it.every.unwrap_or(1)));
            assert!(pulses > 0 && file.to_string().len() < 1 << 20);
        }
    }
}
