#![no_main]

use pulsewheel::Scheduler;
use pulsewheel_fuzz::saved::{exercise, resealed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut scheduler, bytes) = (Scheduler::new(), resealed(bytes));
    let [owner, ..] = [1, 2, 3].map(|key| scheduler.add_owner(key));
    // The second time meets the keys of the first.
    for _ in 0..2 {
        let before = scheduler.snapshot();
        if scheduler.import_owner(owner, &bytes).is_err() {
            assert_eq!(scheduler.snapshot(), before);
        }
    }
    if !scheduler.is_empty() {
        exercise(scheduler);
    }
});
