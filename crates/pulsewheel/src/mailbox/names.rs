//! Naming owners from a thread that cannot look them up.

use std::fmt;

use super::Reason;
use crate::scheduler::{MAX_DEPTH, Restraint};
use crate::{Event, Owner, Scheduler, Timer};

/// An owner as another thread knows it: by its key, or as a named child of one. An [`Owner`]
/// converts to one too.
///
/// It is looked up when the request is applied, and nothing is made for it. If there is no such
/// owner then, the request comes back with [`Reason::NoSuchOwner`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[must_use]
pub struct OwnerPath {
    pub(super) start: Start,
    /// It may count more names than a tree can have, which are not kept.
    depth: u8,
    path: [u64; MAX_DEPTH - 1],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Start {
    Key(u64),
    Owner(Owner),
}

impl OwnerPath {
    /// The owner that was [added](Scheduler::add_owner) with this key.
    pub fn key(key: u64) -> OwnerPath {
        OwnerPath::from_start(Start::Key(key))
    }

    /// Its [named child](Scheduler::add_child).
    pub fn child(mut self, name: u64) -> OwnerPath {
        if let Some(next) = self.path.get_mut(usize::from(self.depth)) {
            *next = name;
        }
        self.depth = self.depth.saturating_add(1);
        self
    }

    /// A path that is too long to keep has one name too many, and so leads nowhere either.
    #[cfg(feature = "serde")]
    pub(super) fn names(&self) -> impl Iterator<Item = u64> {
        self.path.into_iter().chain([0]).take(self.depth.into())
    }

    pub(super) fn from_start(start: Start) -> OwnerPath {
        OwnerPath {
            start,
            depth: 0,
            path: [0; _],
        }
    }

    pub(super) fn find<E: Event>(&self, scheduler: &Scheduler<E>) -> Result<Owner, Reason> {
        let start = match self.start {
            Start::Key(key) => scheduler.find_owner(key),
            Start::Owner(owner) => Some(owner),
        };
        let step = |owner, &name| scheduler.find_child(owner, name);
        (start.zip(self.path.get(..self.depth.into())))
            .and_then(|(start, path)| path.iter().try_fold(start, step))
            .ok_or(Reason::NoSuchOwner)
    }
}

impl From<Owner> for OwnerPath {
    fn from(owner: Owner) -> OwnerPath {
        OwnerPath::from_start(Start::Owner(owner))
    }
}

impl fmt::Debug for OwnerPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.start)?;
        (self.path.iter().take(self.depth.into())).try_for_each(|name| write!(f, ".child({name})"))
    }
}

/// A [`Timer`] whose owner, target or tie is an [`OwnerPath`]. Whatever converts to a `Timer`
/// converts to one.
///
/// ```
/// use pulsewheel::mailbox::{Mailbox, TimerRequest, OwnerPath};
/// use pulsewheel::{Scheduler, Ticks};
///
/// let mut scheduler = Scheduler::new();
/// let mut mailbox = Mailbox::new();
/// let orc = scheduler.add_owner(17);
///
/// let timer = TimerRequest::from(Ticks(0)).owner(OwnerPath::key(17));
/// mailbox.sender().schedule(timer, "path found")?;
/// mailbox.apply(&mut scheduler);
/// assert_eq!(scheduler.owned(orc).count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct TimerRequest {
    pub(super) timer: Timer,
    /// Boxed, so that a request which names nobody stays small.
    pub(super) names: Option<Box<Names>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Names {
    pub(super) owner: Option<OwnerPath>,
    pub(super) target: Option<OwnerPath>,
    pub(super) tie: Option<(OwnerPath, Option<Restraint>)>,
}

impl TimerRequest {
    /// As [`Timer::owner`].
    pub fn owner(self, owner: impl Into<OwnerPath>) -> TimerRequest {
        self.naming(|names| names.owner = Some(owner.into()))
    }

    /// As [`Timer::target`].
    pub fn target(self, target: impl Into<OwnerPath>) -> TimerRequest {
        self.naming(|names| names.target = Some(target.into()))
    }

    /// As [`Timer::tie`].
    pub fn tie(self, tie: impl Into<OwnerPath>) -> TimerRequest {
        self.naming(|names| names.tie = Some((tie.into(), None)))
    }

    /// As [`Timer::pausing`].
    pub fn pausing(self, paused: impl Into<OwnerPath>) -> TimerRequest {
        self.naming(|names| names.tie = Some((paused.into(), Some(Restraint::Pause))))
    }

    /// As [`Timer::holding`].
    pub fn holding(self, held: impl Into<OwnerPath>) -> TimerRequest {
        self.naming(|names| names.tie = Some((held.into(), Some(Restraint::Hold))))
    }

    fn naming(mut self, change: impl FnOnce(&mut Names)) -> TimerRequest {
        change(self.names.get_or_insert_default());
        self
    }

    pub(super) fn find<E: Event>(&self, scheduler: &Scheduler<E>) -> Result<Timer, Reason> {
        let mut timer = self.timer;
        let Some(names) = &self.names else {
            return Ok(timer);
        };
        if let Some(owner) = &names.owner {
            timer = timer.owner(owner.find(scheduler)?);
        }
        if let Some(target) = &names.target {
            timer = timer.target(target.find(scheduler)?);
        }
        if let Some((tie, restraint)) = &names.tie {
            timer = timer.tied(tie.find(scheduler)?, *restraint);
        }
        Ok(timer)
    }
}

impl<T: Into<Timer>> From<T> for TimerRequest {
    fn from(timer: T) -> TimerRequest {
        TimerRequest {
            timer: timer.into(),
            names: None,
        }
    }
}
