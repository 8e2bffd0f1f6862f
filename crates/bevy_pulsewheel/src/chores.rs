//! What the resource leaves for when the world is at hand.

use std::collections::VecDeque;
use std::mem;

use bevy_ecs::prelude::*;
use foldhash::HashSet;
use pulsewheel::Owner;
use pulsewheel::routine::drop_with_world;

use crate::following::{out_of_step, read_all};
use crate::payload::Content;
use crate::{CancelledByDespawn, Timers};

#[derive(Default)]
pub(crate) struct Chores {
    /// Owners that are new, or whose entities have changed.
    pub(crate) stale: Vec<Owner>,
    /// After a rollback. The game may still be putting its entities back, until the next step.
    pub(crate) are_all_stale: bool,
    /// New owners, whose despawns are learnt only when they are read. A rollback may have left one's
    /// entity watched, but to act sooner than the first time would change the order of events.
    pub(crate) unwatched: HashSet<Owner>,
    /// Owners that could not be made to follow their entities, and are tried again on each step.
    pub(crate) retried: HashSet<Owner>,
    /// Cancelled timers whose observers or destructors have yet to run.
    pub(crate) ended: VecDeque<(Content, Option<CancelledByDespawn<()>>)>,
    /// Those observers may despawn more. If each such despawn went on with the queue, the stack
    /// would be as deep as the queue is long.
    is_seeing_off: bool,
}

impl Chores {
    #[inline]
    pub(crate) fn any(&self) -> bool {
        !self.stale.is_empty() || self.are_all_stale || self.has_any_to_see_off()
    }

    #[inline]
    pub(crate) fn has_any_to_see_off(&self) -> bool {
        !self.ended.is_empty() && !self.is_seeing_off
    }

    pub(crate) fn copy_from(&mut self, source: &Chores) {
        self.stale.clone_from(&source.stale);
        self.are_all_stale = source.are_all_stale;
        // A set's `clone_from` allocates whenever the two differ in size.
        for (set, source) in [
            (&mut self.unwatched, &source.unwatched),
            (&mut self.retried, &source.retried),
        ] {
            set.clear();
            set.extend(source);
        }
        self.ended.clone_from(&source.ended);
    }
}

fn chores(world: &mut World) -> &mut Chores {
    &mut world.resource_mut::<Timers>().into_inner().chores
}

/// [`catch_up`], for the start of a step or a pass.
pub(crate) fn catch_up_with_all(world: &mut World) {
    let chores = chores(world);
    chores.stale.extend(&chores.retried);
    // A panic may have left it set.
    chores.is_seeing_off = false;
    catch_up(world);
}

#[inline(never)]
pub(crate) fn catch_up(world: &mut World) {
    while chores(world).any() {
        let mut stale = mem::take(&mut chores(world).stale);
        if mem::take(&mut chores(world).are_all_stale) {
            stale.extend(out_of_step(world));
        }
        stale.sort_unstable();
        stale.dedup();
        read_all(world, &stale);
        // Its room is kept.
        stale.clear();
        stale.append(&mut chores(world).stale);
        chores(world).stale = stale;
        see_off_ended(world);
    }
}

/// Reports the timers that despawns have cancelled, and drops routines with the world at hand.
pub(crate) fn see_off_ended(world: &mut World) {
    if !(world.get_resource::<Timers>()).is_some_and(|it| it.chores.has_any_to_see_off()) {
        return;
    }
    chores(world).is_seeing_off = true;
    while let Some(ended) = chores(world).ended.pop_front() {
        match ended {
            (Content::Event(kind, ticket, _), Some(it)) => (kind.report_despawn)(world, ticket, it),
            (routine, _) => drop_with_world(world, routine),
        }
        world.flush();
    }
    chores(world).is_seeing_off = false;
}
