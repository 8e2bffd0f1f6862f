//! Closures as events, and the kind that each provided event reports.

use pulsewheel::{Callback, Event, Every, Fired, Host, Scheduler, Ticks};

use crate::support::*;

struct World {
    log: Vec<(&'static str, u64)>,
    scheduler: Scheduler<Callback<World>>,
}

impl Host for World {
    type Event = Callback<World>;

    fn scheduler(&mut self) -> &mut Scheduler<Self::Event> {
        &mut self.scheduler
    }
}

fn log_of(
    timer: pulsewheel::Timer,
    every: Every,
    callback: Callback<World>,
) -> Vec<(&'static str, u64)> {
    let mut world = World {
        log: Vec::new(),
        scheduler: unbounded(),
    };
    world.scheduler.repeat(timer, every, callback).unwrap();
    for _ in 0..20 {
        world.run_tick(Callback::run);
    }
    world.log
}

fn note(text: &'static str) -> Callback<World> {
    Callback::new(text, move |world: &mut World, fired: &Fired<()>| {
        world.log.push((text, fired.due.0))
    })
}

#[test]
fn a_callback_repeats_with_the_whole_world_at_hand() {
    let log = log_of(at(2), Every::rate(Ticks(8)), note("regen"));
    assert_eq!(log, [("regen", 2), ("regen", 10), ("regen", 18)]);
}

#[test]
fn a_callback_can_cancel_itself_and_schedule_another() {
    let fuse = Callback::new("fuse", |world: &mut World, fired: &Fired<()>| {
        world.scheduler.cancel(fired.id).unwrap();
        world.scheduler.schedule(after(3), note("bang")).unwrap();
    });
    assert_eq!(log_of(at(2), Every::rate(Ticks(1)), fuse), [("bang", 5)]);
}

#[test]
fn an_events_kind_is_its_name_its_text_or_its_type() {
    struct Think;
    impl Event for Think {}

    assert_eq!(note("regen").kind(), "regen");
    assert!(format!("{:?}", note("regen")).contains("regen"));
    assert_eq!("spell".kind(), "spell");
    assert_eq!(String::from("spell").kind(), "spell");
    assert_eq!(7_i16.kind(), "i16");
    assert!(Think.kind().ends_with("Think"));
}
