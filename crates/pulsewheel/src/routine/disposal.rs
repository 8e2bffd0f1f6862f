//! Running a routine's destructors: which world they are lent, and in what order children end.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

use scoped_tls_hkt::scoped_thread_local;

use super::task::{Body, Task};
use super::turn::lend;

scoped_thread_local!(static mut OFFERED: dyn Any);

/// Down to this depth, a child ends at the moment that its handle is dropped.
const DEEPEST: u32 = 32;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static PUT_OFF: RefCell<Vec<(Arc<Task>, Body)>> = const { RefCell::new(Vec::new()) };
}

/// Drops what a cancel returned, and lends the world to the destructors of the routines in it, so
/// that their [`try_with`](super::Cx::try_with) succeeds. If it is simply dropped, they go without.
///
/// ```
/// # use pulsewheel::routine::{self, Routine};
/// # struct World { scheduler: pulsewheel::Scheduler<Routine<World>> }
/// # fn despawn(world: &mut World, orc: pulsewheel::Owner) -> Result<(), pulsewheel::Error> {
/// let timers = world.scheduler.remove_owner(orc)?;
/// routine::drop_with_world(world, timers);
/// # Ok(())
/// # }
/// ```
pub fn drop_with_world<W: 'static>(world: &mut W, cancelled: impl Sized) {
    OFFERED.set(world, || drop(cancelled));
}

/// Ends a routine whose event has been dropped. That may happen during the turn of another world's
/// routine, so it has only a world that was offered.
pub(super) fn end_cancelled(task: &Arc<Task>) {
    struct NoWorld;
    let end = |world: &mut dyn Any| _ = lend(world, || task.end());
    match OFFERED.is_set() {
        true => OFFERED.with(end),
        false => end(&mut NoWorld),
    }
}

/// Dropping a routine drops its children, and they theirs. This keeps a long line of them from
/// overflowing the stack.
pub(super) fn dispose(task: &Arc<Task>, body: Body) {
    let depth = DEPTH.get();
    if depth == DEEPEST {
        // The list is gone while the thread ends, and then the body is dropped here.
        _ = PUT_OFF.try_with(|list| list.borrow_mut().push((Arc::clone(task), body)));
        return;
    }
    DEPTH.set(depth + 1);
    task.destroy(body);
    while depth + 1 == DEEPEST
        && let Ok(Some((task, body))) = PUT_OFF.try_with(|list| list.borrow_mut().pop())
    {
        task.destroy(body);
    }
    DEPTH.set(depth);
}
