//! What a sweep is, and what makes one unacceptable.

use std::time::Duration;

use crate::time::{Cadence, Rate};

const DEFAULT_COST: Duration = Duration::from_millis(1);

/// Work that comes round once a period: on pulses where `tick % every == offset`.
///
/// ```
/// use pulsewheel::Cadence;
/// use pulsewheel::pulse::sweeps::Sweep;
/// use std::time::Duration;
///
/// let hour = Sweep::new("weather", Cadence::seconds(60))
///     .then("objects")
///     .cost(Duration::from_millis(30)) // of "objects"
///     .then("rooms");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a sweep does nothing until it is added"]
pub struct Sweep {
    pub(super) every: Cadence,
    pub(super) offset: Option<u64>,
    pub(super) heavy: bool,
    pub(super) max_wait: Option<Cadence>,
    /// Never empty. The first has the sweep's name.
    pub(super) stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Stage {
    pub(super) name: String,
    pub(super) cost: Duration,
}

impl Sweep {
    /// The longest period, in pulses: 34 years at the highest rate.
    pub const MAX_PERIOD: u64 = 1 << 40;
    /// The highest cost of a stage.
    pub const MAX_COST: Duration = Duration::from_secs(3600);
    /// The most stages that one [`Sweeps`](super::Sweeps) holds. A plain sweep is one stage.
    pub const MAX_STAGES: usize = 1024;

    /// A heavy sweep that costs 1 ms, whose offset is left to the planner.
    pub fn new(name: &str, every: Cadence) -> Sweep {
        let sweep = Sweep {
            every,
            offset: None,
            heavy: true,
            max_wait: None,
            stages: Vec::new(),
        };
        sweep.then(name)
    }

    /// Pins the first stage to this pulse of the period, counted from 0.
    pub fn offset(mut self, offset: u64) -> Sweep {
        self.offset = Some(offset);
        self
    }

    /// How long the stage named last is expected to take. It guides planning and limits nothing.
    pub fn cost(mut self, cost: Duration) -> Sweep {
        if let Some(stage) = self.stages.last_mut() {
            stage.cost = cost;
        }
        self
    }

    /// Marks the sweep as cheap, so that a pulse on which it runs can still count as quiet.
    pub fn light(mut self) -> Sweep {
        self.heavy = false;
        self
    }

    /// Adds a stage on the pulse after the one before. It costs 1 ms unless [`cost`](Self::cost)
    /// follows.
    pub fn then(mut self, stage_name: &str) -> Sweep {
        self.stages.push(Stage {
            name: stage_name.into(),
            cost: DEFAULT_COST,
        });
        self
    }

    /// Once due, waits for a pulse with no heavy sweep, but for no more than `max_wait`, and never so
    /// long that it would run into its next period. Only the first stage waits.
    pub fn wait_for_quiet(mut self, max_wait: Cadence) -> Sweep {
        self.max_wait = Some(max_wait);
        self
    }

    /// Its name, which is also that of its first stage.
    pub fn name(&self) -> &str {
        &self.stages[0].name
    }

    /// Its period in pulses, if the sweep makes sense at `rate`.
    pub(super) fn checked_period(&self, rate: Rate) -> Result<u64, PlanError> {
        let (name, every, stages) = (
            self.name().into(),
            self.every.ticks(rate).0,
            self.stages.len(),
        );
        if every == 0 {
            Err(PlanError::ZeroInterval { name })
        } else if every > Sweep::MAX_PERIOD {
            Err(PlanError::PeriodTooLong { name })
        } else if let Some(offset) = self.offset.filter(|&offset| offset >= every) {
            Err(PlanError::OffsetOutsidePeriod {
                name,
                offset,
                every,
            })
        } else if stages as u64 > every {
            Err(PlanError::StagesOutlastPeriod {
                name,
                stages,
                every,
            })
        } else if self.stages.iter().any(|stage| stage.cost > Sweep::MAX_COST) {
            Err(PlanError::CostTooHigh { name })
        } else {
            Ok(every)
        }
    }
}

/// Why a sweep was refused. The others are as they were.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// Another sweep has the name.
    #[error("there is already a sweep named {name:?}")]
    #[non_exhaustive]
    DuplicateName {
        /// The sweep.
        name: String,
    },
    /// The period is zero.
    #[error("sweep {name:?} has a period of zero; the shortest is 1 pulse")]
    #[non_exhaustive]
    ZeroInterval {
        /// The sweep.
        name: String,
    },
    /// The period is over [`Sweep::MAX_PERIOD`].
    #[error(
        "sweep {name:?} has a period over the limit of {} pulses",
        Sweep::MAX_PERIOD
    )]
    #[non_exhaustive]
    PeriodTooLong {
        /// The sweep.
        name: String,
    },
    /// The pinned offset is not below the period.
    #[error("sweep {name:?} has offset {offset}, which must be below its period of {every}")]
    #[non_exhaustive]
    OffsetOutsidePeriod {
        /// The sweep.
        name: String,
        /// Its offset.
        offset: u64,
        /// Its period, in pulses.
        every: u64,
    },
    /// There are more stages than pulses in the period.
    #[error("sweep {name:?} has {stages} stages, which do not fit in its period of {every}")]
    #[non_exhaustive]
    StagesOutlastPeriod {
        /// The sweep.
        name: String,
        /// How many stages it has.
        stages: usize,
        /// Its period, in pulses.
        every: u64,
    },
    /// A stage costs more than [`Sweep::MAX_COST`].
    #[error(
        "sweep {name:?} has a cost over the limit of {:?} on one pulse",
        Sweep::MAX_COST
    )]
    #[non_exhaustive]
    CostTooHigh {
        /// The sweep.
        name: String,
    },
    /// There would be more than [`Sweep::MAX_STAGES`].
    #[error(
        "sweep {name:?} would pass the limit of {} sweeps and stages",
        Sweep::MAX_STAGES
    )]
    #[non_exhaustive]
    Full {
        /// The sweep.
        name: String,
    },
}
