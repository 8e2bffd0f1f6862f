//! Asking the processor for memory before it is needed.

use prefetch_index::prefetch_index;

/// In bytes.
pub const CACHE_LINE: usize = 64;

/// Starts to bring the first cache line of `value` into cache.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    prefetch_index(std::slice::from_ref(value), 0);
}

/// The address may be anything: nothing is read, and an index need not be within its slice.
#[inline(always)]
pub fn prefetch_address(address: usize) {
    let origin: &[u8] = &[];
    prefetch_index(origin, address.wrapping_sub(origin.as_ptr().addr()));
}
