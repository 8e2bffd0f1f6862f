use crate::*;

const FILL: &str = r"saved.gold, saved.ratio, saved.open = 7, 0.5, true saved.names = { 'Ada', 'b\0\255', [false] = {} }";
const CHECK: &str = r"assert(math.type(saved.gold) == 'integer' and saved.gold == 7 and saved.ratio == 0.5 and saved.open)
    assert(saved.names[1] == 'Ada' and saved.names[2] == 'b\0\255' and next(saved.names[false]) == nil)";
const SAMPLE: &[u8] = include_bytes!("v1.saved");

#[test]
fn the_version_1_sample_opens_whole_and_is_what_is_written() {
    let mut world = World::running("");
    world.scripts.restore("mob", SAMPLE).unwrap();
    world.load(CHECK).unwrap();
    assert_eq!(world.scripts.collect_saved(9), []);
    assert_eq!(
        World::running(FILL).scripts.collect_saved(9),
        [("mob".into(), SAMPLE.into())]
    );
}

#[test]
fn the_table_outlasts_a_reload_and_an_unload() {
    let mut world = World::running(FILL);
    world.load(CHECK).unwrap();
    world.scripts.clone().unload(&mut world, "mob");
    assert_eq!(world.scripts.collect_saved(9).len(), 1);
    world.load(CHECK).unwrap();
}

#[test]
fn only_changed_tables_are_collected_and_they_take_turns() {
    let mut world = World::running("");
    let (scripts, mut order) = (world.scripts.clone(), String::new());
    for name in ["a", "b", "c"] {
        scripts
            .load(
                &mut world,
                name,
                b"every(1, function() saved.n = (saved.n or 0) + 1 end)",
            )
            .unwrap();
    }
    scripts
        .load(&mut world, "idle", b"every(1, function() end)")
        .unwrap();
    world.ticks(1);
    for _ in 0..3 {
        world.ticks(1);
        order.extend(scripts.collect_saved(2).into_iter().map(|(name, _)| name));
    }
    assert_eq!(order, "abcabc");
    assert_eq!(
        [
            scripts.collect_saved(9).len(),
            scripts.collect_saved(9).len()
        ],
        [1, 0]
    );
}

#[test]
fn what_cannot_be_saved_is_reported_with_its_place() {
    for (source, why) in [
        ("saved.a = { print }", "saved.a[1] is a function"),
        (
            "saved.me = saved",
            "saved.me is a table that contains itself",
        ),
        (
            "for _ = 1, 40 do saved = { saved } end",
            "more than 32 tables deep",
        ),
        (
            "for _ = 1, 30 do saved = { saved, saved } end",
            "over the limit of 1048576 bytes",
        ),
        ("saved = 5", "saved must be a table"),
    ] {
        let world = World::running(source);
        assert_eq!(world.scripts.collect_saved(9), []);
        let error = world.scripts.stats().remove(0).last_error.unwrap();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn damaged_bytes_never_panic_and_cut_or_newer_ones_change_nothing() {
    let mut world = World::running(FILL);
    (0..SAMPLE.len())
        .for_each(|length| assert!(world.scripts.restore("mob", &SAMPLE[..length]).is_err()));
    assert_fails(
        world.scripts.restore("mob", b"PWLS\x02\x04\x00"),
        "version 2",
    );
    world.load(CHECK).unwrap();

    let mut dice = fastrand::Rng::with_seed(1);
    for _ in 0..2_000 {
        let mut bytes = SAMPLE.to_vec();
        bytes[dice.usize(..SAMPLE.len())] = dice.u8(..);
        assert!(matches!(
            world.scripts.restore("mob", &bytes),
            Ok(()) | Err(Error::Invalid(_))
        ));
    }
}
