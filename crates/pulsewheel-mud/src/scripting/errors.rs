//! Tells immortals of scripts that fail. The engine logs and counts the errors itself.

use pulsewheel::Cadence;
use pulsewheel_lua::Error;

use crate::text::plain;
use crate::world::{CharacterId, World};

/// A script on a thousand mobs may fail on every pulse.
const BETWEEN_COMPLAINTS: Cadence = Cadence::seconds(60);

pub(crate) fn announce_errors(world: &mut World) {
    let now = world.scheduler.now();
    let pause = BETWEEN_COMPLAINTS.ticks(world.config.pulse.pulse_rate());
    for (script, error) in world.scripts.take_errors() {
        let last = world.script_complaints.get(&script);
        if matches!(error, Error::Suspended(_)) {
            world.tell_immortals(plain(&error.to_string()));
        } else if last.is_none_or(|&last| now - last >= pause) {
            world.tell_immortals(plain(&format!("Script {script} has failed: {error}")));
            world.script_complaints.insert(script, now);
        }
    }
}

/// For an immortal who has just come, and so has missed the news.
pub(crate) fn list_suspended(world: &mut World, who: CharacterId) {
    for script in world.scripts.stats().iter().filter(|it| it.suspended) {
        let news = format!("Script {} is suspended until it is reloaded.", script.name);
        world.tell(who, plain(&news));
    }
}
