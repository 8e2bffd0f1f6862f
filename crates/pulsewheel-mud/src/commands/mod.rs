//! Reading and running players' commands, one for each player in a pulse.

mod fighting;
mod immortal;
mod items;
mod looking;
mod social;
mod words;

use pulsewheel::pulse::Context;

use self::words::{Outcome, first_word};
use crate::world::{CharacterId, Direction, World};

type Command = fn(&mut World, CharacterId, &str) -> Outcome;

/// A word means the first command that it is the start of.
const COMMANDS: [(&str, &str, Command); 24] = [
    ("north", "", |world, who, _| {
        looking::go(world, who, Direction::North)
    }),
    ("east", "", |world, who, _| {
        looking::go(world, who, Direction::East)
    }),
    ("south", "", |world, who, _| {
        looking::go(world, who, Direction::South)
    }),
    ("west", "", |world, who, _| {
        looking::go(world, who, Direction::West)
    }),
    ("look", "", looking::look),
    ("inventory", "", items::inventory),
    ("get", "ITEM", items::get),
    ("drop", "ITEM", items::drop),
    ("help", "", help),
    ("hold", "ITEM", items::hold),
    ("eat", "ITEM", items::eat),
    ("drink", "ITEM", items::drink),
    ("kill", "TARGET", fighting::kill),
    ("bash", "[TARGET]", fighting::bash),
    ("cast", "SPELL [TARGET]", fighting::cast),
    ("flee", "", fighting::flee),
    ("say", "WORDS", social::say),
    ("who", "", social::who),
    ("score", "", looking::score),
    ("time", "", looking::time),
    ("auction", "[ITEM]", social::auction),
    ("bid", "GOLD", social::bid),
    ("save", "", social::save),
    ("quit", "", social::quit),
];

/// During a wait a player's input is not read at all, so it stays queued in order.
pub(crate) fn read(world: &mut World, context: &mut Context<World>) {
    for who in world.player_ids() {
        if !world.characters[who].wait.is_open(context.now()) {
            continue;
        }
        let player = world.player(who);
        let Some(line) = player.link.as_mut().and_then(|link| link.next_line()) else {
            continue;
        };
        (player.idle_hours, player.is_newbie) = (0, false);
        // They are here, so they have seen it.
        world.take_news(who);
        if let Err(why) = run(world, context, who, &line) {
            world.tell(who, why);
        }
    }
}

fn run(world: &mut World, context: &mut Context<World>, who: CharacterId, line: &str) -> Outcome {
    let (word, argument) = first_word(line);
    if word.is_empty() {
        return Err("");
    }
    if world.players[&who].is_immortal
        && let Some((.., command)) = immortal::COMMANDS.iter().find(|(name, ..)| *name == word)
    {
        return command(world, context, who, argument);
    }
    let found = COMMANDS.iter().find(|(name, ..)| name.starts_with(&word));
    let (.., command) = found.ok_or("That is not a command. Type `help` for a list.")?;
    command(world, who, argument)
}

fn help(world: &mut World, who: CharacterId, _: &str) -> Outcome {
    let mut usages = Vec::from_iter(COMMANDS.map(|(name, usage, _)| (name, usage)));
    if world.players[&who].is_immortal {
        usages.extend(immortal::COMMANDS.map(|(name, usage, _)| (name, usage)));
    }
    // Two columns fit a phone.
    for row in usages.chunks(2) {
        let cells = row
            .iter()
            .map(|(name, usage)| format!("{:21}", format!("{name} {usage}")));
        world.tell(who, String::from_iter(cells).trim_end());
    }
    Ok(())
}
