//! Saved bytes that get past the checksum, and the use that a host would make of what they load.

use pulsewheel::{Config, Event, Every, Loader, Rate, Scheduler, Tick, Ticks, TimeScale, Timer};
use serde::{Deserialize, Serialize};

/// More than a tree can be deep.
const MOST_BENT: usize = 20;

/// The events of the checked-in samples.
#[derive(Clone, Serialize, Deserialize)]
pub enum Action {
    Say(String),
    Poison { damage: u32 },
}

impl Event for Action {}

/// Each way to load bytes, with the settings of a scheduler for it.
pub fn loaders() -> [(Loader, Config); 2] {
    let forgiving = Loader::new().rescale().skip_undecodable();
    let at_another_rate = Config::default().rate(Rate::new(30).unwrap());
    [
        (Loader::new(), Config::default()),
        (forgiving, at_another_rate),
    ]
}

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
    for (&owner, &next) in owners.iter().zip(owners.iter().skip(1)).take(MOST_BENT) {
        _ = scheduler.set_parent(owner, Some(next));
        scheduler.hold_owner(owner).unwrap();
        (scheduler.set_time_scale(owner, TimeScale::percent(137))).unwrap();
        scheduler.elapse(next, Ticks(5)).unwrap();
        scheduler.release_owner(owner).unwrap();
        if let Ok(part) = scheduler.add_child(owner, 1) {
            let stun = Timer::after(Ticks(2)).owner(next).pausing(part);
            _ = scheduler.schedule(stun, Action::Poison { damage: 0 });
        }
    }
    scheduler.check_invariants().unwrap();
    for _ in 0..12 {
        scheduler.skip_idle(Tick(u64::MAX));
        scheduler.run_tick(|_, _| {});
    }
    _ = scheduler.health().to_string();
    scheduler.shrink_to_fit();
    scheduler.check_invariants().unwrap();
    let bytes = scheduler.snapshot().unwrap();
    for owner in owners {
        // It may have gone with one above it.
        _ = scheduler.remove_owner(owner);
    }
    assert_eq!(scheduler.health().owners, 0);
    scheduler.check_invariants().unwrap();
    if let Ok(copy) = Scheduler::<Action>::restore(&bytes, Config::default()) {
        assert_eq!(copy.snapshot().unwrap(), bytes);
    }
}
