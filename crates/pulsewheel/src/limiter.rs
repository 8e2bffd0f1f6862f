//! The rate limit of one sort of log line. Times are in nanoseconds, on the caller's clock.

use std::mem;

const SECOND: u64 = 1_000_000_000;
const SHORTEST_SILENCE: u64 = 10 * SECOND;
const LONGEST_SILENCE: u64 = 600 * SECOND;
/// Trouble that stays away for so long is over.
const CALM: u64 = 10 * SECOND;
/// The lines of a burst that no silence follows.
const BURST: u8 = 4;

/// Each line is followed by a silence, which doubles for as long as the trouble goes on. The line
/// tells of the worst occurrence since the last, so that a common offender cannot hide a rare one.
///
/// Trouble is either [admitted](Self::admit_worst) as it happens, or [noted](Self::note) and
/// [released](Self::release) later, which allows no burst.
#[derive(Debug)]
pub(crate) struct Limiter<T = ()> {
    silent_until: u64,
    silence: u64,
    /// When an occurrence was last admitted, and how much of its burst has gone.
    latest: u64,
    burst: u8,
    /// The worst occurrence that has had no line, with how bad it was, and how many others have had none.
    worst: Option<(T, u64)>,
    suppressed: u64,
}

impl<T> Default for Limiter<T> {
    fn default() -> Self {
        Limiter {
            silent_until: 0,
            silence: 0,
            latest: 0,
            burst: 0,
            worst: None,
            suppressed: 0,
        }
    }
}

impl<T> Limiter<T> {
    pub(crate) fn note(&mut self, occurrence: T, badness: u64) {
        self.suppressed += u64::from(self.worst.is_some());
        if self.worst.as_ref().is_none_or(|held| badness >= held.1) {
            self.worst = Some((occurrence, badness));
        }
    }

    /// [`flush`](Self::flush), if the silence is over.
    pub(crate) fn release(&mut self, now: u64) -> Option<(T, u64)> {
        let waited = now.checked_sub(self.silent_until)?;
        let line = self.flush()?;
        self.silence = match waited < self.silence {
            true => (self.silence * 2).min(LONGEST_SILENCE),
            false => SHORTEST_SILENCE,
        };
        self.silent_until = now.saturating_add(self.silence);
        Some(line)
    }

    /// The occurrence to write a line about, and how many others that line stands for.
    pub(crate) fn flush(&mut self) -> Option<(T, u64)> {
        let (worst, _) = self.worst.take()?;
        Some((worst, mem::take(&mut self.suppressed)))
    }

    /// Notes an occurrence and releases it. The first few after any calm all get their lines.
    pub(crate) fn admit_worst(
        &mut self,
        occurrence: T,
        badness: u64,
        now: u64,
    ) -> Option<(T, u64)> {
        if self.is_calm(now) {
            (self.silent_until, self.silence, self.burst) = (0, 0, 0);
        }
        self.latest = now;
        self.note(occurrence, badness);
        if self.burst == BURST {
            return self.release(now);
        }
        self.burst += 1;
        self.flush()
    }

    #[inline]
    pub(crate) fn is_calm(&self, now: u64) -> bool {
        now.saturating_sub(self.latest) >= CALM
    }
}

impl Limiter {
    /// For occurrences that are all alike. If this one gets a line, returns how many before it had none.
    pub(crate) fn admit(&mut self, now: u64) -> Option<u64> {
        self.admit_worst((), 0, now).map(|(_, others)| others)
    }
}
