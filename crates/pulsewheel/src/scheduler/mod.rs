//! Exact timers: each event runs once, in one defined order, however late.
//!
//! [`Scheduler`] joins four parts: the arena of timers, the `agenda` that knows when each is due,
//! the `relations` that know whose each is, and the `pass` that decides how many run now. Its
//! methods are in `arming`, `moving`, `ownership`, `hierarchy`, `own_time`, `lookup`, `dispatch`,
//! `turns`, `waking`, `shrinking`, `rollback` and `invariants`. It reports its passes to the
//! `observer`.
//!
//! Its fields are private to this module. The rest of the crate sees timers through `state`, counts
//! through `gauges`, a whole scheduler through `saved`, and one owner through `transfer`.

mod agenda;
mod arming;
mod budget;
mod callback;
mod config;
mod countdown;
mod dispatch;
mod error;
mod event;
mod every;
mod filing;
mod footprint;
mod gauges;
mod hierarchy;
mod host;
mod id;
mod inbox;
mod invariants;
mod latecomers;
mod lookup;
mod moving;
pub(crate) mod observer;
mod overrides;
mod overtaking;
mod own_time;
mod ownership;
mod pass;
mod picking;
mod queue;
mod record;
mod regrouping;
mod relations;
mod report;
mod reporting;
#[cfg(feature = "serde")]
mod rescaling;
mod rhythm;
mod rollback;
#[cfg(feature = "serde")]
pub(crate) mod saved;
mod searching;
mod settling;
mod shrinking;
mod standing;
mod state;
mod stopwatch;
mod surveying;
mod taping;
mod tempo;
mod timer;
mod timing;
#[cfg(feature = "serde")]
mod transfer;
mod turns;
mod usual_cost;
mod wakes;
mod waking;
mod wheel;
mod work;

/// The model checker swaps these for its own.
mod sync {
    pub(super) use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
    pub(super) use std::sync::{Mutex, MutexGuard};
}

use std::fmt;

pub use callback::Callback;
pub(crate) use config::within;
pub use config::{Config, ConfigError};
pub use error::{Corruption, Error, Refused};
pub use event::{Durability, Event};
pub use every::Every;
pub use host::Host;
pub use id::{EventId, Owner};
pub(crate) use overrides::Overrides;
pub use report::{Cancelled, Cut, Fired, PassReport, Stop, TimerInfo};
pub use rollback::{RollbackError, Savepoint};
pub use timer::Timer;

pub(crate) use footprint::Footprint;
pub(crate) use gauges::Gauges;
pub(crate) use inbox::{Bell, Round};
pub(crate) use pass::{Lane, URGENCY_LAPSES};
pub(crate) use relations::MAX_DEPTH;
pub(crate) use standing::Standing;
pub(crate) use timer::Restraint;
pub(crate) use wakes::{Crowd, Inbox, Message, Note};
pub(crate) use work::Work;
#[cfg(feature = "serde")]
pub(crate) use {
    countdown::{Countdown, Fine},
    relations::Controls,
    rescaling::Rescaling,
    rhythm::Rhythm,
    state::TimerState,
    timer::{Links, When},
    timing::Timing,
    transfer::{Arrival, Party},
    work::{MILLION, Speed},
};

use crate::storage::{Arena, Table};
use crate::time::{Clock, Rate, Tempo, Tick, Timebase};
use agenda::Agenda;
use id::Tag;
use observer::Observer;
use ownership::Listed;
use pass::Pass;
use record::Record;
use regrouping::Moves;
use relations::{Pace, Relations};
use rhythm::Dealer;

/// Holds timers, and hands out their events tick by tick.
///
/// | To | Call |
/// |---|---|
/// | arm | [`schedule`](Self::schedule), [`repeat`](Self::repeat), [`set`](Self::set), [`replace`](Self::replace), [`spawn`](Self::spawn) |
/// | change | [`cancel`](Self::cancel), [`reschedule_at`](Self::reschedule_at), [`hasten_by`](Self::hasten_by), [`delay_by`](Self::delay_by), [`pause`](Self::pause), [`set_every`](Self::set_every) |
/// | look | [`info`](Self::info), [`remaining`](Self::remaining), [`runs_at`](Self::runs_at), [`find`](Self::find), [`pending`](Self::pending) |
/// | follow an entity | [`add_owner`](Self::add_owner), [`add_child`](Self::add_child), [`set_parent`](Self::set_parent), [`remove_owner`](Self::remove_owner) |
/// | bend an entity's time | [`pause_owner`](Self::pause_owner), [`hold_owner`](Self::hold_owner), [`set_time_scale`](Self::set_time_scale), [`elapse`](Self::elapse) |
/// | run ticks again | [`savepoint`](Self::savepoint), [`update_savepoint`](Self::update_savepoint), [`roll_back`](Self::roll_back) |
/// | explain a slow tick | [`health`](Self::health), [`inspect`](Self::inspect), [`start_analytics`](Self::start_analytics) |
/// | run a tick | [`run_tick`](Self::run_tick), or [`next_due`](Self::next_due) until `None` and then [`advance`](Self::advance) |
///
/// Events come in order of deadline, then priority, then the order in which they were armed. Each
/// tick has one *pass*, which stops when nothing is due or a limit in the [`Config`] is reached.
///
/// ```
/// use pulsewheel::{Every, Scheduler, Ticks};
///
/// let mut scheduler = Scheduler::new();
/// scheduler.repeat(Ticks(0), Every::rate(Ticks(4)), "regenerate")?;
///
/// let mut runs = 0;
/// for _ in 0..12 {
///     while let Some(_fired) = scheduler.next_due() {
///         runs += 1;
///     }
///     scheduler.advance();
/// }
/// assert_eq!(runs, 3);
/// # Ok::<(), pulsewheel::Error>(())
/// ```
pub struct Scheduler<E> {
    timers: Arena<Record, E>,
    agenda: Agenda,
    relations: Relations,
    pass: Pass,
    rhythms: Table<rhythm::Rhythm>,
    fines: Table<countdown::Fine>,
    /// Whether any timer has been bound or has repeated, so that there is more to prefetch.
    has_parts: bool,
    dealer: Dealer,
    /// Set by the first repeat, so that only those who repeat need `E: Clone`.
    clone_event: Option<fn(&E) -> E>,
    max_pending: usize,
    rate: Option<Rate>,
    /// If it was told more exactly than by a rate.
    tempo: Option<Tempo>,
    /// Timers with an earlier sequence were saved at another rate.
    rescaled_before: u64,
    /// Boxed to keep it clear of the fields that every event touches.
    observer: Box<Observer>,
    /// Whether `run_tick` or a pulse is running the tick.
    tick_is_claimed: bool,
    /// Its own for life, unlike the tag of its ids, which a restored copy shares.
    identity: Tag,
    instance: u32,
    /// Room to sort an owner's timers.
    scratch: Vec<Listed>,
    /// Room to list timers with their owners' new paces.
    paced: Vec<(u32, Pace)>,
    moves: Moves,
    watches: Table<turns::Watch>,
    /// The slots of routines that have been handed out. Some may have had their turns since.
    unresumed: Vec<u32>,
    /// For each lane, once there has been a routine.
    wakes: Option<Box<[wakes::Wakes; 2]>>,
}

impl<E: Event> Scheduler<E> {
    /// A scheduler with the default [`Config`].
    pub fn new() -> Self {
        Self::assemble(&Config::default(), Timebase::system())
    }

    /// A scheduler with the settings of [`Config::for_rate`], which suit most games. It takes
    /// durations as well as ticks.
    pub fn for_rate(rate: Rate) -> Self {
        Self::assemble(&Config::for_rate(rate), Timebase::system())
    }

    /// A scheduler that measures its passes on the system's clock.
    pub fn with_config(config: Config) -> Result<Self, ConfigError> {
        config.validate()?;
        Ok(Self::assemble(&config, Timebase::system()))
    }

    /// A scheduler that measures its passes on `clock`.
    pub fn with_clock(config: Config, clock: impl Clock + 'static) -> Result<Self, ConfigError> {
        config.validate()?;
        Ok(Self::assemble(&config, Timebase::supplied(clock)))
    }

    fn assemble(config: &Config, clock: Timebase) -> Self {
        if config.time_budget.is_zero() && config.event_budget == 0 {
            tracing::warn!("the scheduler is unbounded: a burst of events will make its tick long");
        }
        Scheduler {
            timers: Arena::default(),
            agenda: Agenda::new(config.start_at, config.priorities),
            relations: Relations::new(config.tag.map_or_else(Tag::fresh, Tag)),
            pass: Pass::new(config, clock),
            rhythms: Table::default(),
            fines: Table::default(),
            has_parts: false,
            dealer: Dealer::new(config.seed),
            clone_event: None,
            max_pending: config.max_pending,
            rate: config.rate.in_effect,
            tempo: None,
            rescaled_before: 0,
            observer: Box::new(Observer::new(config)),
            tick_is_claimed: false,
            identity: Tag::fresh(),
            instance: Tag::fresh().0,
            scratch: Vec::new(),
            paced: Vec::new(),
            moves: Moves::default(),
            watches: Table::default(),
            unresumed: Vec::new(),
            wakes: None,
        }
    }

    /// The current tick.
    #[inline]
    pub fn now(&self) -> Tick {
        self.agenda.now
    }

    /// How many ticks make a second, if it has been [told](Config::rate).
    #[inline]
    pub fn rate(&self) -> Option<Rate> {
        self.rate
    }

    /// How many timers are pending, paused ones too.
    #[inline]
    pub fn len(&self) -> usize {
        self.timers.len()
    }

    /// Whether no timer is pending.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The first tick that can take a new timer.
    pub(crate) fn earliest(&self) -> Tick {
        self.agenda.floor(Standing::Running)
    }

    /// Whether a restore has moved this pending timer to suit another rate.
    pub(crate) fn was_rescaled(&self, id: EventId) -> bool {
        self.timers[id.handle.index].sequence() < self.rescaled_before
    }

    /// Tells this scheduler from any other, even a restored copy, and from itself before a roll back.
    pub(crate) fn instance(&self) -> u32 {
        self.instance
    }

    /// For `pulsewheel-lua`, and no part of the API. It follows from the [seed](Config::seed) and
    /// the calls alone, and snapshots hold it.
    #[doc(hidden)]
    pub fn random_state(&self) -> u64 {
        self.dealer.random_state
    }

    /// The source of jitter and spread, for chains of one-shots that act as repeats.
    pub(crate) fn dealer(&mut self) -> &mut Dealer {
        &mut self.dealer
    }
}

impl<E: Event> Default for Scheduler<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E> fmt::Debug for Scheduler<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler")
            .field("now", &self.agenda.now)
            .field("pending", &self.timers.len())
            .field("owners", &self.relations.owners.len())
            .finish_non_exhaustive()
    }
}
