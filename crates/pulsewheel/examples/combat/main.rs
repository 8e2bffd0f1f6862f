//! A mage wipes on a boss, kills it on the second try, leaves the dungeon and logs out.
//!
//! Run it with `cargo run -p pulsewheel --example combat`. Its owners form this tree:
//!
//! ```text
//! dungeon                 paused, sped up, torn down
//! ├─ boss
//! │  └─ FIGHT             the enrage and the cast; a wipe removes it
//! │     ├─ ABILITIES      held by a cast, and hastened in the last phase
//! │     │  └─ PHASE       removed when the next phase begins
//! │     └─ adds
//! └─ mage
//!    ├─ ACTIONS           hastened, and paused by a stun
//!    ├─ EFFECTS           stand still while the player is offline
//!    └─ COOLDOWNS         run down while the player is offline
//! ```

mod boss;
mod player;
mod world;

use std::time::Duration;

use pulsewheel::{Error, TimeScale};

use world::World;

const fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new(7)?;
    world.enter_dungeon()?;
    world.drink_flask()?;

    world.pull_boss()?;
    world.run_for(seconds(31))?;
    assert!(
        world.boss.health == boss::HEALTH && world.adds.is_empty(),
        "a wipe resets the boss"
    );

    second_try(&mut world)?;
    assert!(
        world.boss.health == 0 && world.adds.is_empty(),
        "the adds die with the boss"
    );

    // Removing the dungeon removes all that is in it, so the player leaves first.
    world.leave_dungeon()?;
    world.close_dungeon()?;

    world.use_charge()?;
    world.log_out()?;
    world.log_in(seconds(2 * 3_600))?;
    world.run_for(seconds(1))?;
    assert_eq!(
        world.mage.charges,
        player::CHARGES,
        "charges come back offline"
    );
    assert!(world.has_flask(), "a flask does not run down offline");
    Ok(())
}

fn second_try(world: &mut World) -> Result<(), Error> {
    world.pull_boss()?;
    world.cast_haste()?;
    world.run_for(seconds(1))?;
    world.show_cast_bar();
    world.use_charge()?;
    world.use_charge()?;
    world.run_for(seconds(9))?;

    world.say("a game master pauses the dungeon");
    world.scheduler.pause_owner(world.dungeon)?;
    world.run_for(seconds(60))?;
    world.say("the dungeon goes on, at double speed");
    world.scheduler.resume_owner(world.dungeon)?;
    (world.scheduler).set_time_scale(world.dungeon, TimeScale::percent(200))?;
    world.run_for(seconds(10))
}
