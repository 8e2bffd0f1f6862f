#![no_main]

use pulsewheel_fuzz::saved::{exercise, loaders, resealed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for (loader, config) in loaders() {
        if let Ok(restored) = loader.restore(&resealed(bytes), config) {
            exercise(restored.scheduler);
        }
    }
});
