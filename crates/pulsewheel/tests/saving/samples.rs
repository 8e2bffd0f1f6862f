//! Bytes that a release wrote. They must open for ever, so they are never made again.

use pulsewheel::jobs::Cursor;
use pulsewheel::pulse::Gate;
use pulsewheel::{Cut, EventId, Owner};

use crate::*;

#[test]
fn a_version_1_snapshot_opens_whole() {
    let mut world =
        World::restore(include_bytes!("samples/v1.snapshot"), Config::unbounded()).unwrap();
    world.check_invariants().unwrap();
    assert_eq!(world.snapshot(), rich_world().snapshot());
    assert_eq!(
        run_until(&mut world, 200),
        "late@101 Poison { damage: 4 }@103 growl@103 Poison { damage: 4 }@106 cast@109 growl@116 growl@126"
    );
    world.resume_owner(world.find_owner(5).unwrap()).unwrap();
    world
        .resume(world.find(world.find_owner(1), 9).unwrap())
        .unwrap();
    assert_eq!(
        run_until(&mut world, 1 << 51),
        "wake@206 haste@230 doom@1125899906842624"
    );
}

#[test]
fn a_version_2_snapshot_opens_with_its_lateness() {
    let mut world =
        World::restore(include_bytes!("samples/v2.snapshot"), Config::unbounded()).unwrap();
    world.check_invariants().unwrap();
    assert_eq!(world.snapshot(), late_world().snapshot());
    let mut runs = Vec::new();
    while !world.is_empty() {
        if world.now() == Tick(120) {
            let ids = Vec::from_iter(world.pending().map(|(id, _)| id));
            ids.into_iter().for_each(|id| world.resume(id).unwrap());
            world.resume_owner(world.find_owner(1).unwrap()).unwrap();
        }
        world.run_tick(|world, fired| runs.push((fired.event, world.now().0, fired.late.0)));
    }
    let expected = [
        ("overdue", 110, 8),
        ("delayed", 114, 10),
        ("paused", 120, 9),
        ("wake", 120, 7),
    ];
    assert_eq!(
        runs,
        expected.map(|(text, tick, late)| (say(text), tick, late))
    );
}

#[test]
fn a_version_1_export_opens_whole() {
    let mut world = world();
    let [mage, ..] = [1, 2, 3].map(|key| world.add_owner(key));
    world
        .import_owner(mage, include_bytes!("samples/v1.export"))
        .unwrap();
    world.resume(world.find(Some(mage), 9).unwrap()).unwrap();
    assert_eq!(
        run_until(&mut world, 99),
        "Poison { damage: 4 }@2 Poison { damage: 4 }@5 cast@8 haste@30"
    );
}

#[test]
fn a_version_3_snapshot_opens_with_its_trees_holds_and_scales() {
    let mut world =
        World::restore(include_bytes!("samples/v3.snapshot"), Config::unbounded()).unwrap();
    world.check_invariants().unwrap();
    assert_eq!(world.snapshot(), dungeon_world().snapshot());
    assert_eq!(world.rate(), Some(rate(20)));
    let buffs = world.find_child(world.find_owner(1).unwrap(), BUFFS);
    world.release_owner(buffs.unwrap()).unwrap();
    // The bite has missed two beats, and has 5.3 ticks of work to its next, at 110%.
    assert_eq!(
        run_until(&mut world, 99),
        "bite@5 stun@5 bite@10 bite@16 cast@19 cleave@20 bite@22 fireball@25"
    );
}

#[test]
fn a_version_2_export_opens_with_its_children() {
    let mut world = world();
    let [mage, _] = [1, 2].map(|key| world.add_owner(key));
    (world.import_owner(mage, include_bytes!("samples/v2.export"))).unwrap();
    world.check_invariants().unwrap();
    let buffs = world.find_child(mage, BUFFS).unwrap();
    assert_eq!(run_until(&mut world, 1), "");
    world.release_owner(buffs).unwrap();
    // Out of the dungeon, only the haste of 137% is left.
    assert_eq!(
        run_until(&mut world, 99),
        "bite@1 stun@1 bite@6 bite@12 bite@19 fireball@23"
    );
}

/// What a host keeps in its own save, beside the snapshot.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Values {
    owner: Owner,
    timer: EventId,
    cut: Cut,
    gate: Gate,
    cursor: Cursor<u32>,
}

#[test]
fn a_time_scale_is_its_thousandths_and_is_clamped_when_read() {
    assert_eq!(
        serde_json::to_string(&TimeScale::percent(130)).unwrap(),
        "1300"
    );
    let read = |text| {
        serde_json::from_str::<TimeScale>(text)
            .unwrap()
            .to_thousandths()
    };
    assert_eq!(["1300", "0", "4000000"].map(read), [1_300, 1, 1_000_000]);
}

#[test]
fn version_1_values_mean_what_they_did() {
    let mut world =
        World::restore(include_bytes!("samples/v1.snapshot"), Config::unbounded()).unwrap();
    let (owner, mut gate) = (world.find_owner(1).unwrap(), Gate::default());
    gate.set(Tick(100), Ticks(12));
    let values = Values {
        owner,
        timer: world.find(Some(owner), 8).unwrap(),
        cut: world.run_tick(|_, _| {}).cut,
        gate,
        cursor: Cursor::resume(Some((20, 75))),
    };
    let stored = serde_json::from_str::<Values>(include_str!("samples/values.v1.json"));
    assert_eq!(stored.unwrap(), values);
}
