//! One step's pass.
//!
//! Commands are applied after each event, so a despawn cancels timers that are due later in the pass.

use bevy_ecs::prelude::*;
use pulsewheel::routine::Routine;
use pulsewheel::{EventId, Fired, Scheduler, Ticks};

use crate::chores::{catch_up, catch_up_with_all};
use crate::payload::{Content, Kind, Payload, Triggered};
use crate::shelves::Ticket;
use crate::warming::Lookahead;
use crate::{Firing, TimerFired, Timers};

/// Any more beats of one repeat in one step count as missed.
const MOST_BEATS: u64 = 1_000;

#[derive(Default)]
pub(crate) struct Pass {
    lookahead: Lookahead,
    /// The repeat that fired last, and how many more beats it has in this step.
    more_beats: Option<(EventId, u64)>,
    /// It waits here so that a `Next` fits in registers.
    routine: Option<Fired<Payload>>,
}

pub(crate) enum Next {
    /// Its timer is the one that is [firing](Timers::firing).
    Event(&'static Kind, Ticket),
    /// A routine, chores or a look at the world.
    Other,
    End,
}

pub(crate) fn run_pass(world: &mut World) {
    catch_up_with_all(world);
    let (mut pass, mut next) = (Pass::default(), Next::Other);
    loop {
        next = match next {
            Next::Event(kind, ticket) => (kind.deliver)(world, &mut pass, ticket),
            Next::Other => {
                if let Some(fired) = pass.routine.take()
                    && let Content::Routine(routine) = &fired.event.content
                {
                    resume(world, routine, &fired);
                }
                pass.lookahead.look(world);
                catch_up(world);
                pass.next(&mut world.resource_mut())
            }
            Next::End => return,
        }
    }
}

/// Delivers an event, and goes on for as long as the next is of the same type. That saves finding
/// the resource twice for each.
pub(crate) fn deliver<E: Triggered>(
    world: &mut World,
    pass: &mut Pass,
    mut ticket: Ticket,
) -> Next {
    let is_batched = world.contains_resource::<Messages<TimerFired<E>>>();
    let mut timers = world.resource_mut::<Timers>().into_inner();
    loop {
        let shelf = timers.shelves.holding::<E>(ticket);
        let event = match timers.firing {
            Some(Firing { last: false, .. }) => shelf.cloned(ticket),
            _ => shelf.take(ticket),
        };
        match timers.firing.filter(|_| is_batched) {
            Some(firing) => _ = world.write_message(TimerFired { event, firing }),
            None => {
                world.trigger(event);
                world.flush();
            }
        }
        timers = world.resource_mut::<Timers>().into_inner();
        match pass.next(timers) {
            Next::Event(_, next) if next.is_beside(ticket) => ticket = next,
            other => return other,
        }
    }
}

impl Pass {
    #[inline(never)]
    fn next(&mut self, timers: &mut Timers) -> Next {
        timers.firing = None;
        if timers.chores.any() || self.lookahead.wants_a_look() {
            return Next::Other;
        }
        if self.more_beats.is_some() {
            return self.next_beat(timers);
        }
        let Some(fired) = timers.scheduler.next_due() else {
            timers.scheduler.advance();
            return Next::End;
        };
        let Content::Event(kind, ticket, entity) = fired.event.content else {
            self.routine = Some(fired);
            return Next::Other;
        };
        self.lookahead.pass(timers, entity);
        timers.recent.note(entity, fired.owner);
        let mut missed = fired.missed;
        // The scheduler calls a beat missed even if it shares its step with one that is on time.
        if missed > 0 && fired.late == Ticks(0) {
            let beats = missed.min(MOST_BEATS - 1);
            (self.more_beats, missed) = (Some((fired.id, beats)), missed - beats);
        }
        timers.firing = Some(Firing {
            id: fired.event.id(fired.id),
            late: fired.late,
            missed,
            last: fired.last,
        });
        if fired.last {
            timers.release_id(&fired.event);
        }
        Next::Event(kind, ticket)
    }

    /// There are no more once the repeat has been cancelled, paused or held.
    #[cold]
    fn next_beat(&mut self, timers: &mut Timers) -> Next {
        let scheduler = &mut timers.scheduler;
        let running = self.more_beats.take().and_then(|(timer, beats)| {
            let info = scheduler.info(timer).filter(|it| !it.paused && !it.held)?;
            Some((timer, beats, info.every?, scheduler.get(timer)?.clone()))
        });
        let Some((timer, beats, every, payload)) = running else {
            return Next::Other;
        };
        let Content::Event(kind, ticket, _) = payload.content else {
            unreachable!("a routine does not repeat");
        };
        self.more_beats = (beats > 1).then_some((timer, beats - 1));
        match every.runs_left() {
            Some(1) => _ = scheduler.cancel(timer).map(|it| timers.release_id(&it)),
            Some(left) => _ = scheduler.set_every(timer, every.times(left - 1)),
            None => {}
        }
        timers.firing = Some(Firing {
            id: payload.id(timer),
            late: Ticks(0),
            missed: 0,
            last: every.runs_left() == Some(1),
        });
        Next::Event(kind, ticket)
    }
}

fn resume(world: &mut World, routine: &Routine<World>, fired: &Fired<Payload>) {
    fn scheduler(world: &mut World) -> &mut Scheduler<Payload> {
        &mut world.resource_mut::<Timers>().into_inner().scheduler
    }
    routine.resume_in(world, scheduler, fired);
    let mut timers = world.resource_mut::<Timers>();
    if timers.scheduler.get(fired.id).is_none() {
        timers.release_id(&fired.event);
    }
    world.flush();
}
