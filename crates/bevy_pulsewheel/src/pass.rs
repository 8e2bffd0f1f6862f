//! One step's pass.

use bevy_ecs::prelude::*;
use pulsewheel::routine::Routine;
use pulsewheel::{EventId, Fired, Scheduler, Ticks};

use crate::entities::{catch_up, catch_up_with_all};
use crate::payload::{Content, Kind, Payload};
use crate::shelves::Ticket;
use crate::warming::Upcoming;
use crate::{Firing, Timers};

/// Any more beats of one repeat in one step count as missed.
const MOST_BEATS: u64 = 1_000;

/// Commands are applied after each event, so a despawn cancels timers that are due later in this pass.
pub(crate) fn run_pass(world: &mut World) {
    catch_up_with_all(world);
    let mut upcoming = Upcoming::default();
    loop {
        upcoming.read_if_full(world.entities());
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
        if let Some(payload) = timers.scheduler.upcoming_event()
            && let Content::Event(_, ticket, entity) = payload.content
        {
            timers.shelves.prefetch(ticket);
            upcoming.push(entity);
        }
        let (kind, ticket) = match fired.event.content {
            Content::Event(kind, ticket, entity) => {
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
        let firing = Firing {
            id: fired.event.id(fired.id),
            late: fired.late,
            missed: fired.missed - more_beats,
            last: fired.last,
        };
        if fired.last {
            timers.release_id(&fired.event);
        }
        timers.firing = Some(firing);
        (kind.deliver)(world, ticket, &firing);
        if more_beats > 0 {
            beat_again(world, fired.id, (kind, ticket), firing, more_beats);
        }
    }
}

/// It stops once the repeat has been cancelled, paused or held.
#[inline(never)]
fn beat_again(
    world: &mut World,
    timer: EventId,
    (kind, ticket): (&Kind, Ticket),
    mut firing: Firing,
    beats: u64,
) {
    firing.missed = 0;
    for _ in 0..beats {
        catch_up(world);
        let timers = world.resource_mut::<Timers>().into_inner();
        let info = timers.scheduler.info(timer);
        let Some(every) = info.and_then(|it| it.every.filter(|_| !it.paused && !it.held)) else {
            return;
        };
        firing.last = every.runs_left() == Some(1);
        match every.runs_left() {
            Some(1) => _ = (timers.scheduler.cancel(timer)).map(|it| timers.release_id(&it)),
            Some(left) => _ = timers.scheduler.set_every(timer, every.times(left - 1)),
            None => {}
        }
        timers.firing = Some(firing);
        (kind.deliver)(world, ticket, &firing);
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
