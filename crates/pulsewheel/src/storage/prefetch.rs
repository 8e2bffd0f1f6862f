//! Asking the processor for memory before it is needed.

/// Starts to bring the first cache line of `value` into cache. Where safe Rust reaches no prefetch
/// instruction, `part` picks something to read instead: a read that nobody waits for comes close.
#[inline(always)]
pub(crate) fn prefetch_by<T, P>(value: &T, part: impl FnOnce(&T) -> P) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    {
        _ = part;
        safe_arch::prefetch_t0(value);
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse")))]
    std::hint::black_box(part(value));
}

#[inline(always)]
pub(crate) fn prefetch<T: Copy>(value: &T) {
    prefetch_by(value, |&value| value);
}
