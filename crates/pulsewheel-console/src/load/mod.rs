//! Measures a game's load, and describes it as a workload file for `pulsewheel simulate`.
//!
//! The game thread's [`Meter`] takes the scheduler's surveys. The console thread's [`History`] keeps
//! the latest, as runs by the tick on which they were due. On request, `fit` finds a few loads that
//! ask for the same, and [`Measured`] holds those and writes the `file`.

mod census;
mod file;
mod fit;
mod history;
mod measured;

use pulsewheel::diagnostics::survey::Survey;
use pulsewheel::{Event, Rate, Scheduler};

pub(crate) use history::History;
pub(crate) use measured::Measured;

/// The game thread's part. The scheduler keeps the counts, so that no pass is lost between samples.
#[derive(Debug)]
pub(crate) struct Meter;

/// The passes since the last sample. Its size never depends on the number of timers.
#[derive(Debug)]
pub(crate) struct Sample {
    rate: Rate,
    survey: Box<Survey>,
}

impl Meter {
    pub(crate) fn new() -> Meter {
        Meter
    }

    /// `None` if no pass has run since the last call, or analytics are off.
    pub(crate) fn sample<E: Event>(
        &mut self,
        scheduler: &mut Scheduler<E>,
        rate: Rate,
    ) -> Option<Sample> {
        let survey = Box::new(scheduler.survey()?);
        Some(Sample { rate, survey })
    }
}
