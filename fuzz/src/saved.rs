//! Saved bytes that get past the checksum, and the use that a host would make of what they load.

use pulsewheel::{Config, Event, Every, Scheduler, Tick, Ticks, Timer};
use serde::{Deserialize, Serialize};

/// The events of the checked-in samples.
#[derive(Clone, Serialize, Deserialize)]
pub enum Action {
    Say(String),
    Poison { damage: u32 },
}

impl Event for Action {}

/// With its length and checksum put right.
pub fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if let length @ 20.. = bytes.len() {
        bytes[8..16].copy_from_slice(&(length as u64).to_le_bytes());
        let checksum = crc32fast::hash(&bytes[..length - 4]);
        bytes[length - 4..].copy_from_slice(&checksum.to_le_bytes());
    }
    bytes
}

/// Panics unless it stays sound, and can be saved again, through ordinary use.
pub fn exercise(mut scheduler: Scheduler<Action>) {
    scheduler.check_invariants().unwrap();
    let owners = Vec::from_iter(scheduler.owners().map(|(owner, _)| owner));
    for &owner in &owners {
        scheduler.pause_owner(owner).unwrap();
        scheduler.delay_owner(owner, Ticks(2)).unwrap();
        scheduler.export_owner(owner).unwrap();
        (0..2).for_each(|_| scheduler.resume_owner(owner).unwrap());
        let (timer, every) = (Timer::after(Ticks(1)), Every::rate(Ticks(3)).spread());
        _ = scheduler.repeat(
            timer.owner(owner),
            every.times(2),
            Action::Poison { damage: 1 },
        );
    }
    for _ in 0..12 {
        scheduler.skip_idle(Tick(u64::MAX));
        scheduler.run_tick(|_, _| {});
    }
    _ = scheduler.health().to_string();
    scheduler.shrink_to_fit();
    scheduler.check_invariants().unwrap();
    let bytes = scheduler.snapshot().unwrap();
    for owner in owners {
        scheduler.remove_owner(owner).unwrap();
    }
    scheduler.check_invariants().unwrap();
    if let Ok(copy) = Scheduler::<Action>::restore(&bytes, Config::default()) {
        assert_eq!(copy.snapshot().unwrap(), bytes);
    }
}
