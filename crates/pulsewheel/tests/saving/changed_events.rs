//! Loading a save in which some events are of a variant that has since been removed.

use pulsewheel::EventId;

use crate::*;

/// `Action`, as an earlier version of the game had it.
#[derive(Clone, Serialize)]
enum OldAction {
    Meteor { damage: u32 },
    Say(String),
}

impl Event for OldAction {}

/// The mage's shout waits for a meteor, whose id is returned.
fn old_world() -> (Scheduler<OldAction>, EventId) {
    let mut old = Scheduler::with_config(Config::unbounded()).unwrap();
    let mage = old.add_owner(1);
    let actions = old.add_child(mage, ACTIONS).unwrap();
    let shout = OldAction::Say("shout".into());
    old.schedule(after(5).owner(actions), shout).unwrap();
    let meteor = after(50).owner(mage).key(8).pausing(actions);
    let meteor = old.schedule(meteor, OldAction::Meteor { damage: 40 });
    (old, meteor.unwrap())
}

#[test]
fn a_removed_variant_fails_the_load_unless_the_host_chooses_to_leave_it_out() {
    let (old, meteor) = old_world();
    let bytes = old.snapshot().unwrap();
    let refused = World::restore(&bytes, Config::unbounded()).unwrap_err();
    assert!(matches!(refused, SnapshotError::Decode(why) if why.contains("Meteor")));

    let restored = (Loader::new().skip_undecodable()).restore(&bytes, Config::unbounded());
    let restored = restored.unwrap();
    let ([lost], mut world) = (&restored.left_out[..], restored.scheduler) else {
        panic!("{:?}", restored.left_out);
    };
    assert_eq!((lost.owner_key, lost.key), (Some(1), Some(8)));
    assert!(lost.to_string().starts_with(
        r#"{"Meteor": {"damage": 40}} with 50 ticks left, of owner 1: unknown variant `Meteor`"#
    ));
    world.check_invariants().unwrap();
    assert_eq!(world.cancel(meteor), Err(Error::Inactive));
    assert_ne!(world.schedule(after(9), say("new")).unwrap(), meteor);
    assert_eq!(run_until(&mut world, 99), "shout@5 new@9");
}

#[test]
fn an_import_can_leave_one_out_too() {
    let (old, _) = old_world();
    let bytes = old.export_owner(old.find_owner(1).unwrap()).unwrap();
    let mut world = world();
    let mage = world.add_owner(7);
    let refused = world.import_owner(mage, &bytes);
    assert!(matches!(refused, Err(SnapshotError::Decode(_))));

    let imported = (Loader::new().skip_undecodable()).import_owner(&mut world, mage, &bytes);
    let lost = &imported.unwrap().left_out[0];
    assert_eq!((lost.owner_key, lost.remaining), (Some(7), Ticks(50)));
    assert_eq!(run_until(&mut world, 99), "shout@5");
}

#[test]
fn what_is_left_out_is_one_line_whatever_its_text() {
    let mut old = Scheduler::new();
    old.schedule(after(1), String::from("two\nlines \x1b[31m"))
        .unwrap();
    let restored = (Loader::new().skip_undecodable())
        .restore::<Action>(&old.snapshot().unwrap(), Config::default());
    let line = restored.unwrap().left_out[0].to_string();
    assert!(
        line.contains("lines") && !line.contains(char::is_control),
        "{line:?}"
    );
}

#[test]
fn every_kind_of_value_reads_the_same_when_events_may_be_left_out() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Rich {
        Unit,
        Numbers(f32, f64, i64, u64, u128, char),
        Fields {
            nothing: Option<()>,
            id: EventId,
            map: std::collections::BTreeMap<u32, Vec<u8>>,
        },
    }
    impl Event for Rich {}

    let mut old = Scheduler::new();
    let id = old.schedule(after(1), Rich::Unit).unwrap();
    let numbers = Rich::Numbers(0.1, 0.1, i64::MIN, u64::MAX, u128::MAX, 'é');
    old.schedule(after(1), numbers).unwrap();
    let (nothing, map) = (None, [(1, vec![2, 3])].into());
    (old.schedule(after(1), Rich::Fields { nothing, id, map })).unwrap();
    let restored = (Loader::new().skip_undecodable())
        .restore::<Rich>(&old.snapshot().unwrap(), Config::default())
        .unwrap();
    assert_eq!(restored.left_out, []);
    assert!(restored.scheduler.pending().eq(old.pending()));
}
