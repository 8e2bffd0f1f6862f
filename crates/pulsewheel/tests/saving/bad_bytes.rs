use crate::*;

fn restore(bytes: &[u8]) -> Result<World, SnapshotError> {
    World::restore(bytes, Config::default())
}

fn import(bytes: &[u8]) -> Result<World, SnapshotError> {
    let mut world = world();
    let [mage, ..] = [1, 2, 3].map(|key| world.add_owner(key));
    world.import_owner(mage, bytes).map(|_| world)
}

type Load = fn(&[u8]) -> Result<World, SnapshotError>;

fn restore_forgivingly(bytes: &[u8]) -> Result<World, SnapshotError> {
    let loader = Loader::new().rescale().skip_undecodable();
    Ok((loader.restore(bytes, Config::default().rate(rate(30)))?).scheduler)
}

fn formats() -> [(Vec<u8>, Load); 6] {
    let export = |world: World| world.export_owner(world.find_owner(1).unwrap()).unwrap();
    [
        (rich_world().snapshot().unwrap(), restore),
        (export(rich_world()), import),
        (late_world().snapshot().unwrap(), restore),
        (dungeon_world().snapshot().unwrap(), restore),
        (dungeon_world().snapshot().unwrap(), restore_forgivingly),
        (export(dungeon_world()), import),
    ]
}

#[test]
fn every_truncation_is_called_one() {
    for (bytes, load) in formats() {
        for length in 0..bytes.len() {
            assert!(
                matches!(load(&bytes[..length]), Err(SnapshotError::Truncated { .. })),
                "{length}"
            );
        }
    }
}

#[test]
fn every_flipped_bit_and_an_extra_byte_are_refused() {
    for (mut bytes, load) in formats() {
        for bit in 0..bytes.len() * 8 {
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert!(load(&bytes).is_err(), "bit {bit}");
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
        bytes.push(b'\n');
        assert!(matches!(load(&bytes), Err(SnapshotError::Damaged(_))));
    }
}

#[test]
fn a_newer_version_and_the_wrong_format_say_so() {
    let [(mut snapshot, _), (export, _), ..] = formats();
    assert_eq!(
        restore(&export).unwrap_err().to_string(),
        "the bytes are not a pulsewheel snapshot"
    );
    snapshot[4] = 4;
    assert!(matches!(
        restore(&snapshot),
        Err(SnapshotError::Newer {
            found: 4,
            supported: 3,
            ..
        })
    ));
}

/// The checksum is made to match, so that the checks behind it are reached.
#[test]
fn nonsense_with_a_good_checksum_is_refused_or_gives_a_sound_scheduler() {
    // MessagePack for the largest integer, and for an array that claims 2^32 - 1 items.
    let extremes: [&[u8]; 3] = [
        &[0xcf, 255, 255, 255, 255, 255, 255, 255, 255],
        &[0xdd, 255, 255, 255, 255],
        &[0],
    ];
    let mut dice = fastrand::Rng::with_seed(1);
    for (original, load) in formats() {
        let mut loaded = 0;
        for _ in 0..10_000 {
            let mut bytes = original[..original.len() - 4].to_vec();
            let at = dice.usize(16..bytes.len());
            match extremes.get(dice.usize(..6)) {
                Some(extreme) => drop(bytes.splice(at..=at, extreme.iter().copied())),
                None => bytes[at] = dice.u8(..) >> dice.u8(..8),
            }
            let length = bytes.len() as u64 + 4;
            bytes[8..16].copy_from_slice(&length.to_le_bytes());
            bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
            if let Ok(mut world) = load(&bytes) {
                loaded += 1;
                world.check_invariants().unwrap();
                (0..40).for_each(|_| _ = world.run_tick(|_, _| {}));
                world.check_invariants().unwrap();
            }
        }
        assert!(loaded > 100);
    }
}

#[test]
fn an_event_too_deep_to_restore_is_refused_when_saved() {
    #[derive(Clone, Serialize, Deserialize)]
    enum Nested {
        End,
        Inside(Box<Nested>),
    }
    impl Event for Nested {}

    let snapshot = |depth| {
        let mut scheduler = Scheduler::new();
        let event = (0..depth).fold(Nested::End, |inner, _| Nested::Inside(Box::new(inner)));
        scheduler.schedule(Ticks(1), event).unwrap();
        scheduler.snapshot()
    };
    assert!(Scheduler::<Nested>::restore(&snapshot(120).unwrap(), Config::default()).is_ok());
    assert!(matches!(snapshot(200), Err(SnapshotError::Encode(_))));
}
