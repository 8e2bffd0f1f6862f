use pulsewheel::{EventId, Owner};

use crate::*;

#[test]
fn ties_keep_their_order() {
    let mut world = world();
    for (text, delay) in [("X", 300), ("Y", 300), ("Z", 300), ("W", 44)] {
        world.schedule(after(delay), say(text)).unwrap();
    }
    run_until(&mut world, 10);
    assert_eq!(
        run_until(&mut restored(&world), 999),
        "W@44 X@300 Y@300 Z@300"
    );
}

#[test]
fn thirty_days_stay_thirty_days() {
    let mut world = world();
    let month = Rate::new(20)
        .unwrap()
        .ticks(Duration::from_millis(2_592_000_000));
    let id = world.schedule(month, say("rent")).unwrap();
    assert_eq!(restored(&world).remaining(id), Some(Ticks(51_840_000)));
}

#[test]
fn a_repeat_goes_on_with_the_time_that_it_had_left() {
    let mut world = world();
    world
        .repeat(after(72_000), Every::rate(Ticks(72_000)), say("toll"))
        .unwrap();
    run_until(&mut world, 16_000);
    assert_eq!(
        run_until(&mut restored(&world), 150_000),
        "toll@72000 toll@144000"
    );
}

#[test]
fn a_paused_timer_stays_paused() {
    let mut world = world();
    let id = world.schedule(after(100), say("x")).unwrap();
    run_until(&mut world, 30);
    world.pause(id).unwrap();
    assert_eq!(world.pending().count(), 1);

    let mut world = restored(&world);
    assert_eq!(run_until(&mut world, 500), "");
    world.resume(id).unwrap();
    assert_eq!(run_until(&mut world, 999), "x@570");
}

#[test]
fn start_up_code_cannot_arm_a_restored_key_again() {
    let arm = |world: &mut World| world.repeat(after(60).key(1), Every::rate(Ticks(60)), say("x"));
    let mut world = world();
    let id = arm(&mut world).unwrap();
    run_until(&mut world, 25);

    let mut world = restored(&world);
    assert_eq!(arm(&mut world).unwrap_err().reason, Error::Duplicate(id));
    assert_eq!(run_until(&mut world, 150), "x@60 x@120");
}

#[test]
fn an_owner_whose_entity_is_gone_can_be_found_and_removed() {
    let mut world = world();
    for (key, text) in [(1, "kept"), (2, "gone")] {
        let owner = world.add_owner(key);
        world.schedule(after(5).owner(owner), say(text)).unwrap();
    }
    let mut world = restored(&world);
    let (gone, _) = world.owners().find(|&(_, key)| key == 2).unwrap();
    world.remove_owner(gone).unwrap();
    assert_eq!(run_until(&mut world, 9), "kept@5");
}

#[test]
fn an_open_pass_cannot_be_saved() {
    let mut world = world();
    assert!(world.next_due().is_none());
    assert_eq!(world.snapshot(), Err(SnapshotError::PassOpen));
    world.advance();
    assert!(world.snapshot().is_ok());
}

#[test]
fn events_that_are_not_saved_are_left_out_with_their_keys_and_their_ids_finished() {
    let mut world = world();
    let swing = world.schedule(after(1).key(1), Action::Swing).unwrap();
    world.schedule(after(1), Action::Think).unwrap();
    world.schedule(after(1), say("kept")).unwrap();

    let mut world = restored(&world);
    assert_eq!(world.cancel(swing), Err(Error::Inactive));
    assert_ne!(world.schedule(after(2).key(1), say("new")).unwrap(), swing);
    assert_eq!(run_until(&mut world, 9), "kept@1 new@2");
}

#[test]
fn every_timer_loads_whatever_the_settings() {
    let original = rich_world();
    let config = Config::default()
        .max_pending(1)
        .seed(99)
        .start_at(Tick(u64::MAX))
        .tag(1);
    let copy = World::restore(&original.snapshot().unwrap(), config).unwrap();
    assert_eq!(copy.snapshot(), original.snapshot());
}

#[test]
fn priorities_can_be_switched_across_a_restore() {
    let mut world = world();
    world.schedule(after(1), say("a")).unwrap();
    world.schedule(after(1).urgent(), say("b")).unwrap();
    let config = Config::unbounded().priorities(false);
    let mut flat = World::restore(&world.snapshot().unwrap(), config).unwrap();
    assert_eq!(run_until(&mut restored(&flat), 9), "b@1 a@1");
    assert_eq!(run_until(&mut flat, 9), "a@1 b@1");
}

#[test]
fn equal_calls_give_equal_bytes() {
    assert_eq!(rich_world().snapshot(), rich_world().snapshot());
}

#[test]
fn a_scheduler_restored_at_random_issues_the_same_ids_jitter_and_order() {
    for seed in 0..30 {
        let play = |restore_percent: u8| {
            let config = Config::default()
                .tag(1)
                .seed(seed)
                .event_budget(3)
                .catch_up_events(2);
            let mut world = Scheduler::with_clock(config, ManualClock::new()).unwrap();
            let mut dice = fastrand::Rng::with_seed(seed);
            let mut log = Vec::new();
            for event in 0..400_u64 {
                if dice.u8(..100) < restore_percent {
                    let bytes = world.snapshot().unwrap();
                    world =
                        Scheduler::restore_with_clock(&bytes, config, ManualClock::new()).unwrap();
                }
                let owner = world.add_owner(dice.u64(..12));
                let every = Every::rate(Ticks(dice.u64(1..9)))
                    .jitter(Ticks(3))
                    .times(dice.u32(1..9));
                let every = if dice.bool() { every.spread() } else { every };
                let id = world
                    .repeat(after(dice.u64(..20)).owner(owner), every, event)
                    .unwrap();
                let cancelled = (dice.u8(..12) == 0).then(|| world.remove_owner(owner));
                let mut fired = Vec::new();
                let report = world.run_tick(|_, run| fired.push(run));
                log.push((owner, id, cancelled, fired, report));
            }
            log
        };
        assert!(play(0) == play(20), "seed {seed}");
    }
}

#[test]
fn ids_and_owners_survive_json_and_plain_integers() {
    let mut world = world();
    let owner = world.add_owner(1);
    let id = world.schedule(after(1), say("x")).unwrap();
    let json = serde_json::to_string(&(id, owner)).unwrap();
    assert_eq!(
        serde_json::from_str::<(EventId, Owner)>(&json).unwrap(),
        (id, owner)
    );
    assert_eq!(EventId::from_bits(id.to_bits()), Some(id));
    assert_eq!(Owner::from_bits(owner.to_bits()), Some(owner));
    assert_eq!(
        [EventId::from_bits(0), EventId::from_bits(u128::MAX)],
        [None, None]
    );
}

#[test]
fn an_event_type_can_gain_variants_and_fields_between_releases_of_a_game() {
    #[derive(Clone, Debug, PartialEq, Deserialize)]
    enum Later {
        Added,
        Poison {
            #[serde(default)]
            lethal: bool,
            damage: u32,
        },
    }
    impl Event for Later {}

    let mut world = world();
    let id = world
        .schedule(after(1), Action::Poison { damage: 4 })
        .unwrap();
    let later = Scheduler::<Later>::restore(&world.snapshot().unwrap(), Config::default()).unwrap();
    assert_eq!(
        later.get(id),
        Some(&Later::Poison {
            lethal: false,
            damage: 4
        })
    );

    world.schedule(after(1), say("x")).unwrap();
    let error =
        Scheduler::<Later>::restore(&world.snapshot().unwrap(), Config::default()).unwrap_err();
    assert!(
        error.to_string().contains("unknown variant `Say`"),
        "{error}"
    );
}

#[test]
fn a_restored_copy_of_a_shrunk_scheduler_issues_the_same_ids() {
    let mut world = late_world();
    let mut copy = restored(&world);
    for key in 10..5_000 {
        let [here, there] = [&mut world, &mut copy].map(|world| {
            let owner = world.add_owner(key);
            (owner, world.schedule(after(1), say("spark")).unwrap())
        });
        assert_eq!(here, there);
    }
}
