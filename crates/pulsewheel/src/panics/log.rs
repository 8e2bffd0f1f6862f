//! The one log line of a caught panic, and its limit where there is no profiler to keep one.

use std::time::Duration;

use foldhash::HashMap;

use super::Panic;
use crate::limiter::Limiter;
use crate::time::{Tick, nanos};

const LONGEST_TEXT: usize = 1_024;
/// Names that are limited apart. Each has a few lines to itself, so this also bounds a burst.
const MOST_NAMES: usize = 32;

/// What sort of work panicked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Source {
    /// A job's call.
    Job,
    /// A routine's turn.
    Routine,
    /// The host's code on the thread of a durable worker.
    Worker,
}

impl Source {
    fn category(self) -> &'static str {
        match self {
            Source::Job => "job",
            Source::Routine => "routine",
            Source::Worker => "worker",
        }
    }
}

/// Logs panics at the profiler's rate, for each name apart, in bounded room.
#[derive(Debug, Default)]
pub struct PanicLog {
    by_name: HashMap<(Source, Box<str>), Limiter>,
    /// For the names that find no room.
    shared: Limiter,
}

impl PanicLog {
    /// Logs `panic`, unless its name has had too many lines.
    #[cold]
    pub fn note(
        &mut self,
        source: Source,
        name: &str,
        panic: &Panic,
        tick: Option<Tick>,
        now: Duration,
    ) {
        let (name, now) = (cut(name), nanos(now));
        if let Some(suppressed) = self.limiter((source, name.into()), now).admit(now) {
            let (message, at) = (&panic.message, panic.at.as_deref());
            log_panic(tick, source.category(), name, message, at, suppressed);
        }
    }

    fn limiter(&mut self, key: (Source, Box<str>), now: u64) -> &mut Limiter {
        // While names are crowded out, new ones must not earn fresh lines as the old ones calm down.
        if self.by_name.len() == MOST_NAMES && !self.by_name.contains_key(&key) {
            if self.shared.is_calm(now) {
                self.by_name.retain(|_, limiter| !limiter.is_calm(now));
            }
            if self.by_name.len() == MOST_NAMES {
                return &mut self.shared;
            }
        }
        self.by_name.entry(key).or_default()
    }
}

/// Names and messages go through `Debug`, which quotes and escapes them.
pub(crate) fn log_panic(
    tick: Option<Tick>,
    category: &str,
    name: &str,
    message: &str,
    at: Option<&str>,
    suppressed: u64,
) {
    let (tick, cause) = (tick.map(|tick| tick.0), cut(message));
    tracing::error!(target: "pulsewheel::panic", tick, %category, ?name, ?cause, at, suppressed, "panicked");
}

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_TEXT)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_of_new_names_shares_one_limit_until_it_ends() {
        let mut log = PanicLog::default();
        let mut is_logged = |name: u64, now: u64| {
            let key = (Source::Routine, name.to_string().into());
            let is_logged = log.limiter(key, now).admit(now).is_some();
            assert!(log.by_name.len() <= MOST_NAMES);
            is_logged
        };
        let (step, hour) = (25_000_000, 144_000);
        let lines = (0..hour).filter(|&it| is_logged(it, it * step)).count();
        assert_eq!(lines, MOST_NAMES + 15);
        assert!((0..20).all(|name| is_logged(hour + name, 2 * hour * step)));
    }
}
