//! Short affects. An affect *is* its timer, so there is no flag to fall out of step with it, and
//! saving a player's timers saves the affects with the time that they have left.

use pulsewheel::{Every, Loader, Ticks, TimeScale, Timer};

use super::{actions, wounds};
use crate::world::{Affect, CharacterId, Event, World, key};

const HASTE_LASTS: Ticks = Ticks(240);
const HASTE_SPEED: TimeScale = TimeScale::percent(200);
const POISON_BEAT: Ticks = Ticks(12);
const POISON_BITES: u32 = 5;
const POISON_DAMAGE: u32 = 2;

/// A second dose renews the first.
pub(crate) fn apply(world: &mut World, who: CharacterId, affect: Affect) {
    // The character owns it and not its actions, or haste would hurry its own end.
    let owner = world.owner(who);
    let (scheduler, event) = (&mut world.scheduler, Event::Affect(affect));
    let timer = |delay| Timer::after(delay).owner(owner).key(affect.key()).urgent();
    let bites = Every::rate(POISON_BEAT).beats(POISON_BITES);
    let took_hold = match affect {
        Affect::Haste => scheduler.set(timer(HASTE_LASTS), event).is_ok(),
        Affect::Poison => match scheduler.find(Some(owner), affect.key()) {
            None => scheduler.repeat(timer(POISON_BEAT), bites, event).is_ok(),
            // This keeps the beat, so frequent doses cannot put off the next bite.
            Some(id) => scheduler.set_every(id, bites).is_ok(),
        },
    };
    if took_hold {
        follow_link(world, who);
        update_speed(world, who);
        world.tell(
            who,
            format_args!("You feel the {} take hold.", affect.name()),
        );
    }
}

/// The time until it next acts, if `who` has it.
pub(crate) fn remaining(world: &World, who: CharacterId, affect: Affect) -> Option<Ticks> {
    let timer = world.find_timer(who, affect.key())?;
    world.scheduler.remaining(timer)
}

/// Whether `who` has it, and it is not standing still.
pub(super) fn is_in_force(world: &World, who: CharacterId, affect: Affect) -> bool {
    remaining(world, who, affect).is_some() && !world.is_link_dead(who)
}

/// Call it whenever a link comes or goes. Affects stand still while a player has none, as they do
/// after a quit. Pausing the whole character would stop its scripts, and its daze from ending.
pub(crate) fn follow_link(world: &mut World, who: CharacterId) {
    for affect in Affect::ALL {
        if let Some(timer) = world.find_timer(who, affect.key()) {
            let changed = if world.is_link_dead(who) {
                world.scheduler.pause(timer)
            } else {
                world.scheduler.resume(timer)
            };
            changed.expect("the timer is pending");
        }
    }
}

/// `missed` counts the beats that passed while this one was late.
pub(crate) fn act(
    world: &mut World,
    bearer: CharacterId,
    affect: Affect,
    missed: u64,
    is_last: bool,
) {
    if affect == Affect::Poison {
        let bites = u32::try_from(1 + missed).expect("`beats` bounds them");
        world.tell(bearer, "The poison burns.");
        let poisoner = world.poisoners.get(&bearer).copied();
        wounds::hurt(world, bearer, POISON_DAMAGE * bites, poisoner);
    }
    if is_last {
        update_speed(world, bearer);
        world.tell(bearer, format_args!("The {} wears off.", affect.name()));
    }
}

/// Loads saved affects. They keep their real length if the pulse rate has changed.
pub(crate) fn restore(world: &mut World, who: CharacterId, timers: &[u8]) {
    if timers.is_empty() {
        return;
    }
    // The oldest saves record no rate, and the present one is the best guess.
    let rate = world.config.pulse.pulse_rate();
    let loader = Loader::new().rescale().assume_rate(rate);
    let owner = world.owner(who);
    match loader.import_owner(&mut world.scheduler, owner, timers) {
        Ok(_) => adopt_saved(world, who),
        Err(error) => {
            tracing::warn!(player = %world.characters[who].name, %error, "saved affects were lost");
        }
    }
}

/// Brings affects that have just been loaded under the present rules. In the oldest saves haste has
/// no speed, and poison counts its runs and not its beats.
fn adopt_saved(world: &mut World, who: CharacterId) {
    update_speed(world, who);
    if let Some(poison) = world.find_timer(who, key::POISON)
        && let Some(every) = world.scheduler.info(poison).and_then(|info| info.every)
        && let Some(bites) = every.runs_left()
    {
        let counted = world.scheduler.set_every(poison, every.beats(bites));
        counted.expect("it is a pending repeat");
    }
}

/// Call it whenever an affect comes or goes. The speed is worked out afresh from the timers, so
/// nothing has to be undone, and doses cannot pile up.
fn update_speed(world: &mut World, who: CharacterId) {
    let speed = match remaining(world, who, Affect::Haste) {
        Some(_) => HASTE_SPEED,
        None => TimeScale::NORMAL,
    };
    actions::set_speed(world, who, speed);
}
