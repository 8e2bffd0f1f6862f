//! Scheduling through `Commands` and `EntityCommands`.

use std::any::type_name_of_val;
use std::borrow::Cow;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use pulsewheel::routine::Cx;
use pulsewheel::{Error, EventId};

use crate::chores::catch_up;
use crate::delay::Length;
use crate::promises::Promise;
use crate::{Delay, TimerId, Timers};

/// Timers from `Commands` and `EntityCommands`. Through the second, that entity owns the timer.
///
/// The id can be cancelled at once. A timer whose entity has gone never fires. Any other refusal, such as a
/// repeat of zero ticks, goes to the app's error handler, which by default panics.
#[expect(private_bounds, reason = "the trait is sealed")]
pub trait TimerCommands: Queues {
    /// Triggers `event` once, after `delay`.
    fn trigger_after(
        &mut self,
        delay: impl Into<Delay>,
        event: impl for<'a> Event<Trigger<'a>: Default>,
    ) -> TimerId {
        arm(self, delay.into(), event, Timers::once)
    }

    /// Triggers a clone of `event` each time that `interval` has passed.
    fn trigger_every(
        &mut self,
        interval: impl Into<Delay>,
        event: impl for<'a> Event<Trigger<'a>: Default> + Clone,
    ) -> TimerId {
        arm(self, interval.into(), event, Timers::repeat)
    }

    /// Starts a routine after `delay`, as [`Timers::spawn_routine`] does.
    fn spawn_routine<F: Future<Output = ()> + Send + 'static>(
        &mut self,
        delay: impl Into<Delay>,
        name: impl Into<Cow<'static, str>>,
        body: impl FnOnce(Cx<World>) -> F + Send + 'static,
    ) -> TimerId {
        let name = name.into();
        arm(self, delay.into(), body, |timers, delay, body| {
            timers.routine(delay, name, body)
        })
    }

    /// Cancels a timer, if it is still pending.
    fn cancel_timer(&mut self, id: TimerId) {
        self.enqueue(move |world| with_timers(world, |timers| Ok(_ = timers.cancel(id))));
    }
}

impl TimerCommands for Commands<'_, '_> {}
impl TimerCommands for EntityCommands<'_> {}

trait Queues {
    fn owner(&self) -> Option<Entity>;

    fn enqueue(&mut self, work: impl FnOnce(&mut World) -> Result + Send + 'static);
}

impl Queues for Commands<'_, '_> {
    fn owner(&self) -> Option<Entity> {
        None
    }

    fn enqueue(&mut self, work: impl FnOnce(&mut World) -> Result + Send + 'static) {
        self.queue(work);
    }
}

impl Queues for EntityCommands<'_> {
    fn owner(&self) -> Option<Entity> {
        Some(self.id())
    }

    fn enqueue(&mut self, work: impl FnOnce(&mut World) -> Result + Send + 'static) {
        self.commands_mut().queue(work);
    }
}

#[inline(always)]
fn with_timers(world: &mut World, work: impl FnOnce(&mut Timers) -> Result) -> Result {
    let missing =
        "timers need the PulsewheelPlugin, and `Timers` must not be in a `resource_scope`";
    let mut timers = world.get_resource_mut().ok_or(missing)?;
    work(&mut timers)?;
    if timers.chores.any() && !timers.chores.are_all_stale {
        catch_up(world);
    }
    Ok(())
}

#[inline]
fn arm<T: Send + 'static>(
    commands: &mut (impl Queues + ?Sized),
    mut delay: Delay,
    carried: T,
    arm: impl FnOnce(&mut Timers, &Delay, T) -> Result<EventId, Error> + Send + 'static,
) -> TimerId {
    let owner = commands.owner();
    let promise = Promise::new();
    let id = TimerId::promised(promise.number());
    commands.enqueue(move |world| {
        let Some(number) = promise.claim() else {
            return Ok(());
        };
        let name = type_name_of_val(&carried);
        let refusal =
            |why: &dyn std::fmt::Display| format!("a timer for {name} was refused: {why}");
        if owner.is_some_and(|entity| !delay.give_to(entity)) {
            return Err(refusal(&"it names more than three entities").into());
        }
        let time = match delay.length {
            Length::Time(_) => world.get_resource().map(Time::<Fixed>::timestep),
            Length::Ticks(_) => None,
        };
        with_timers(world, |timers| {
            timers.set_step(time.unwrap_or(timers.step));
            let timer = arm(timers, &delay, carried).map_err(|why| refusal(&why))?;
            timers.keep_promise(number, timer);
            Ok(())
        })
    });
    id
}
