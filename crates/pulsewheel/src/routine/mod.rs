//! Sequences as straight code: say, wait two seconds, walk, wait to arrive.
//!
//! A routine is `async` Rust on one timer, with no runtime. The timer's event owns the future, so
//! whatever ends the timer ends the routine, and its sleeps are in its owner's time. Start one with
//! [`Scheduler::spawn`](crate::Scheduler::spawn). Its [`Cx`] is its way to the world and to time.
//!
//! ```
//! use pulsewheel::routine::{Cx, Routine};
//! use pulsewheel::{Host, Scheduler, Ticks, Timer};
//!
//! struct World { said: Vec<&'static str>, scheduler: Scheduler<Routine<World>> }
//!
//! impl Host for World {
//!     type Event = Routine<World>;
//!     fn scheduler(&mut self) -> &mut Scheduler<Routine<World>> { &mut self.scheduler }
//! }
//!
//! async fn challenge(cx: Cx<World>) {
//!     cx.with(|world| world.said.push("Halt!"));
//!     cx.sleep(Ticks(8)).await;
//!     cx.with(|world| world.said.push("Who goes there?"));
//! }
//!
//! let mut world = World { said: Vec::new(), scheduler: Scheduler::new() };
//! let guard = world.scheduler.add_owner(17);
//! world.scheduler.spawn(Timer::after(Ticks(0)).owner(guard), "challenge", challenge)?;
//!
//! for _ in 0..=8 {
//!     world.run_tick(|world, fired| fired.event.resume(world, &fired));
//! }
//! assert_eq!(world.said, ["Halt!", "Who goes there?"]);
//! # Ok::<(), pulsewheel::Error>(())
//! ```

mod access;
mod checkpoint;
mod child;
mod cx;
mod disposal;
mod event;
mod signal;
mod sleep;
mod task;
mod turn;

pub use child::Child;
pub use cx::Cx;
pub use disposal::drop_with_world;
pub use event::Routine;
pub use signal::Signal;

#[cfg(feature = "serde")]
pub(crate) use turn::running;
