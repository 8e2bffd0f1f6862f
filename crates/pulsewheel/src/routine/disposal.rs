//! Dropping a routine drops its children, and they theirs. This keeps a long line of them from
//! overflowing the stack.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use super::task::{Body, Task};

/// Down to this depth, a child ends at the moment that its handle is dropped.
const DEEPEST: u32 = 32;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static PUT_OFF: RefCell<Vec<(Arc<Task>, Body)>> = const { RefCell::new(Vec::new()) };
}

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
