//! A server restarts without losing a timer, and a player's curse waits while they are away.

use std::error::Error;

use pulsewheel::{Config, Event, Every, Scheduler, Ticks, Timer};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
enum Action {
    Sunrise,
    CurseEnds,
    #[event(ephemeral)]
    Swing,
}

const PLAYER: u64 = 7;

fn run(scheduler: &mut Scheduler<Action>, ticks: u64) -> Vec<(u64, Action)> {
    let mut seen = Vec::new();
    for _ in 0..ticks {
        scheduler.run_tick(|_, fired| {
            println!("tick {}: {:?}", fired.due, fired.event);
            seen.push((fired.due.0, fired.event));
        });
    }
    seen
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut scheduler = Scheduler::new();
    let player = scheduler.add_owner(PLAYER);
    scheduler.repeat(Ticks(50), Every::rate(Ticks(100)), Action::Sunrise)?;
    scheduler.schedule(Timer::after(Ticks(30)).owner(player), Action::CurseEnds)?;
    scheduler.schedule(Timer::after(Ticks(12)).owner(player), Action::Swing)?;
    run(&mut scheduler, 10);

    println!("tick 10: the player logs out, with 20 ticks of curse to go");
    let player_file = scheduler.export_owner(player)?;
    scheduler.remove_owner(player)?;

    let world_file = scheduler.snapshot()?;
    println!(
        "tick 10: the server restarts from {} bytes",
        world_file.len()
    );
    let mut scheduler = Scheduler::restore(&world_file, Config::default())?;
    assert_eq!(run(&mut scheduler, 90), [(50, Action::Sunrise)]);

    println!("tick 100: the player logs in");
    let player = scheduler.add_owner(PLAYER);
    scheduler.import_owner(player, &player_file)?;
    assert_eq!(
        run(&mut scheduler, 60),
        [(120, Action::CurseEnds), (150, Action::Sunrise)]
    );
    Ok(())
}
