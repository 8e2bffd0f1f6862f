//! A made-up game with something for each part of the console, and a slow pulse now and then.
//!
//! It runs until Ctrl-C, or for the number of pulses given as its argument. Its console is at the
//! default address, unless `CONSOLE_ADDRESS` gives another.

use std::error::Error;
use std::net::SocketAddr;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use pulsewheel::jobs::{Job, Outcome};
use pulsewheel::pulse::sweeps::Sweep;
use pulsewheel::pulse::{Priority, PulseConfig, PulseLoop, Task};
use pulsewheel::{Cadence, Callback, Every, Host, Scheduler, Ticks, Timer};
use pulsewheel_console::{Console, ConsoleConfig};

struct World(Scheduler<Callback<World>>);

impl Host for World {
    type Event = Callback<World>;

    fn scheduler(&mut self) -> &mut Scheduler<Callback<World>> {
        &mut self.0
    }
}

/// Stands in for the game's work.
fn work(micros: u64) {
    let until = Instant::now() + Duration::from_micros(micros);
    while Instant::now() < until {}
}

fn costing(kind: &'static str, micros: u64) -> Callback<World> {
    Callback::new(kind, move |_, _| work(micros))
}

fn start_console() -> Result<Console, String> {
    let mut config = ConsoleConfig::default();
    if let Ok(address) = std::env::var("CONSOLE_ADDRESS") {
        let advice = |_| format!("CONSOLE_ADDRESS is {address:?}; write it like 127.0.0.1:7879");
        config = config.address(address.parse::<SocketAddr>().map_err(advice)?);
    }
    Console::start(config).map_err(|error| match &error {
        pulsewheel_console::Error::Listen { source, .. } => format!(
            "{error}: {source}. Stop the program that is using that address, \
             or choose another, as in CONSOLE_ADDRESS=127.0.0.1:7879"
        ),
        _ => error.to_string(),
    })
}

/// An error that is returned from `main` is printed as a structure, and not as a sentence.
fn main() -> ExitCode {
    let Err(error) = run() else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut server = PulseLoop::new(PulseConfig::default(), World, |world, fired, _| {
        Callback::run(world, fired);
    })?;
    let (world, context) = server.parts();

    for mob in 0..40_000 {
        let timer = Timer::after(Ticks(0)).owner(world.0.add_owner(mob));
        world.0.repeat(
            timer,
            Every::rate(Ticks(90)).spread(),
            costing("mob thinks", 30),
        )?;
        if mob % 20 == 0 {
            world.0.repeat(
                timer,
                Every::rate(Ticks(12)).spread(),
                costing("poison", 25),
            )?;
        }
    }
    for (name, priority, micros) in [
        ("commands", Priority::IO_READ, 4_000),
        ("quests", Priority::ROUND, 2_000),
        ("output", Priority::IO_WRITE, 3_000),
    ] {
        context.add_task(Task::each_pulse(name).priority(priority), move |_, _| {
            work(micros)
        })?;
    }
    for (name, seconds, micros) in [
        ("combat", 3, 30_000),
        ("rooms", 7, 50_000),
        ("objects", 25, 270_000),
    ] {
        context.add_sweep(Sweep::new(name, Cadence::seconds(seconds)), move |_, _| {
            work(micros)
        })?;
    }
    let invasion = Job::new("invasion", Every::rate(Ticks(150))).first(Ticks(60));
    context.jobs_mut().register(world, invasion, |world| {
        (0..20_000).for_each(|_| _ = world.0.schedule(Ticks(0), costing("spawn", 40)));
        Outcome::Done
    })?;
    let paths = context.maintenance_mut().add(|_, _| work(1_500));
    let doors = context.maintenance_mut().marker(paths)?;
    context.add_task(Task::each_pulse("doors"), move |_, _| doors.mark())?;
    if let Some(pulses) = std::env::args().nth(1) {
        let stop = Task::once("stop").after(Cadence::pulses(pulses.parse()?));
        context.add_task(stop, |_, context| context.control().stop())?;
    }

    let console = start_console()?;
    println!("Open {}", console.url());
    console.attach(context);

    server.run();
    Ok(())
}
