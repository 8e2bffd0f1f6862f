use pulsewheel::Rate;
use pulsewheel::pulse::sweeps::Sweep;

use crate::*;

#[test]
fn tasks_run_by_priority_and_then_in_the_order_added() {
    let mut server = server();
    let context = server.parts().1;
    for (name, priority) in [
        ("final", Priority::FINAL),
        ("round-1", Priority::ROUND),
        ("boot", Priority::INITIAL),
        ("round-2", Priority::ROUND),
        ("read", Priority::IO_READ),
    ] {
        context
            .add_task(Task::each_pulse(name).priority(priority), noting(name))
            .unwrap();
    }
    assert_eq!(
        pulses(&mut server, 1),
        "boot@0 read@0 round-1@0 round-2@0 final@0"
    );
    assert_eq!(pulses(&mut server, 1), "read@1 round-1@1 round-2@1 final@1");
}

#[test]
fn an_initial_task_that_would_miss_the_first_pulse_and_a_zero_cadence_are_refused() {
    let mut server = server();
    server.pulse();
    let context = server.parts().1;
    let late = context.add_task(
        Task::once("boot").priority(Priority::INITIAL),
        noting("boot"),
    );
    assert_eq!(late, Err(Error::MissedFirstPulse("boot".into())));
    let spinning = context.add_task(Task::every("spin", Cadence::seconds(0)), noting("spin"));
    assert_eq!(spinning, Err(Error::ZeroInterval("spin".into())));
}

#[test]
fn doubling_the_rate_doubles_cadences_in_seconds_but_not_those_in_pulses() {
    for (rate, expected) in [
        (4, "s@0 p@0 s@12 p@12 s@24 p@24"),
        (8, "s@0 p@0 p@12 s@24 p@24"),
    ] {
        let mut server = server_with(PulseConfig::default().rate(Rate::new(rate).unwrap()));
        let context = server.parts().1;
        context
            .add_task(Task::every("s", Cadence::seconds(3)), noting("s"))
            .unwrap();
        context
            .add_task(Task::every("p", Cadence::pulses(12)), noting("p"))
            .unwrap();
        assert_eq!(pulses(&mut server, 25), expected);
    }
}

#[test]
fn a_task_can_choose_its_next_run() {
    let mut server = server();
    let mut gaps = vec![Cadence::pulses(0), Cadence::seconds(1)];
    let task = Task::once("a").after(Cadence::pulses(2));
    let choose = move |world: &mut World, context: &mut Context<World>| {
        world.note("a");
        gaps.pop()
            .into_iter()
            .for_each(|gap| context.again_after(gap));
    };
    server.parts().1.add_task(task, choose).unwrap();
    assert_eq!(pulses(&mut server, 20), "a@2 a@6 a@7");
}

#[test]
fn a_task_added_in_a_pulse_joins_it_only_if_its_priority_is_still_to_come() {
    let mut server = server();
    let add = |_: &mut World, context: &mut Context<World>| {
        for (name, priority) in [("earlier", 4_000), ("equal", 5_000), ("later", 5_001)] {
            context
                .add_task(Task::once(name).priority(Priority(priority)), noting(name))
                .unwrap();
        }
    };
    server.parts().1.add_task(Task::once("add"), add).unwrap();
    assert_eq!(pulses(&mut server, 3), "later@0 earlier@1 equal@1");
}

#[test]
fn a_removed_task_does_not_run_later_in_the_same_pulse() {
    let mut server = server();
    let context = server.parts().1;
    let victim = context
        .add_task(
            Task::each_pulse("victim").priority(Priority::FINAL),
            noting("victim"),
        )
        .unwrap();
    let remove = move |world: &mut World, context: &mut Context<World>| {
        world.note("remove");
        assert!(context.remove(victim) && context.remove(context.task_id().unwrap()));
    };
    context
        .add_task(Task::each_pulse("remove"), remove)
        .unwrap();
    assert_eq!(pulses(&mut server, 3), "remove@0");
    assert!(!server.parts().1.remove(victim));
}

#[test]
fn a_reload_swaps_all_of_a_plugin_between_pulses() {
    fn load(context: &mut Context<World>, version: &'static str) {
        context.in_group("quests", |context| {
            let spawn = move |world: &mut World, context: &mut Context<World>| {
                world.note(version);
                let child = Task::once("child").after(Cadence::pulses(1));
                context.add_task(child, noting("child")).unwrap();
            };
            context
                .add_task(Task::each_pulse("quest").priority(Priority::ROUND), spawn)
                .unwrap();
        });
    }
    let mut server = server();
    let context = server.parts().1;
    load(context, "old");
    let command = |_: &mut World, context: &mut Context<World>| {
        context.request_reload(|world, context| {
            let removed = context.remove_group("quests");
            world.note(&format!("removed-{removed}"));
            load(context, "new");
        });
    };
    context.add_task(Task::once("command"), command).unwrap();
    assert_eq!(
        pulses(&mut server, 3),
        "old@0 removed-2@1 new@1 child@2 new@2"
    );
}

#[test]
fn a_sweep_runs_in_the_place_of_a_task_that_was_removed() {
    let mut server = server();
    let context = server.parts().1;
    let old = context.add_task(Task::each_pulse("old"), noting("old"));
    assert!(context.remove(old.unwrap()));
    let sweep = Sweep::new("new", Cadence::pulses(2)).offset(0);
    context.add_sweep(sweep, noting("new")).unwrap();
    assert_eq!(pulses(&mut server, 3), "new@0 new@2");
}

#[test]
fn a_task_cannot_skip_ticks_inside_its_pulse() {
    let mut server = server();
    for priority in [Priority::IO_READ, Priority::FINAL] {
        let task = Task::each_pulse("skip").priority(priority);
        let skip = |world: &mut World, _: &mut Context<World>| {
            let skipped = world.scheduler.skip_idle(Tick(100));
            world.note(&skipped.to_string());
        };
        server.parts().1.add_task(task, skip).unwrap();
    }
    assert_eq!(pulses(&mut server, 2), "0@0 0@0 0@1 0@1");
    assert_eq!(server.parts().0.scheduler.skip_idle(Tick(100)), Ticks(98));
}
