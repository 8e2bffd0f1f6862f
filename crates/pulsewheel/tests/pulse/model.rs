//! Tasks that add, remove and put off tasks at random, against a plain list.

use fastrand::Rng;
use pulsewheel::pulse::TaskId;

use crate::*;

#[derive(Clone, Copy)]
enum Act {
    Add {
        priority: u32,
        every: Option<u64>,
        after: u64,
    },
    Remove(usize),
    Again(u64),
}

/// What a task does depends on its number, the pulse and the count of tasks so far.
fn acts(seed: u64, task: usize, pulse: u64, tasks: usize) -> Vec<Act> {
    let mut dice = Rng::with_seed(seed << 40 ^ (task as u64) << 20 ^ pulse);
    let count = if task == 0 { 3 } else { dice.usize(..3) };
    let act = |_| match dice.u8(..10) {
        0..3 if tasks < 300 => Act::Add {
            priority: *dice
                .choice(&[10, 4_999, 5_000, 5_001, 7_000, u32::MAX])
                .unwrap(),
            every: dice.bool().then(|| dice.u64(1..5)),
            after: dice.u64(..3),
        },
        3..6 => Act::Remove(dice.usize(1..=tasks)),
        _ => Act::Again(dice.u64(..4)),
    };
    (0..count).map(act).collect()
}

/// Each task's id, and the runs so far.
type Real = ((Vec<TaskId>, Vec<(u64, usize)>), Scheduler<()>);

fn add_real(seed: u64, task: Task, world: &mut Real, context: &mut Context<Real>) {
    let number = world.0.0.len();
    let run = move |world: &mut Real, context: &mut Context<Real>| {
        world.0.1.push((context.now().0, number));
        for act in acts(seed, number, context.now().0, world.0.0.len()) {
            match act {
                Act::Add {
                    priority,
                    every,
                    after,
                } => {
                    let task = every.map_or(Task::once("t"), |every| {
                        Task::every("t", Cadence::pulses(every))
                    });
                    add_real(
                        seed,
                        task.priority(Priority(priority))
                            .after(Cadence::pulses(after)),
                        world,
                        context,
                    );
                }
                Act::Remove(other) => _ = world.0.0.get(other).map(|&id| context.remove(id)),
                Act::Again(delay) => context.again_after(Cadence::pulses(delay)),
            }
        }
    };
    world.0.0.push(context.add_task(task, run).unwrap());
}

fn model_runs(seed: u64, pulses: u64) -> Vec<(u64, usize)> {
    // A priority, a gap, and the next pulse if there is one.
    let mut tasks = vec![(5_000, Some(1), Some(0))];
    let mut runs = Vec::new();
    for pulse in 0..pulses {
        while let Some(number) = (0..tasks.len())
            .filter(|&it| tasks[it].2 == Some(pulse))
            .min_by_key(|&it| tasks[it].0)
        {
            runs.push((pulse, number));
            let (own_priority, mut gap, _) = tasks[number];
            for act in acts(seed, number, pulse, tasks.len()) {
                match act {
                    Act::Add {
                        priority,
                        every,
                        after,
                    } => {
                        tasks.push((
                            priority,
                            every,
                            Some(pulse + after.max((priority <= own_priority).into())),
                        ));
                    }
                    Act::Remove(other) => _ = tasks.get_mut(other).map(|task| task.2 = None),
                    Act::Again(delay) => gap = Some(delay.max(1)),
                }
            }
            tasks[number].2 = tasks[number].2.and(gap).map(|gap| pulse + gap);
        }
    }
    runs
}

#[test]
fn tasks_run_as_a_plain_list_says() {
    for seed in 0..100 {
        let world = |scheduler| (Default::default(), scheduler);
        let mut server = PulseLoop::with_clock(
            PulseConfig::default(),
            ManualClock::new(),
            world,
            |_, _, _| {},
        )
        .unwrap();
        let (world, context) = server.parts();
        add_real(seed, Task::each_pulse("t"), world, context);
        (0..100).for_each(|_| server.pulse());
        assert_eq!(server.world().0.1, model_runs(seed, 100), "seed {seed}");
    }
}
