//! Scheduling through `Commands` and `EntityCommands`.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use pulsewheel::Error;

use crate::entities::watch_new_owners;
use crate::payload::Payload;
use crate::{Delay, TimerId, Timers};

type Arm = fn(&mut Timers, Delay, Option<u64>, Payload) -> Result<TimerId, Error>;

/// Timers from `Commands` and `EntityCommands`. Through the second, that entity owns the timer.
///
/// The id can be given to a later command at once. A timer whose entity has gone never fires. Any other refusal, such as a
/// repeat of zero ticks, goes to the app's error handler, which by default panics.
#[expect(private_bounds, reason = "the trait is sealed")]
pub trait TimerCommands: Queues {
    /// Triggers `event` once, after `delay`.
    fn trigger_after(
        &mut self,
        delay: impl Into<Delay>,
        event: impl for<'a> Event<Trigger<'a>: Default>,
    ) -> TimerId {
        arm(self, Timers::once, delay.into(), Payload::once(event))
    }

    /// Triggers a clone of `event` each time that `interval` has passed.
    fn trigger_every(
        &mut self,
        interval: impl Into<Delay>,
        event: impl for<'a> Event<Trigger<'a>: Default> + Clone,
    ) -> TimerId {
        arm(
            self,
            Timers::repeat,
            interval.into(),
            Payload::repeated(event),
        )
    }

    /// Cancels a timer, if it is still pending.
    fn cancel_timer(&mut self, id: TimerId) {
        self.enqueue(move |timers| Ok(_ = timers.cancel(id)));
    }
}

impl TimerCommands for Commands<'_, '_> {}
impl TimerCommands for EntityCommands<'_> {}

trait Queues {
    fn owner(&self) -> Option<Entity>;

    fn enqueue(&mut self, work: impl FnOnce(&mut Timers) -> Result + Send + 'static);
}

impl Queues for Commands<'_, '_> {
    fn owner(&self) -> Option<Entity> {
        None
    }

    fn enqueue(&mut self, work: impl FnOnce(&mut Timers) -> Result + Send + 'static) {
        self.queue(|world: &mut World| -> Result {
            let step = world
                .get_resource::<Time<Fixed>>()
                .map(Time::<Fixed>::timestep);
            let mut timers = world
                .get_resource_mut::<Timers>()
                .ok_or("timers need the PulsewheelPlugin")?;
            timers.step = step.unwrap_or(timers.step);
            work(&mut timers)?;
            let unspawned = watch_new_owners(world);
            world.resource_mut::<Timers>().unwatched.extend(unspawned);
            Ok(())
        });
    }
}

impl Queues for EntityCommands<'_> {
    fn owner(&self) -> Option<Entity> {
        Some(self.id())
    }

    fn enqueue(&mut self, work: impl FnOnce(&mut Timers) -> Result + Send + 'static) {
        self.commands().enqueue(work);
    }
}

fn arm(
    commands: &mut (impl Queues + ?Sized),
    arm: Arm,
    mut delay: Delay,
    payload: Payload,
) -> TimerId {
    if let Some(entity) = commands.owner() {
        delay.tie = delay.owner.replace(entity);
    }
    let (id, key) = TimerId::promise(delay.owner);
    let event = payload.type_name();
    commands.enqueue(move |timers| match arm(timers, delay, Some(key), payload) {
        Ok(_) => Ok(()),
        Err(why) => Err(format!("a timer for {event} was refused: {why}").into()),
    });
    id
}
