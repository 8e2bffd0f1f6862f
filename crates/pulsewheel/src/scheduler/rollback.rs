//! Putting a scheduler's state aside in memory, and putting it back. The storage is copied as it
//! lies, free lists and all, which is why ids and order come out the same.

use std::fmt;
use std::mem;
use std::panic::{self, AssertUnwindSafe};

use super::agenda::Agenda;
use super::countdown::Fine;
use super::id::Tag;
use super::pass::Carried;
use super::record::Record;
use super::relations::Relations;
use super::rhythm::{Dealer, Rhythm};
use super::{Event, Scheduler};
use crate::storage::{Arena, Handle, Table};

/// A scheduler's state between two passes, which it can [roll back](Scheduler::roll_back) to.
///
/// It holds the tick, every timer with a clone of its event, the owners, and all else that decides
/// ids and order. It holds no settings and no diagnostics.
pub struct Savepoint<E> {
    /// The scheduler that it came from. It has none while it is half written.
    origin: Option<Tag>,
    carried: Carried,
    timers: Arena<Record, E>,
    agenda: Agenda,
    relations: Relations,
    rhythms: Table<Rhythm>,
    fines: Table<Fine>,
    dealer: Dealer,
}

/// Why a [`Savepoint`] was not taken, or not rolled back to. A refusal changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RollbackError {
    /// A tick is under way: its pass is open, or a pulse has yet to advance.
    #[error("a tick is under way; take savepoints and roll back between ticks")]
    PassOpen,
    /// The [routine](crate::routine) with this name is pending, and a future cannot be cloned.
    #[error("the routine {0:?} is pending, and a savepoint cannot hold a routine")]
    Routine(String),
    /// The savepoint is another scheduler's, or a panic cut its last update short. A scheduler that
    /// was restored from a snapshot is another scheduler.
    #[error("the savepoint was taken from another scheduler, or its last update panicked")]
    Foreign,
}

/// Copies the state from a scheduler to a savepoint, or back. Every field of the scheduler is named
/// here, so a new one does not compile until it has been sorted.
macro_rules! copy_state {
    ($to:expr, $from:expr) => {
        copy_state!(
            $to, $from,
            state: [timers, agenda, relations, rhythms, fines, dealer],
            rest: [
                // Its share of the state is `Carried`.
                pass,
                // Settings and diagnostics.
                max_pending, rate, tempo, rescaled_before, observer, identity, instance,
                // Once set, these suit every state that the scheduler has had.
                has_parts, clone_event,
                // Unused between ticks.
                tick_is_claimed, scratch, paced, moves,
                // Only routines need these.
                watches, unresumed, wakes,
            ]
        )
    };
    ($to:expr, $from:expr, state: [$($state:ident),+], rest: [$($rest:ident,)+]) => {{
        let _ = |Scheduler { $($state: _,)+ $($rest: _),+ }: &Scheduler<E>| ();
        $($to.$state.clone_from(&$from.$state);)+
    }};
}

impl<E: Event + Clone> Scheduler<E> {
    /// Puts the state aside, to [roll back](Self::roll_back) to. Every event is cloned, whatever its
    /// [`Durability`](crate::Durability). It is refused during a tick, and while a
    /// [routine](crate::routine) is pending.
    ///
    /// ```
    /// use pulsewheel::{Scheduler, Ticks};
    ///
    /// let mut scheduler = Scheduler::new();
    /// let fuse = scheduler.schedule(Ticks(10), "the bomb goes off")?;
    /// let savepoint = scheduler.savepoint()?;
    ///
    /// let shot = scheduler.schedule(Ticks(3), "the arrow lands")?;
    /// scheduler.run_tick(|_, _| {});
    ///
    /// scheduler.roll_back(&savepoint)?;
    /// assert_eq!(scheduler.remaining(fuse), Some(Ticks(10)));
    /// assert_eq!(scheduler.schedule(Ticks(3), "the arrow lands")?, shot);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn savepoint(&self) -> Result<Savepoint<E>, RollbackError> {
        self.check_can_be_put_aside()?;
        Ok(Savepoint {
            origin: Some(self.identity),
            carried: self.pass.carried(),
            timers: self.timers.clone(),
            agenda: self.agenda.clone(),
            relations: self.relations.clone(),
            rhythms: self.rhythms.clone(),
            fines: self.fines.clone(),
            dealer: self.dealer.clone(),
        })
    }

    /// [`savepoint`](Self::savepoint), in the room of an old one, which may be any scheduler's. It
    /// allocates only if the scheduler has grown, or if `E::clone` or `E::clone_from` does.
    ///
    /// # Panics
    /// If cloning or dropping an event does. The scheduler is unharmed, and the savepoint is
    /// [`Foreign`](RollbackError::Foreign) until it has been updated again.
    pub fn update_savepoint(&self, savepoint: &mut Savepoint<E>) -> Result<(), RollbackError> {
        self.check_can_be_put_aside()?;
        savepoint.origin = None;
        savepoint.carried = self.pass.carried();
        copy_state!(savepoint, self);
        savepoint.origin = Some(self.identity);
        Ok(())
    }

    /// Returns to a savepoint's state, so that the same calls give the same ids, owners and order as
    /// they did then. Savepoints can be used any number of times and in any order, forwards too.
    ///
    /// An id that was issued after the savepoint will be issued again, perhaps for another timer, so
    /// roll back whatever holds ids as well. Pending [routines](crate::routine) are cancelled.
    /// Settings and diagnostics stay as they are.
    ///
    /// # Panics
    /// If cloning or dropping an event does. The scheduler is then left with no timers and no owners,
    /// and every earlier id is [`Invalid`](crate::Error::Invalid), until a roll back succeeds.
    pub fn roll_back(&mut self, savepoint: &Savepoint<E>) -> Result<(), RollbackError> {
        self.check_is_between_ticks()?;
        if savepoint.origin != Some(self.identity) {
            return Err(RollbackError::Foreign);
        }
        self.instance = Tag::fresh().0;
        self.observer.rolled_back(savepoint.agenda.now);
        self.pass.set_carried(savepoint.carried);
        let copied = panic::catch_unwind(AssertUnwindSafe(|| {
            self.cancel_routines();
            copy_state!(self, savepoint);
        }));
        if let Err(panic) = copied {
            self.agenda = savepoint.agenda.emptied();
            self.relations = Relations::new(Tag::fresh());
            let half_copied = mem::take(&mut self.timers);
            self.disown_wakes();
            drop(half_copied);
            panic::resume_unwind(panic);
        }
        self.disown_wakes();
        Ok(())
    }

    fn check_is_between_ticks(&self) -> Result<(), RollbackError> {
        match self.pass.is_open() || self.tick_is_claimed {
            true => Err(RollbackError::PassOpen),
            false => Ok(()),
        }
    }

    fn check_can_be_put_aside(&self) -> Result<(), RollbackError> {
        self.check_is_between_ticks()?;
        match self.routines().next() {
            Some((_, event)) => Err(RollbackError::Routine(event.kind().to_owned())),
            None => Ok(()),
        }
    }

    /// Each has a watch, so a scheduler that never had one has nothing to look through.
    fn routines(&self) -> impl Iterator<Item = (Handle, &E)> {
        let watched = (self.watches.iter()).filter_map(|(slot, _)| self.timers.get(slot));
        watched.filter_map(|(handle, record, event)| record.is_routine().then_some((handle, event)))
    }

    fn cancel_routines(&mut self) {
        for routine in Vec::from_iter(self.routines().map(|(handle, _)| handle)) {
            drop(self.cancel(self.id(routine)));
        }
    }
}

impl<E> fmt::Debug for Savepoint<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Savepoint")
            .field("now", &self.agenda.now)
            .field("pending", &self.timers.len())
            .field("owners", &self.relations.owners.len())
            .finish_non_exhaustive()
    }
}
