//! Putting every timer aside, and putting them back.

use std::fmt;

use bevy_ecs::entity::{EntityMapper, MapEntities};
use pulsewheel::{RollbackError, Savepoint};

use crate::Timers;
use crate::chores::Chores;
use crate::payload::Payload;
use crate::promises::Promises;
use crate::shelves::Copies;

/// Every timer as it was between two steps. See [`Timers::savepoint`].
pub struct TimerSavepoint {
    scheduler: Savepoint<Payload>,
    events: Copies,
    promises: Promises,
    chores: Chores,
}

/// Why a savepoint could not be taken, or rolled back to. A refusal changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TimerRollbackError {
    /// A timer is pending whose event, of the type with this name, cannot be copied.
    #[error("a timer of {0} cannot be rolled back; register the type with `register_timer_event`")]
    Unregistered(&'static str),
    /// A routine is pending, a pass is running, or the savepoint is another app's.
    #[error(transparent)]
    Scheduler(#[from] RollbackError),
}

impl Timers {
    /// A copy of every timer, for a game that predicts steps and may have to run them again. Take it
    /// beside the copy of your components, outside the pass.
    ///
    /// Each pending event must be of a [registered](crate::RegisterTimerEvent) type, and no routine
    /// may be pending, since a future cannot be copied.
    pub fn savepoint(&self) -> Result<TimerSavepoint, TimerRollbackError> {
        self.check_registered()?;
        let mut savepoint = TimerSavepoint {
            scheduler: self.scheduler.savepoint()?,
            events: Copies::default(),
            promises: Promises::default(),
            chores: Chores::default(),
        };
        self.copy_rest_to(&mut savepoint);
        Ok(savepoint)
    }

    /// [`savepoint`](Self::savepoint), in the room of one that is no longer needed. It allocates
    /// only to grow, or if cloning your events does.
    pub fn update_savepoint(
        &self,
        savepoint: &mut TimerSavepoint,
    ) -> Result<(), TimerRollbackError> {
        self.check_registered()?;
        self.scheduler.update_savepoint(&mut savepoint.scheduler)?;
        self.copy_rest_to(savepoint);
        Ok(())
    }

    /// Goes back to a savepoint. Its timers have their ids again, and the same calls give the same
    /// order of events. Timers and routines that began since are dropped, and are not reported.
    ///
    /// Call it after you have put your entities back, so that it also undoes whatever their hooks
    /// and observers did to timers meanwhile. If any entity came back under another id, then say so
    /// with [`map_entities`](MapEntities::map_entities). One that is still missing at the next step
    /// counts as despawned then.
    pub fn roll_back(&mut self, savepoint: &TimerSavepoint) -> Result<(), TimerRollbackError> {
        self.scheduler.roll_back(&savepoint.scheduler)?;
        self.shelves.copy_from(&savepoint.events);
        self.promises.copy_from(&savepoint.promises);
        self.chores.copy_from(&savepoint.chores);
        self.chores.are_all_stale = true;
        self.recent.clear();
        Ok(())
    }

    fn check_registered(&self) -> Result<(), TimerRollbackError> {
        let unregistered = self.shelves.first_unregistered();
        unregistered.map_or(Ok(()), |name| Err(TimerRollbackError::Unregistered(name)))
    }

    fn copy_rest_to(&self, savepoint: &mut TimerSavepoint) {
        self.shelves.copy_to(&mut savepoint.events);
        savepoint.promises.copy_from(&self.promises);
        savepoint.chores.copy_from(&self.chores);
    }
}

/// For entities that a rollback has spawned again. It reaches each timer's own entities, and those
/// inside events of [registered](crate::RegisterTimerEvent) types. The timers that are mapped to an
/// entity replace any that it has, and one that is mapped to `Entity::PLACEHOLDER` counts as despawned.
impl MapEntities for Timers {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.shelves.map_entities(mapper);
        self.map_owners(mapper);
    }
}

impl fmt::Debug for TimerSavepoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TimerSavepoint")
            .field(&self.scheduler)
            .finish()
    }
}
