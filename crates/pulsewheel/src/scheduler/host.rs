//! Running a tick for a world that holds its own scheduler.

use super::{Event, Fired, PassReport, Scheduler};

/// A world that holds its scheduler, so that a handler gets both through one `&mut`.
///
/// ```
/// use pulsewheel::{Host, Scheduler, Ticks};
///
/// struct World { gold: u32, scheduler: Scheduler<u32> }
///
/// impl Host for World {
///     type Event = u32;
///     fn scheduler(&mut self) -> &mut Scheduler<u32> { &mut self.scheduler }
/// }
///
/// let mut world = World { gold: 0, scheduler: Scheduler::new() };
/// world.scheduler.schedule(Ticks(0), 25)?;
/// world.run_tick(|world, fired| world.gold += fired.event);
/// assert_eq!(world.gold, 25);
/// # Ok::<(), pulsewheel::Error>(())
/// ```
pub trait Host {
    /// What its timers carry.
    type Event: Event;

    /// The scheduler. Swap it for another, as for a rollback, only between passes.
    fn scheduler(&mut self) -> &mut Scheduler<Self::Event>;

    /// Hands each due event to `handler` until the pass stops, then advances one tick.
    ///
    /// # Panics
    /// If called from inside a handler. A handler's own panic passes through and loses only its
    /// event: the next call goes on with the same pass, whose time has been running meanwhile.
    #[inline]
    #[track_caller]
    fn run_tick(&mut self, mut handler: impl FnMut(&mut Self, Fired<Self::Event>)) -> PassReport {
        self.scheduler().forbid_if_claimed("run_tick");
        self.scheduler().claim_tick(true);
        let pass = InHandler(self);
        while let Some(fired) = pass.0.scheduler().pull() {
            handler(pass.0, fired);
        }
        drop(pass);
        self.scheduler().advance()
    }
}

/// Lifts the ban on nested calls, also when a handler panics.
struct InHandler<'a, H: Host + ?Sized>(&'a mut H);

impl<H: Host + ?Sized> Drop for InHandler<'_, H> {
    fn drop(&mut self) {
        self.0.scheduler().claim_tick(false);
    }
}

impl<E: Event> Host for Scheduler<E> {
    type Event = E;

    #[inline]
    fn scheduler(&mut self) -> &mut Scheduler<E> {
        self
    }
}

impl<S, E: Event> Host for (S, Scheduler<E>) {
    type Event = E;

    #[inline]
    fn scheduler(&mut self) -> &mut Scheduler<E> {
        &mut self.1
    }
}
