//! The loop across a roll back of its scheduler.

use pulsewheel::jobs::{Job, Outcome};
use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::{Every, RollbackError};

use crate::*;

#[test]
fn events_jobs_and_sweeps_run_again_after_a_roll_back_in_a_reload() {
    for ticks in [1, 7] {
        let mut server = server();
        let (world, context) = server.parts();
        let job = Job::new("job", Every::rate(Ticks(2)));
        let call = |world: &mut World, _: &mut Context<World>| {
            world.note("job");
            Outcome::Done
        };
        context.add_job(world, job, call).unwrap();
        context
            .add_sweep(Sweep::new("sweep", Cadence::pulses(4)), noting("sweep"))
            .unwrap();
        world.scheduler.schedule(Tick(4), event("bell")).unwrap();
        pulses(&mut server, 4);

        let (world, _) = server.parts();
        let savepoint = world.scheduler.savepoint().unwrap();
        let first = pulses(&mut server, ticks - 1);
        let roll_back = move |world: &mut World, _: &mut Context<World>| {
            world.scheduler.roll_back(&savepoint).unwrap();
        };
        server.parts().1.request_reload(roll_back);
        let first = format!("{first} {}", pulses(&mut server, 1));
        assert!(first.contains("bell@4 job@4 sweep@4"), "{first}");
        assert_eq!(pulses(&mut server, ticks), first.trim());

        let (world, context) = server.parts();
        context.check_invariants(world).unwrap();
        assert_eq!(context.profiler().totals().panics, 0);
    }
}

#[test]
fn a_task_cannot_roll_back_the_tick_that_it_runs_in() {
    let mut server = server();
    let (world, context) = server.parts();
    let savepoint = world.scheduler.savepoint().unwrap();
    let attempt = move |world: &mut World, _: &mut Context<World>| {
        assert_eq!(
            world.scheduler.roll_back(&savepoint),
            Err(RollbackError::PassOpen)
        );
        world.note("refused");
    };
    context
        .add_task(Task::each_pulse("rewind"), attempt)
        .unwrap();
    assert_eq!(pulses(&mut server, 2), "refused@0 refused@1");
}
