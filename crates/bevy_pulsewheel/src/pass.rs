//! One step's pass.

use bevy_ecs::prelude::*;
use pulsewheel::routine::Routine;
use pulsewheel::{EventId, Fired, Scheduler, Ticks};

use crate::entities::{catch_up, catch_up_with_all};
use crate::payload::{Content, Payload};
use crate::warming::Lookahead;
use crate::{Firing, Timers};

/// Any more beats of one repeat in one step count as missed.
const MOST_BEATS: u64 = 1_000;

/// Commands are applied after each event, so a despawn cancels timers that are due later in this pass.
#[inline(never)]
pub(crate) fn run_pass(world: &mut World) {
    catch_up_with_all(world);
    let mut lookahead = Lookahead::default();
    loop {
        lookahead.between_events(world);
        let timers = world.resource_mut::<Timers>().into_inner();
        timers.firing = None;
        if timers.chores.any() {
            catch_up(world);
            continue;
        }
        let Some(fired) = timers.scheduler.next_due() else {
            timers.scheduler.advance();
            return;
        };
        let (kind, ticket) = match fired.event.content {
            Content::Event(kind, ticket, entity) => {
                lookahead.pass(timers, entity);
                timers.recent.note(entity, fired.owner);
                (kind, ticket)
            }
            Content::Routine(ref routine) => {
                resume(world, routine, &fired);
                continue;
            }
        };
        // The scheduler calls a beat missed even if it shares its step with one that is on time.
        let more_beats = match fired.late {
            Ticks(0) => fired.missed.min(MOST_BEATS - 1),
            _ => 0,
        };
        timers.firing = Some(Firing {
            id: fired.event.id(fired.id),
            late: fired.late,
            missed: fired.missed - more_beats,
            last: fired.last,
        });
        if fired.last {
            timers.release_id(&fired.event);
        }
        (kind.deliver)(world, ticket);
        if more_beats > 0 {
            beat_again(world, fired.id, more_beats);
        }
    }
}

/// It stops once the repeat has been cancelled, paused or held.
#[inline(never)]
fn beat_again(world: &mut World, timer: EventId, beats: u64) {
    for _ in 0..beats {
        world.resource_mut::<Timers>().firing = None;
        catch_up(world);
        let timers = world.resource_mut::<Timers>().into_inner();
        let info = timers
            .scheduler
            .info(timer)
            .filter(|it| !it.paused && !it.held);
        let (Some(every), Some(payload)) = (
            info.and_then(|it| it.every),
            timers.scheduler.get(timer).cloned(),
        ) else {
            return;
        };
        match every.runs_left() {
            Some(1) => _ = (timers.scheduler.cancel(timer)).map(|it| timers.release_id(&it)),
            Some(left) => _ = timers.scheduler.set_every(timer, every.times(left - 1)),
            None => {}
        }
        timers.firing = Some(Firing {
            id: payload.id(timer),
            late: Ticks(0),
            missed: 0,
            last: every.runs_left() == Some(1),
        });
        if let Content::Event(kind, ticket, _) = payload.content {
            (kind.deliver)(world, ticket);
        }
    }
}

#[inline(never)]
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
