//! A whole server loop: a sweep, a job, a worker thread and maintenance, for two seconds.

use std::error::Error;

use pulsewheel::jobs::{Job, Outcome};
use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::pulse::{PulseConfig, PulseLoop, Task};
use pulsewheel::{Cadence, Callback, Every, Host, Scheduler, Ticks};

struct World {
    scheduler: Scheduler<Callback<World>>,
    blows: u32,
    saved_blows: u32,
}

impl Host for World {
    type Event = Callback<World>;

    fn scheduler(&mut self) -> &mut Scheduler<Callback<World>> {
        &mut self.scheduler
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let world = |scheduler| World {
        scheduler,
        blows: 0,
        saved_blows: 0,
    };
    let mut server = PulseLoop::new(PulseConfig::default(), world, |world, fired, _| {
        Callback::run(world, fired)
    })?;
    let (world, context) = server.parts();

    let save = context
        .maintenance_mut()
        .add(|world, _| world.saved_blows = world.blows);
    context.add_sweep(
        Sweep::new("combat", Cadence::pulses(3)),
        move |world, context| {
            world.blows += 1;
            context
                .maintenance_mut()
                .schedule(world, save)
                .expect("the task lives");
        },
    )?;
    context
        .jobs_mut()
        .register(world, Job::new("weather", Every::rate(Ticks(4))), |world| {
            println!("tick {}: it starts to rain", world.scheduler.now());
            Outcome::Done
        })?;
    let sender = context.mailbox().sender();
    std::thread::spawn(move || {
        sender.schedule(
            Ticks(1),
            Callback::new("path", |_, _| println!("a path is found")),
        )
    });
    context.add_task(
        Task::once("shutdown").after(Cadence::seconds(2)),
        |_, context| context.control().stop(),
    )?;

    server.run();

    assert_eq!((server.world().blows, server.world().saved_blows), (3, 3));
    println!("{}", server.context().profiler().report());
    Ok(())
}
