//! All that a capture holds: kinds, names and figures. Nothing else of the game may be added, as
//! captures are passed around.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use pulsewheel::pulse::profiler::{Category, Hang};
use serde::{Deserialize, Serialize};

use crate::board::spike::{PULSES_AFTER, PULSES_BEFORE, Spike};
use crate::board::{Board, Pulse, ShownTables, Status, millis};
use crate::load::Measured;
use crate::loops::Watched;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub(crate) moment: Moment,
    pub(crate) status: Status,
    pub(crate) tables: ShownTables,
    pub(crate) load: Option<Measured>,
    /// Those around the moment, in order.
    pub(crate) pulses: Vec<Pulse>,
    /// Slow pulses from other times, in order.
    pub(crate) slow: Vec<Pulse>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Moment {
    pub(super) reason: Reason,
    #[serde(with = "rfc3339")]
    pub(super) at: SystemTime,
    #[serde(rename = "loop")]
    pub(crate) name: Option<String>,
    /// The number of the pulse that overflowed, or else of the last that ended.
    pub(super) pulse: Option<u64>,
    hang: Option<Stuck>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reason {
    Overflow,
    Hang,
    Request,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stuck {
    tick: u64,
    name: Option<String>,
    category: Option<Category>,
    lasted_ms: f64,
}

impl Contents {
    pub(super) fn of_request(watched: &Watched) -> Contents {
        Contents::of_now(watched, Reason::Request)
    }

    pub(super) fn of_hang(watched: &Watched, hang: Hang) -> Contents {
        let mut contents = Contents::of_now(watched, Reason::Hang);
        contents.moment.hang = Some(Stuck {
            tick: hang.tick.0,
            name: hang.name,
            category: hang.category,
            lasted_ms: millis(hang.lasted),
        });
        contents
    }

    /// With no watchdog, nothing says what is stuck.
    pub(super) fn of_silence(watched: &Watched, lasted: Duration) -> Contents {
        let mut contents = Contents::of_now(watched, Reason::Hang);
        contents.moment.hang = Some(Stuck {
            tick: contents.status.tick,
            name: None,
            category: None,
            lasted_ms: millis(lasted),
        });
        contents
    }

    pub(super) fn of_overflow(watched: &Watched, spike: &Spike) -> Contents {
        let mut contents =
            Contents::new(watched, &watched.board(), Reason::Overflow, &spike.around);
        contents.moment.at -= spike.at.elapsed();
        contents.moment.pulse = Some(spike.worst.summary.number);
        contents
    }

    fn of_now(watched: &Watched, reason: Reason) -> Contents {
        let board = watched.board();
        let latest = board.history.latest(PULSES_BEFORE + PULSES_AFTER);
        Contents::new(watched, &board, reason, &Vec::from_iter(latest.cloned()))
    }

    fn new(watched: &Watched, board: &Board, reason: Reason, pulses: &[Arc<Pulse>]) -> Contents {
        let is_apart = |slow: &&Arc<Pulse>| !pulses.iter().any(|it| Arc::ptr_eq(it, slow));
        let slow = board.history.slow().filter(is_apart);
        let mut slow = Vec::from_iter(slow.map(|pulse| Pulse::clone(pulse)));
        slow.sort_by_key(|pulse| pulse.summary.number);
        Contents {
            moment: Moment {
                reason,
                at: SystemTime::now(),
                name: watched.name.as_deref().map(Into::into),
                pulse: pulses.last().map(|pulse| pulse.summary.number),
                hang: None,
            },
            status: board.status(watched.control()),
            tables: board.tables().without_messages(),
            load: board.load.measured(),
            pulses: pulses.iter().map(|pulse| Pulse::clone(pulse)).collect(),
            slow,
        }
    }

    /// Where the moment is in `pulses`.
    pub(super) fn moment_index(&self) -> Option<usize> {
        let mut numbers = self.pulses.iter().map(|pulse| pulse.summary.number);
        numbers.position(|number| Some(number) == self.moment.pulse)
    }

    /// The work of the pulse at the moment.
    pub(super) fn work_ms(&self) -> f64 {
        (self.moment_index()).map_or(0.0, |index| self.pulses[index].summary.work_ms)
    }
}

mod rfc3339 {
    use std::time::SystemTime;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(time: &SystemTime, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&humantime::format_rfc3339_millis(*time))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<SystemTime, D::Error> {
        humantime::parse_rfc3339(&String::deserialize(from)?).map_err(D::Error::custom)
    }
}
