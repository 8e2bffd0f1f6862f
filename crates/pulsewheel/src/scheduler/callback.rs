//! Closures as events.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::{Event, Fired};

/// An event that is a named closure over the host. Clones share the closure, so it can repeat.
///
/// ```
/// use pulsewheel::{Callback, Host, Scheduler, Ticks};
///
/// struct World { doors_open: u32, scheduler: Scheduler<Callback<World>> }
///
/// impl Host for World {
///     type Event = Callback<World>;
///     fn scheduler(&mut self) -> &mut Scheduler<Callback<World>> { &mut self.scheduler }
/// }
///
/// let mut world = World { doors_open: 1, scheduler: Scheduler::new() };
/// let close = Callback::new("close-door", |world: &mut World, _| world.doors_open -= 1);
/// world.scheduler.schedule(Ticks(0), close)?;
///
/// world.run_tick(Callback::run);
/// assert_eq!(world.doors_open, 0);
/// # Ok::<(), pulsewheel::Error>(())
/// ```
pub struct Callback<H>(Arc<Named<Call<H>>>);

type Call<H> = dyn Fn(&mut H, &Fired<()>) + Send + Sync;

struct Named<F: ?Sized> {
    kind: Cow<'static, str>,
    /// What the layers above send through a scheduler of closures: a job's run.
    cargo: Option<Box<dyn Any + Send + Sync>>,
    call: F,
}

impl<H> Callback<H> {
    /// `call` gets the host, and the facts of the timer that fired: its id, owner and lateness.
    pub fn new(
        kind: impl Into<Cow<'static, str>>,
        call: impl Fn(&mut H, &Fired<()>) + Send + Sync + 'static,
    ) -> Callback<H> {
        Callback(Arc::new(Named {
            kind: kind.into(),
            cargo: None,
            call,
        }))
    }

    /// A callback that stands for `cargo`. `call` runs if the host does not take it out.
    pub(crate) fn carrying(
        kind: String,
        cargo: impl Any + Send + Sync,
        call: impl Fn(&mut H, &Fired<()>) + Send + Sync + 'static,
    ) -> Callback<H> {
        Callback(Arc::new(Named {
            kind: kind.into(),
            cargo: Some(Box::new(cargo)),
            call,
        }))
    }

    pub(crate) fn cargo<T: Any>(&self) -> Option<&T> {
        self.0.cargo.as_deref()?.downcast_ref()
    }

    /// The handler for callbacks: `host.run_tick(Callback::run)` runs a tick of them.
    ///
    /// It cannot run a [job](crate::jobs), and logs a warning if it is given one.
    pub fn run(host: &mut H, fired: Fired<Callback<H>>) {
        fired.event.call(host, &fired);
    }

    /// Calls the closure, for a callback that is one variant of a larger event type.
    pub fn call<E>(&self, host: &mut H, fired: &Fired<E>) {
        (self.0.call)(host, &fired.with_event(()));
    }
}

impl<H> Event for Callback<H> {
    fn kind(&self) -> &str {
        &self.0.kind
    }
}

impl<H> Clone for Callback<H> {
    fn clone(&self) -> Self {
        Callback(Arc::clone(&self.0))
    }
}

impl<H> fmt::Debug for Callback<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Callback").field(&self.kind()).finish()
    }
}
