//! Tells a string literal, whose address alone says what it holds, from text that may change.

use std::ffi::c_char;
use std::ops::Range;
use std::sync::LazyLock;

/// Only the program's own count, as a shared library can be unloaded. False is always safe.
pub(crate) fn is_literal(text: *const c_char) -> bool {
    static READ_ONLY: LazyLock<Vec<Range<usize>>> = LazyLock::new(read_only_segments);
    READ_ONLY.iter().any(|range| range.contains(&text.addr()))
}

#[cfg(target_os = "linux")]
fn read_only_segments() -> Vec<Range<usize>> {
    use std::ffi::{c_int, c_void};

    /// The program is the first object, so this ends the walk at once.
    unsafe extern "C" fn note(
        object: *mut libc::dl_phdr_info,
        _: usize,
        ranges: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes one object, and `ranges` is the vector below.
        let (object, ranges) = unsafe { (&*object, &mut *ranges.cast::<Vec<Range<usize>>>()) };
        // SAFETY: it has that many headers.
        let segments =
            unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
        for segment in segments {
            if segment.p_type == libc::PT_LOAD && segment.p_flags & libc::PF_W == 0 {
                let start = object.dlpi_addr.wrapping_add(segment.p_vaddr) as usize;
                ranges.push(start..start + segment.p_memsz as usize);
            }
        }
        1
    }

    let mut ranges = Vec::new();
    // SAFETY: `note` takes such a vector, which outlasts the call.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut ranges).cast()) };
    ranges
}

#[cfg(not(target_os = "linux"))]
fn read_only_segments() -> Vec<Range<usize>> {
    Vec::new()
}

#[cfg(test)]
mod tests {
    use std::ffi::CString;
    use std::sync::atomic::AtomicU8;

    use super::*;

    #[test]
    fn only_text_that_cannot_change_is_a_literal() {
        static GLOBAL: AtomicU8 = AtomicU8::new(1);
        let (local, allocated) = ([0; 4], CString::new("poison").unwrap());
        let changeable = [
            GLOBAL.as_ptr().cast_const().cast(),
            local.as_ptr(),
            allocated.as_ptr(),
        ];
        assert_eq!(changeable.map(is_literal), [false; 3]);
        assert_eq!(is_literal(c"poison".as_ptr()), cfg!(target_os = "linux"));
    }
}
