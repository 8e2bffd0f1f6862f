//! Counts what a piece of code asks of the heap.
//!
//! Outside these functions the allocator only tests a thread-local flag, and it passes `realloc`
//! through, so contenders that allocate are timed as they would run without it.

use std::alloc::System;

use mockalloc::{Mockalloc, record_allocs};

#[global_allocator]
static ALLOCATOR: Mockalloc<System> = Mockalloc(System);

/// The heap bytes held by what `build` returns, spare capacity included.
pub(crate) fn bytes_kept<T>(build: impl FnOnce() -> T) -> u64 {
    let mut kept = None;
    let heap = record_allocs(|| kept = Some(std::hint::black_box(build())));
    heap.mem_allocated().saturating_sub(heap.mem_freed())
}

/// How often `work` allocates or reallocates.
pub(crate) fn allocations(work: impl FnOnce()) -> u64 {
    record_allocs(work).num_allocs()
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[test]
    fn scratch_memory_counts_as_an_allocation_but_not_as_kept() {
        let build = || {
            black_box(vec![1_u8; 500]);
            black_box(vec![1_u8; 70])
        };
        assert_eq!(bytes_kept(build), 70);
        assert_eq!(allocations(|| drop(build())), 2);
    }
}
