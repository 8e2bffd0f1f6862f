//! A thousand dungeons, each a loop at 20 pulses a second, on a few threads and in one console.
//!
//! Each second a hero moves on to the next dungeon with its timers, the one that it left closes, and
//! a new one opens. It runs until Ctrl-C, or for about the number of pulses given as its argument.
//!
//! ```sh
//! cargo run --release -p pulsewheel-console --example dungeons
//! ```

mod dungeon;
mod instance;
mod pool;

use std::collections::VecDeque;
use std::error::Error;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, iter, thread};

use pulsewheel_console::{Console, ConsoleConfig};

use dungeon::{PULSES_A_SECOND, PlayerId};
use instance::Instance;
use pool::Pool;

const DUNGEONS: u64 = 1_000;
const MOST_THREADS: NonZeroUsize = NonZeroUsize::new(4).unwrap();
const HERO: PlayerId = 1 << 32;
const STAY: Duration = Duration::from_secs(1);

type Fallible<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> ExitCode {
    let Err(error) = time_to_play().and_then(play) else {
        return ExitCode::SUCCESS;
    };
    let causes = iter::successors(Some(&*error as &dyn Error), |&error| error.source());
    let causes = Vec::from_iter(causes.map(ToString::to_string));
    eprintln!("error: {}", causes.join(": "));
    ExitCode::FAILURE
}

fn time_to_play() -> Fallible<Duration> {
    let Some(text) = env::args().nth(1) else {
        return Ok(Duration::MAX);
    };
    let pulses = (text.parse()).map_err(|_| format!("{text:?} is not a number of pulses"))?;
    Ok(Duration::from_secs(pulses) / PULSES_A_SECOND)
}

fn play(time: Duration) -> Fallible {
    let mut config = ConsoleConfig::default();
    if let Ok(address) = env::var("CONSOLE_ADDRESS") {
        let advice = |_| format!("CONSOLE_ADDRESS is {address:?}; write it like 127.0.0.1:7879");
        config = config.address(address.parse::<SocketAddr>().map_err(advice)?);
    }
    let console = Console::start(config)?;
    println!("Open {}", console.url());
    let pool = Pool::start(thread::available_parallelism()?.min(MOST_THREADS))?;
    let open = |number| Instance::open(number, &pool, &console);

    let mut dungeons = (0..DUNGEONS).map(open).collect::<Fallible<VecDeque<_>>>()?;
    dungeons[0].visit(|dungeon| dungeon.log_in(HERO))?;

    let started = Instant::now();
    for number in DUNGEONS.. {
        thread::sleep(STAY.min(time.saturating_sub(started.elapsed())));

        let (from, to) = (&dungeons[0], &dungeons[1]);
        from.send(HERO, to)?;
        let hero = to.visit(|dungeon| dungeon.describe(HERO))?;
        println!("The hero enters {} with {hero}.", to.name);

        dungeons.pop_front();
        dungeons.push_back(open(number)?);
        if started.elapsed() >= time {
            break;
        }
    }
    Ok(())
}
