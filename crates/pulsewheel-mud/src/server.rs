//! Starting the game and the threads around it, and stopping without losing anything.

use std::io::Write;
use std::sync::mpsc::{self, Receiver};
use std::{panic, thread};

use anyhow::{Context as _, Result};
use pulsewheel::calendar::Calendar;
use pulsewheel::pulse::PulseLoop;
use pulsewheel::{Clock, SystemClock, Tick};
use pulsewheel_console::{Console, ConsoleConfig};
use pulsewheel_lua::Scripts;
use pulsewheel_toml::TomlFile;

use crate::args::Args;
use crate::config::Config;
use crate::net::{self, Door};
use crate::scripting::{self, ScriptFolder};
use crate::signals::Signals;
use crate::store::{Accounts, Database, saving};
use crate::world::{Arrival, Atlas, World};
use crate::{dispatch, heartbeat, presence};

const HAMLET: &str = include_str!("../worlds/hamlet.toml");

/// Scripts that nest and recurse can need more than the 1 MiB that Windows gives the main thread.
const STACK: usize = 8 << 20;

pub(crate) fn run_with_enough_stack(args: &Args) -> Result<()> {
    if !cfg!(windows) {
        return run(args);
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("game".into()).stack_size(STACK);
        let game = builder.spawn_scoped(scope, || run(args))?;
        game.join()
            .unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

fn run(args: &Args) -> Result<()> {
    let signals = Signals::catch()?;
    // Through a thread, so that a slow terminal cannot hold up a pulse.
    let (log, _flushes_on_drop) = tracing_appender::non_blocking(std::io::stderr());
    _ = tracing_subscriber::fmt()
        .with_writer(log)
        .with_ansi(false)
        .try_init();
    // The hook would write to that terminal from the game thread.
    pulsewheel::silence_caught_panics();

    let mut config: Config = match &args.config {
        Some(path) => TomlFile::read(path)?.parse()?,
        None => Config::default(),
    };
    // Scripts roll their dice by the seed, so without one every start would roll the same.
    let scheduler = config.pulse.scheduler_config();
    if scheduler == scheduler.seed(0) {
        config.pulse = config.pulse.seed(fastrand::u64(..));
    }
    config.immortals.extend(args.immortal.iter().cloned());
    let atlas = Atlas::read(&match &args.world {
        Some(path) => TomlFile::read(path)?,
        None => TomlFile::new("the built-in world", HAMLET),
    })?;

    let database = Database::open(&args.data)?;
    let accounts = Accounts::open(&database, &config.immortals)?;
    let claims = accounts.unclaimed(&database)?;
    let (arrive, arrivals) = mpsc::channel();
    let door = Door::new(&config.limits, accounts, arrive);
    let console = Console::start(
        console_config(&config)
            .address(args.http)
            .captures(args.data.join("captures"))
            .routes(net::routes(&door)),
    )?;
    let telnet = net::listen(args.telnet, &door)?;

    let mut game = assemble(config, atlas, &database, arrivals, SystemClock::new())?;
    let (world, context) = game.parts();
    let folder = ScriptFolder::open(args.scripts.as_deref(), &args.data)?;
    folder.load_and_watch(world, context.remote())?;

    let mut greeting = format!("{}\n", world.atlas);
    greeting += &format!("Telnet:  {} {}\n", telnet.ip(), telnet.port());
    greeting += &format!("Play:    http://{}/play\n", console.address());
    greeting += &format!("Console: {}\n", console.url());
    for (name, code) in claims {
        greeting += &format!(
            "The immortal {name} has no account yet. To make it, log in with the code {code}\n"
        );
    }
    _ = std::io::stdout().write_all(greeting.as_bytes());

    console.attach(context);
    signals.stop(context.control());
    game.run();
    door.note_stopping();
    let saved = shut_down(game.parts().0);
    door.wait_until_empty();
    database.close(saved, &game.world().saver)
}

/// The game as it was last saved, with all its periodic work, and with no sockets or scripts.
pub(crate) fn assemble(
    config: Config,
    atlas: Atlas,
    database: &Database,
    arrivals: Receiver<Arrival>,
    clock: impl Clock + Clone + 'static,
) -> Result<PulseLoop<World>> {
    let calendar = Calendar::new(config.calendar.clone(), config.pulse.pulse_rate(), Tick(0))
        .context("in the config's [calendar]")?;
    let limits = config.scripts.recommended_for(config.pulse.pulse_rate());
    let scripts =
        Scripts::with_clock(limits, clock.clone()).context("in the config's [scripts]")?;
    scripting::offer_functions(&scripts)?;
    let pulse = config.pulse.clone();
    let world = |scheduler| World::new(config, atlas, calendar, scripts, scheduler);
    let mut game = PulseLoop::with_clock(pulse, clock, world, dispatch::handle)
        .context("in the config's [pulse]")?;

    let (world, context) = game.parts();
    saving::restore(world, database.load()?)?;
    world.saver.start(database, context.mailbox().sender())?;
    heartbeat::wire(world, context, arrivals)?;
    Ok(game)
}

pub(crate) fn shut_down(world: &mut World) -> Result<()> {
    // Sleepers are not saved, so their `<close>` values must put right what is.
    world.scripts.clone().unload_all(world);
    world.tell_everyone("The world is closing.");
    world.departing.extend(world.players.keys());
    presence::send_output(world);
    presence::remove_departed(world);
    saving::write_everything(world).context("the game could not be saved")
}

fn console_config(config: &Config) -> ConsoleConfig {
    let console = config
        .console_hosts
        .iter()
        .fold(ConsoleConfig::default(), ConsoleConfig::allow_host);
    config
        .console_token
        .iter()
        .fold(console, ConsoleConfig::token)
}
