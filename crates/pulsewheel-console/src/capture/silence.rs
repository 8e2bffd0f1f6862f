//! Tells a hang from silence alone, for a bare scheduler or a loop with no watchdog.
//!
//! It adds up its own looks instead of reading how long ago the game was heard, so a process that
//! was suspended is not taken for a hung one.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::board::millis;
use crate::loops::Watched;

const HUNG_AFTER_MS: f64 = 5_000.0;
/// Loops whose silences began as close together as this most likely share a thread.
const ONE_HANG: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
struct Silence {
    since: Instant,
    lasted: Duration,
    is_reported: bool,
}

/// By each loop's serial number.
#[derive(Default)]
pub(super) struct Silences(HashMap<u64, Silence>);

impl Silences {
    /// Returns a loop that is newly hung, and for how long. One stuck loop silences all on its
    /// thread, and the first to fall silent was the next to run.
    pub(super) fn look<'a>(
        &mut self,
        loops: &'a [Arc<Watched>],
        passed: Duration,
    ) -> Option<(&'a Watched, Duration)> {
        let (mut silences, mut hung) = (HashMap::new(), Vec::new());
        for watched in loops {
            let Some((since, patience_ms)) = expected(watched) else {
                continue;
            };
            let silence = match self.0.get(&watched.serial) {
                Some(&silence) if silence.since == since => Silence {
                    lasted: silence.lasted + passed,
                    ..silence
                },
                _ => Silence {
                    since,
                    lasted: Duration::ZERO,
                    is_reported: false,
                },
            };
            if !silence.is_reported && millis(silence.lasted) >= patience_ms {
                hung.push((&**watched, silence));
            }
            silences.insert(watched.serial, silence);
        }
        self.0 = silences;

        let (watched, first) = hung.into_iter().min_by_key(|(_, silence)| silence.since)?;
        for silence in self.0.values_mut() {
            silence.is_reported |= (first.since..first.since + ONE_HANG).contains(&silence.since);
        }
        Some((watched, first.lasted))
    }
}

/// When it was last heard and how long it may be silent, unless its silence would mean nothing.
fn expected(watched: &Watched) -> Option<(Instant, f64)> {
    if watched.has_watchdog.load(Ordering::Relaxed) || watched.is_stopped() {
        return None;
    }
    let board = watched.board();
    let status = board.status(watched.control());
    (board.has_heard() && !status.frozen).then(|| (board.heard, status.patience_ms(HUNG_AFTER_MS)))
}
