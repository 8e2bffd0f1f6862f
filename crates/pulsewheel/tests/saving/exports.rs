use crate::*;

fn mage_export() -> Vec<u8> {
    let world = rich_world();
    world.export_owner(world.find_owner(1).unwrap()).unwrap()
}

#[test]
fn timers_arrive_with_their_time_keys_pauses_repeats_and_links() {
    let mut there = world();
    run_until(&mut there, 1_000);
    let [wand, orc, mage] = [3, 2, 1].map(|key| there.add_owner(key));
    let imported = there.import_owner(mage, &mage_export()).unwrap();
    assert_eq!((imported.timers.len(), imported.orphans.len()), (3, 0));
    there.check_invariants().unwrap();

    let cast = there.info(there.find(Some(mage), 8).unwrap()).unwrap();
    assert_eq!(
        (cast.target, cast.tie, cast.urgent),
        (Some(orc), Some(wand), true)
    );
    let runs = "Poison { damage: 4 }@1002 Poison { damage: 4 }@1005 cast@1008";
    assert_eq!(run_until(&mut there, 2_000), runs);
    there.resume(there.find(Some(mage), 9).unwrap()).unwrap();
    assert_eq!(run_until(&mut there, 3_000), "haste@2030");
}

#[test]
fn a_timer_whose_target_or_tie_is_gone_is_handed_back() {
    for (present, missing) in [(2, 3), (3, 2)] {
        let mut there = world();
        let [mage, _] = [1, present].map(|key| there.add_owner(key));
        let imported = there.import_owner(mage, &mage_export()).unwrap();
        let [orphan] = &imported.orphans[..] else {
            panic!("{imported:?}")
        };
        assert_eq!(
            (&orphan.event, orphan.remaining, orphan.missing),
            (&say("cast"), Ticks(8), missing)
        );
        assert_eq!(there.len(), 2);
    }
}

#[test]
fn a_refused_import_changes_nothing() {
    let mut there = World::with_config(Config::default().max_pending(3)).unwrap();
    let [mage, _, _] = [1, 2, 3].map(|key| there.add_owner(key));
    let refusal = |there: &mut World| {
        let before = there.snapshot();
        let error = there.import_owner(mage, &mage_export()).unwrap_err();
        assert_eq!(there.snapshot(), before);
        error
    };
    let holder = there
        .schedule(after(1).owner(mage).key(9), say("x"))
        .unwrap();
    assert_eq!(
        refusal(&mut there),
        SnapshotError::Refused(Error::Duplicate(holder))
    );
    there.replace(holder, after(1), say("x")).unwrap();
    assert_eq!(refusal(&mut there), SnapshotError::Refused(Error::Full));
    there.remove_owner(mage).unwrap();
    assert_eq!(
        refusal(&mut there),
        SnapshotError::Refused(Error::DeadOwner)
    );
}

#[test]
fn an_import_may_use_the_last_room_for_timers() {
    let mut here = world();
    let mage = here.add_owner(1);
    here.schedule(after(1).owner(mage), say("curse")).unwrap();
    let mut there = World::with_config(Config::default().max_pending(1)).unwrap();
    let (bytes, mage) = (here.export_owner(mage).unwrap(), there.add_owner(1));
    there.import_owner(mage, &bytes).unwrap();
    assert_eq!(there.len(), 1);
}

#[test]
fn an_import_may_fill_a_tree_to_its_full_depth_and_no_further() {
    let mut here = world();
    let mage = here.add_owner(1);
    let actions = here.add_child(mage, 7).unwrap();
    here.schedule(after(1).owner(actions), say("cast")).unwrap();
    let bytes = here.export_owner(mage).unwrap();

    let mut there = world();
    let root = there.add_owner(1);
    let line = std::iter::successors(Some(root), |&parent| there.add_child(parent, 0).ok());
    let [.., last_but_one, last] = Vec::from_iter(line)[..] else {
        panic!("a tree has several levels");
    };
    there.import_owner(last_but_one, &bytes).unwrap();
    let refusal = there.import_owner(last, &bytes).unwrap_err();
    assert_eq!(refusal, SnapshotError::Refused(Error::BadParent));
}

#[test]
fn a_backlog_keeps_its_order_even_when_moved_inside_a_pass() {
    let mut world = world();
    let player = world.add_owner(1);
    for (text, delay) in [("d", 3), ("c", 2), ("a", 0), ("b", 1), ("e", 3)] {
        world
            .schedule(after(delay).owner(player), say(text))
            .unwrap();
    }
    world.advance();
    world.advance();
    let bytes = world.export_owner(player).unwrap();
    world.remove_owner(player).unwrap();

    assert!(world.next_due().is_none());
    let player = world.add_owner(1);
    world.import_owner(player, &bytes).unwrap();
    assert_eq!(run_until(&mut world, 9), "a@3 b@3 c@3 d@3 e@3");
}

#[test]
fn a_paused_owner_arrives_paused_and_under_a_new_key_takes_its_own_aim_along() {
    let mut world = world();
    let old = world.add_owner(1);
    world
        .schedule(after(5).owner(old).target(old), say("heal"))
        .unwrap();
    world.schedule(after(5).owner(old), Action::Swing).unwrap();
    world.pause_owner(old).unwrap();
    let bytes = world.export_owner(old).unwrap();

    let new = world.add_owner(2);
    let imported = world.import_owner(new, &bytes).unwrap();
    assert_eq!(imported.owner_pauses, 1);
    assert_eq!(world.info(imported.timers[0]).unwrap().target, Some(new));
    assert_eq!(run_until(&mut world, 20), "");
    world.resume_owner(new).unwrap();
    assert_eq!(run_until(&mut world, 99), "heal@25");
}
