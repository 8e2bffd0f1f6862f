#![no_main]

use pulsewheel::{Config, Scheduler};
use pulsewheel_fuzz::saved::{exercise, resealed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(scheduler) = Scheduler::restore(&resealed(bytes), Config::default()) {
        exercise(scheduler);
    }
});
