//! What `#[derive(Event)]` writes. Its errors are tested beside the macro.

// Also for the generated code, which must not warn in a host's crate.
#![deny(warnings, unused_qualifications, unused_lifetimes)]

use pulsewheel::Durability::{Ephemeral, Reconstructible, Saved};
use pulsewheel::jobs::{Job, JobEvent, JobRun, Jobs, Outcome};
use pulsewheel::routine::{Cx, Routine};
use pulsewheel::{Callback, Durability, Event, Every, Host, Scheduler, Ticks};

fn facts(event: &impl Event) -> (&str, Durability) {
    (event.kind(), event.durability())
}

#[derive(Clone, Debug, PartialEq, Event)]
#[event(ephemeral)]
struct SwordSwing;

#[test]
fn kinds_are_the_variants_names_in_kebab_case() {
    #[derive(Event)]
    #[expect(non_camel_case_types)]
    enum Action {
        Growl,
        MobAI(()),
        CloseDoor { _at: u32, _by: u32 },
        r#Yield,
        r#loop,
    }
    let door = Action::CloseDoor { _at: 1, _by: 2 };
    assert_eq!(facts(&Action::Growl), ("growl", Saved));
    assert_eq!(facts(&Action::MobAI(())), ("mob-ai", Saved));
    assert_eq!(facts(&door), ("close-door", Saved));
    assert_eq!(facts(&Action::Yield), ("yield", Saved));
    assert_eq!(facts(&Action::r#loop), ("loop", Saved));
}

#[test]
fn a_kind_can_be_given_or_come_from_the_field() {
    struct Spell(String);
    impl Spell {
        fn name(&self) -> &str {
            &self.0
        }
    }

    #[derive(Event)]
    enum Action {
        #[event(kind = "daze")]
        DazeEnds,
        #[event(kind = Spell::name)]
        Cast(Box<Spell>),
        #[event(kind = Event::kind)]
        Parry { r#type: SwordSwing },
    }
    let cast = Action::Cast(Box::new(Spell("fireball".into())));
    let parry = Action::Parry { r#type: SwordSwing };
    assert_eq!(facts(&Action::DazeEnds), ("daze", Saved));
    assert_eq!(facts(&cast), ("fireball", Saved));
    assert_eq!(facts(&parry), ("sword-swing", Saved));
}

#[test]
fn durability_is_the_variants_then_the_forwarded_fields_then_the_types() {
    #[derive(Event)]
    #[event(reconstructible)]
    enum Action {
        Think,
        #[event(saved)]
        Curse,
        #[event(forward)]
        Swing(SwordSwing),
        #[event(forward, ephemeral)]
        Say(&'static str),
        #[event(forward)]
        #[event(kind = "note")]
        Write {
            text: String,
        },
    }
    let write = Action::from(String::from("dear diary"));
    assert_eq!(facts(&Action::Think), ("think", Reconstructible));
    assert_eq!(facts(&Action::Curse), ("curse", Saved));
    assert_eq!(facts(&Action::from(SwordSwing)), ("sword-swing", Ephemeral));
    assert_eq!(facts(&Action::from("hello")), ("hello", Ephemeral));
    assert_eq!(facts(&write), ("note", Saved));
}

#[test]
fn a_job_variant_carries_the_jobs() {
    #[derive(Event)]
    enum Action {
        Sunrise,
        #[event(job)]
        Job(JobRun),
    }
    let (mut scheduler, mut jobs) = (Scheduler::<Action>::new(), Jobs::new());
    let backup = Job::new("backup", Every::rate(Ticks(2)));
    jobs.register(&mut scheduler, backup, |_| Outcome::Done)
        .unwrap();
    for _ in 0..5 {
        Host::run_tick(&mut scheduler, |scheduler, fired| {
            assert_eq!(facts(&fired.event), ("backup", Saved));
            jobs.run(scheduler, fired.event.as_job().unwrap());
        });
    }
    assert_eq!(jobs.health("backup").unwrap().completed, 2);
    assert_eq!(Action::Sunrise.as_job(), None);
}

#[test]
fn a_forwarded_routine_may_name_the_world_that_holds_it() {
    #[derive(Clone, Event)]
    enum Action {
        #[event(forward)]
        Routine(Routine<World>),
    }
    struct World {
        steps: u32,
        scheduler: Scheduler<Action>,
    }
    impl Host for World {
        type Event = Action;
        fn scheduler(&mut self) -> &mut Scheduler<Action> {
            &mut self.scheduler
        }
    }
    let mut world = World {
        steps: 0,
        scheduler: Scheduler::new(),
    };
    let patrol = |cx: Cx<World>| async move { cx.with(|world| world.steps += 1) };
    world.scheduler.spawn(Ticks(0), "patrol", patrol).unwrap();
    world.run_tick(|world, fired| {
        assert_eq!(facts(&fired.event), ("patrol", Ephemeral));
        let Action::Routine(routine) = &fired.event;
        routine.resume(world, &fired);
    });
    assert_eq!(world.steps, 1);
}

#[test]
fn a_struct_is_like_one_variant() {
    #[derive(Event)]
    #[event(kind = "path", reconstructible)]
    struct Route {
        _steps: u32,
    }

    #[derive(Event)]
    #[event(forward)]
    struct Attack(SwordSwing);

    #[derive(Event)]
    #[event(job)]
    struct Chore(JobRun);

    assert_eq!(facts(&SwordSwing), ("sword-swing", Ephemeral));
    assert_eq!(facts(&Route { _steps: 3 }), ("path", Reconstructible));
    assert_eq!(facts(&Attack::from(SwordSwing)), ("sword-swing", Ephemeral));

    let mut scheduler = Scheduler::<Chore>::new();
    let sweep = Job::new("sweep", Every::rate(Ticks(1))).first(Ticks(0));
    Jobs::new()
        .register(&mut scheduler, sweep, |_| Outcome::Done)
        .unwrap();
    let chore = scheduler.next_due().unwrap().event;
    assert_eq!(chore.as_job().unwrap().key(), "sweep");
}

#[test]
fn only_forwarded_parameters_need_be_events() {
    struct World;

    #[derive(Event)]
    enum Action<'a, W, G, const N: usize = 2>
    where
        G: Clone,
    {
        Look(&'a [W; N]),
        #[event(forward)]
        Call(Callback<W>),
        #[event(forward)]
        Game(G),
        #[event(job)]
        Job(JobRun),
    }
    type Ours<'a> = Action<'a, World, SwordSwing>;

    let look = Ours::Look(&[World, World]);
    assert!(matches!(look, Action::Look([World, World])));
    assert_eq!(facts(&look), ("look", Saved));
    assert_eq!(look.as_job(), None);
    assert_eq!(Ours::from(Callback::new("ring", |_, _| {})).kind(), "ring");
    assert_eq!(facts(&Ours::Game(SwordSwing)), ("sword-swing", Ephemeral));
}

#[test]
fn variants_may_be_absent_configured_or_deprecated() {
    #[derive(Event)]
    enum Never {}

    #[derive(Event)]
    enum Action {
        #[cfg(not(test))]
        #[event(job)]
        Absent(NoSuchType),
        #[cfg_attr(test, event(ephemeral))]
        Present,
        #[deprecated]
        #[event(forward)]
        Old(Never),
    }
    assert!(Scheduler::<Never>::new().is_empty());
    assert_eq!(facts(&Action::Present), ("present", Ephemeral));
}

#[test]
fn a_macro_may_supply_the_parts() {
    macro_rules! actions {
        ($parameter:ident, $generic:ty, $plain:ty, $kind:literal, $function:path) => {
            #[derive(Event)]
            enum Action<$parameter> {
                #[event(forward)]
                Game($generic),
                #[event(forward, kind = $kind)]
                Swing($plain),
                #[event(kind = $function)]
                Say(String),
            }
        };
    }
    actions!(G, G, SwordSwing, "attack", String::as_str);
    assert_eq!(Action::Game("open").kind(), "open");
    assert_eq!(Action::<()>::from(SwordSwing).kind(), "attack");
    assert_eq!(Action::<()>::Say("hello".into()).kind(), "hello");
}

#[test]
fn the_hosts_names_do_not_get_in_the_way() {
    #[no_implicit_prelude]
    #[expect(dead_code, non_camel_case_types)]
    mod host {
        struct Option;
        struct Some;
        struct None;
        struct From;
        struct Durability;
        struct JobEvent;
        struct str;
        mod core {}
        mod pulsewheel {}

        #[derive(::pulsewheel::Event)]
        pub(super) enum Event {
            Event,
            #[event(job)]
            From(::pulsewheel::jobs::JobRun),
        }
    }
    assert_eq!(facts(&host::Event::Event), ("event", Saved));
    assert_eq!(host::Event::Event.as_job(), None);
}

#[cfg(feature = "serde")]
#[test]
fn kinds_and_stored_names_are_apart() {
    #[derive(Clone, Debug, PartialEq, Event, serde::Serialize, serde::Deserialize)]
    #[serde(rename_all = "UPPERCASE")]
    enum Action {
        #[event(kind = "curse")]
        #[serde(alias = "Hex")]
        CurseLifts,
        #[serde(skip)]
        #[event(forward)]
        Swing(SwordSwing),
    }
    let stored = serde_json::to_string(&Action::CurseLifts).unwrap();
    assert_eq!(stored, "\"CURSELIFTS\"");

    let mut scheduler = Scheduler::new();
    let curse = scheduler.schedule(Ticks(9), Action::CurseLifts).unwrap();
    scheduler.schedule(Ticks(1), SwordSwing.into()).unwrap();
    let bytes = scheduler.snapshot().unwrap();
    let restored = Scheduler::<Action>::restore(&bytes, Default::default()).unwrap();
    assert_eq!(restored.len(), 1);
    assert_eq!(restored.get(curse).map(facts), Some(("curse", Saved)));
}
