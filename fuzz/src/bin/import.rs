#![no_main]

use pulsewheel::Scheduler;
use pulsewheel_fuzz::saved::{exercise, loaders, resealed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = resealed(bytes);
    for (loader, config) in loaders() {
        let mut scheduler = Scheduler::with_config(config).unwrap();
        let [owner, _, dungeon] = [1, 2, 3].map(|key| scheduler.add_owner(key));
        scheduler.set_parent(owner, Some(dungeon)).unwrap();
        // The second time meets the children and the keys of the first.
        for _ in 0..2 {
            let before = scheduler.snapshot();
            if loader.import_owner(&mut scheduler, owner, &bytes).is_err() {
                assert_eq!(scheduler.snapshot(), before);
            }
        }
        if !scheduler.is_empty() {
            exercise(scheduler);
        }
    }
});
