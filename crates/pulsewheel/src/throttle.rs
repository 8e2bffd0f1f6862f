//! The rate limit of one sort of log line. Times are in nanoseconds, on the caller's clock.

const SECOND: u64 = 1_000_000_000;
const SHORTEST_SILENCE: u64 = 10 * SECOND;
const LONGEST_SILENCE: u64 = 600 * SECOND;

/// Each line is followed by a silence, which doubles for as long as the trouble goes on.
#[derive(Debug, Default)]
pub(crate) struct Throttle {
    silent_until: u64,
    silence: u64,
    /// Occurrences since the last line.
    unreported: u64,
}

impl Throttle {
    pub(crate) fn note(&mut self) {
        self.unreported += 1;
    }

    /// If a line may be written now, how many occurrences it stands for besides its own.
    pub(crate) fn release(&mut self, time: u64) -> Option<u64> {
        let waited = time.checked_sub(self.silent_until)?;
        let suppressed = self.unreported.checked_sub(1)?;
        self.silence = match waited < self.silence {
            true => (self.silence * 2).min(LONGEST_SILENCE),
            false => SHORTEST_SILENCE,
        };
        self.silent_until = time.saturating_add(self.silence);
        self.unreported = 0;
        Some(suppressed)
    }
}
