//! Pending timers, a page at a time.
//!
//! A timer keeps its slot for life, whether it is moved, paused or repeated. So a walk in order of
//! slots needs to remember only one number, and meets a timer that stays pending exactly once.

use std::iter;
use std::ops::Range;

use crate::scheduler::observer::{KindName, LONGEST_KIND};
use crate::scheduler::{Lane, Restraint, Standing, URGENCY_LAPSES};
use crate::{Event, EventId, Owner, Scheduler, Tick, Ticks, TimeScale};

/// The most slots, and the most owners and timers within an owner, that one call looks at.
const STEPS: u32 = 4_096;

/// Which timers to list, and how far the listing has come. See [`Scheduler::inspect`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct Query {
    kind: Option<String>,
    owner: Option<Owner>,
    page_size: u32,
    next_slot: u32,
    /// Fixed by the first call, so that a growing world cannot keep a listing going for ever.
    end_slot: u32,
}

impl Query {
    /// The start of a listing of every pending timer.
    pub fn all() -> Query {
        Query {
            kind: None,
            owner: None,
            page_size: 100,
            next_slot: 0,
            end_slot: u32::MAX,
        }
    }

    /// Lists only this [kind](Event::kind), given in full or as reports show it.
    pub fn kind(mut self, kind: impl Into<String>) -> Query {
        self.kind = Some(kind.into());
        self
    }

    /// Lists only the timers that belong to `owner` or to one below it. A removed one has none.
    pub fn owner(mut self, owner: Owner) -> Query {
        self.owner = Some(owner);
        self
    }

    /// The most timers on a page: 100 by default, at least 1 and at most 4,096.
    pub fn page_size(mut self, timers: u32) -> Query {
        self.page_size = timers;
        self
    }

    fn wants_kind(&self, kind: &str) -> bool {
        self.kind.as_deref().is_none_or(|wanted| {
            wanted == kind
                || (wanted.len() > LONGEST_KIND && wanted == KindName::new(kind).as_str())
        })
    }
}

/// Part of a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Page {
    /// The timers found, which is not in order of firing. There may be none, with more to come.
    pub timers: Vec<PendingTimer>,
    /// Where to go on, unless the listing is complete.
    pub next: Option<Query>,
}

/// One pending timer, with the host's own keys for those that it is bound to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PendingTimer {
    /// Its id.
    pub id: EventId,
    /// Its event's kind. One of over 128 bytes is cut, and ends in a digest of the whole.
    pub kind: String,
    /// When it is due. For a paused timer, that is the deadline that resuming it now would give.
    pub deadline: Tick,
    /// How far its deadline is past, leaving out the time for which it was held.
    pub late: Ticks,
    /// Its rank among timers of the same deadline, as of this tick.
    pub priority: Urgency,
    /// Its place in the order of arming, which breaks the remaining ties.
    pub sequence: u64,
    /// Whether it or its owner is paused.
    pub paused: bool,
    /// Whether it was armed as a repeat.
    pub repeats: bool,
    /// Its own [key](crate::Timer::key).
    pub key: Option<u64>,
    /// The key of its owner.
    pub owner_key: Option<u64>,
    /// The key of its target.
    pub target_key: Option<u64>,
    /// The key of its tie.
    pub tie_key: Option<u64>,
    /// If its owner is a [named child](Scheduler::add_child), the names that lead down to it from
    /// the owner with `owner_key`.
    #[cfg_attr(feature = "serde", serde(default))]
    pub owner_path: Vec<u64>,
    /// Whether its owner is held.
    #[cfg_attr(feature = "serde", serde(default))]
    pub held: bool,
    /// The product of its owner's time scale and those above, rounded down.
    #[cfg_attr(feature = "serde", serde(default))]
    pub effective_time_scale: TimeScale,
    /// Whether it is [pausing](crate::Timer::pausing) its tie.
    #[cfg_attr(feature = "serde", serde(default))]
    pub pauses_tie: bool,
    /// Whether it is [holding](crate::Timer::holding) its tie.
    #[cfg_attr(feature = "serde", serde(default))]
    pub holds_tie: bool,
    /// Whether it is a [routine](crate::routine) that has no sleep. Its deadline is then
    /// [`Tick::LAST_DEADLINE`].
    #[cfg_attr(feature = "serde", serde(default))]
    pub waiting: bool,
}

/// A timer's rank among those of the same deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Urgency {
    /// It goes first.
    Urgent,
    /// It was not armed as urgent, or [priorities](crate::Config::priorities) are off.
    Ordinary,
    /// It is urgent but two or more ticks late, so it goes last, unless the
    /// [urgent share](crate::Config::urgent_share) takes it.
    Lapsed,
}

impl<E: Event> Scheduler<E> {
    /// The next page of a listing of pending timers. A call looks at a few thousand timers at
    /// most, so a listing can be spread over ticks. A timer that is pending throughout is listed
    /// exactly once; one that comes or goes meanwhile, once at most.
    ///
    /// ```
    /// use pulsewheel::diagnostics::Query;
    /// use pulsewheel::{Scheduler, Ticks};
    ///
    /// let mut scheduler = Scheduler::new();
    /// scheduler.schedule(Ticks(3), "poison")?;
    /// scheduler.schedule(Ticks(5), "think")?;
    ///
    /// let page = scheduler.inspect(&Query::all().kind("poison"));
    /// assert_eq!((page.timers.len(), page.next), (1, None));
    /// # Ok::<(), pulsewheel::Error>(())
    /// ```
    pub fn inspect(&self, query: &Query) -> Page {
        let end = query.end_slot.min(self.slots_end());
        let left = query.next_slot..end;
        let (timers, next_slot) = match query.owner.and_then(|it| self.few_slots_of(it, &left)) {
            Some(slots) => self.fill_page(query, slots, end),
            None => {
                let stop = end.min(left.start.saturating_add(STEPS));
                self.fill_page(query, left.start..stop, stop)
            }
        };
        let next = (next_slot < end).then(|| Query {
            next_slot,
            end_slot: end,
            ..query.clone()
        });
        Page { timers, next }
    }

    /// The slots in `range` of the timers within an owner, in order, unless it has too much in it
    /// for one call.
    fn few_slots_of(&self, owner: Owner, range: &Range<u32>) -> Option<Vec<u32>> {
        let Ok(owners) = self.owned_slots(owner) else {
            return Some(Vec::new());
        };
        // An owner with no timers is a step too.
        let mut steps = owners.flat_map(|slots| iter::once(None).chain(slots.map(Some)));
        let first = steps.by_ref().take(STEPS as usize + 1).flatten();
        let mut slots: Vec<u32> = first.filter(|slot| range.contains(slot)).collect();
        steps.next().is_none().then(|| {
            slots.sort_unstable();
            slots
        })
    }

    /// Returns the page, and the slot to go on from: `stop`, unless a match did not fit.
    fn fill_page(
        &self,
        query: &Query,
        slots: impl IntoIterator<Item = u32>,
        stop: u32,
    ) -> (Vec<PendingTimer>, u32) {
        let mut matches = slots.into_iter().filter(|&slot| {
            self.glance(slot).is_some_and(|(event, owner)| {
                let has_owner = |root| owner.is_some_and(|owner| self.is_within(owner, root));
                query.owner.is_none_or(has_owner) && query.wants_kind(event.kind())
            })
        });
        let page = matches.by_ref().take(query.page_size.max(1) as usize);
        let timers = page.map(|slot| self.listed(slot)).collect();
        (timers, matches.next().unwrap_or(stop))
    }

    fn listed(&self, slot: u32) -> PendingTimer {
        let timer = self.describe(slot);
        let links = timer.state.links;
        let key_of = |party: Option<Owner>| self.owner_key(party?);
        let countdown = timer.state.countdown;
        let deadline = match timer.is_waiting {
            true => Tick::LAST_DEADLINE,
            false => countdown.timing.deadline(),
        };
        let late = self.now() - deadline;
        PendingTimer {
            id: timer.id,
            kind: KindName::new(timer.event.kind()).as_str().to_owned(),
            deadline,
            late: late - countdown.fine.time_held,
            priority: match timer.lane {
                Lane::Ordinary => Urgency::Ordinary,
                Lane::Urgent if late < URGENCY_LAPSES => Urgency::Urgent,
                Lane::Urgent => Urgency::Lapsed,
            },
            sequence: timer.sequence,
            paused: timer.state.standing == Standing::Frozen,
            repeats: timer.state.rhythm.is_some(),
            key: links.key,
            owner_key: key_of(links.owner),
            target_key: key_of(links.target),
            tie_key: key_of(links.tie),
            owner_path: links.owner.map_or_else(Vec::new, |it| self.path_of(it)),
            held: links.owner.is_some_and(|owner| self.owner_is_held(owner)),
            effective_time_scale: countdown.fine.speed.scale(),
            pauses_tie: links.restraint == Some(Restraint::Pause),
            holds_tie: links.restraint == Some(Restraint::Hold),
            waiting: timer.is_waiting,
        }
    }
}
