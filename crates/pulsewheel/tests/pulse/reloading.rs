use pulsewheel::pulse::sweeps::Sweep;

use crate::*;

fn load(context: &mut Context<World>, version: &'static str, wage_every: u64) {
    let wage = Task::every("wage", Cadence::pulses(wage_every));
    context.add_task(wage, noting(version)).unwrap();
    let hour = Sweep::new("hour", Cadence::pulses(8)).then("objects");
    let stage = move |world: &mut World, context: &mut Context<World>| {
        world.note(&format!("{version}-stage{}", context.stage()));
    };
    context.add_sweep(hour, stage).unwrap();
}

#[test]
fn a_replaced_group_keeps_its_beat() {
    let mut server = server();
    server
        .parts()
        .1
        .in_group("plugin", |context| load(context, "old", 10));
    assert_eq!(pulses(&mut server, 1), "old-stage0@0 old@0");
    server.parts().1.replace_group("plugin", |context| {
        let newcomer = Sweep::new("newcomer", Cadence::pulses(8));
        context.add_sweep(newcomer, |_, _| {}).unwrap();
        load(context, "new", 10);
    });
    assert_eq!(
        pulses(&mut server, 10),
        "new-stage1@1 new-stage0@8 new-stage1@9 new@10"
    );
}

#[test]
fn a_replaced_task_with_a_shorter_cadence_does_not_wait_out_the_old_one() {
    let mut server = server();
    server
        .parts()
        .1
        .in_group("plugin", |context| load(context, "old", 1_000));
    pulses(&mut server, 2);
    server
        .parts()
        .1
        .replace_group("plugin", |context| load(context, "new", 3));
    assert_eq!(pulses(&mut server, 6), "new@4 new@7");
}

#[test]
fn a_panic_inside_a_group_does_not_put_later_work_in_it() {
    let handler =
        |_: &mut Scheduler<u8>, fired: pulsewheel::Fired<u8>, context: &mut Context<_>| {
            if fired.event == 0 {
                context.in_group("plugin", |_| panic!("a bad plugin"));
            }
            context
                .add_task(Task::each_pulse("unrelated"), |_, _| {})
                .unwrap();
        };
    let mut server = PulseLoop::new(PulseConfig::default(), |it| it, handler).unwrap();
    for event in [0, 1] {
        server.parts().0.schedule(Ticks(0), event).unwrap();
    }
    server.pulse();
    assert_eq!(server.parts().1.remove_group("plugin"), 0);
}
