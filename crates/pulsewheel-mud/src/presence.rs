//! Players coming and going, and their links.

use std::mem;

use crate::rules::{affects, combat, regeneration, sight, wounds};
use crate::scripting;
use crate::store::saving;
use crate::text::Name;
use crate::world::records::PlayerRecord;
use crate::world::{Arrival, Character, CharacterId, Player, World};

pub(crate) fn arrive(world: &mut World, Arrival { name, link }: Arrival) {
    let who = match world.find_player(&name) {
        Some(who) => {
            if let Some(old) = world.players[&who].link.as_ref() {
                old.send("\nYour character has been taken over from another connection.\n".into());
            }
            who
        }
        None => enter(world, name),
    };
    let player = world.player(who);
    (player.link, player.link_lost_at, player.idle_hours) = (Some(link), None, 0);
    affects::follow_link(world, who);
    world.tell(who, "Welcome. Type `help` to see what you can do.");
    sight::show_room(world, who);
    bring_up_to_date(world, who);
    if world.is_immortal(who) {
        scripting::list_suspended(world, who);
    }
}

fn bring_up_to_date(world: &mut World, who: CharacterId) {
    let news = world.take_news(who);
    if !news.is_empty() {
        world.tell(
            who,
            format_args!("While you were away:\n  {}", news.join("\n  ")),
        );
    }
    if wounds::is_ghost(world, who) {
        world.tell(who, "You are a ghost.");
    }
    if let Some(foe) = combat::opponent(world, who) {
        let name = world.characters[foe].name.clone();
        world.tell(who, format_args!("You are fighting {name}!"));
    }
}

fn enter(world: &mut World, name: Name) -> CharacterId {
    let saved = world.absent.remove(&name);
    let is_newbie = saved.is_none();
    let record = saved.unwrap_or_else(|| PlayerRecord::new(name));
    let room = world.atlas.find(&record.room).unwrap_or_else(|| {
        let areas = if world.config.scatter_newcomers {
            world.atlas.areas.len()
        } else {
            1
        };
        world.atlas.areas[world.dice.usize(..areas)].first_room
    });
    world.tell_room(
        room,
        None,
        format_args!("{} has entered the game.", record.name),
    );

    let who = world.characters.insert(Character::new(
        record.name.to_string().into(),
        record.vitals,
        room,
    ));
    let is_immortal = world.config.immortals.contains(&record.name);
    world.players.insert(
        who,
        Player::new(record.name, record.sheet, is_immortal, is_newbie),
    );
    world.enter_room(who, room);
    for item in record.items {
        let object = world.bring_in(item, who.into());
        if world.players[&who].sheet.held == Some(item.serial) {
            world.player(who).held = Some(object);
        }
    }
    affects::restore(world, who, &record.timers);
    regeneration::start(world, who);
    who
}

/// Nothing here waits for a client. One that has too much unread loses its link.
pub(crate) fn send_output(world: &mut World) {
    let (now, mut lost) = (world.scheduler.now(), Vec::new());
    for (&who, player) in &mut world.players {
        let mut text = mem::take(&mut player.output);
        let Some(link) = &player.link else { continue };
        if !text.is_empty() && !world.departing.contains(&who) {
            text += &format!("\n{}> ", world.characters[who].vitals);
        }
        if link.is_closed() || !(text.is_empty() || link.send(text)) {
            (player.link, player.link_lost_at) = (None, Some(now));
            lost.push(who);
        }
    }
    for who in lost {
        affects::follow_link(world, who);
    }
}

pub(crate) fn time_out_lost_links(world: &mut World) {
    let (now, patience) = (
        world.scheduler.now(),
        world.config.ticks(world.config.limits.link_dead),
    );
    for (&who, player) in &world.players {
        if !player.is_immortal
            && player
                .link_lost_at
                .is_some_and(|lost| player.is_newbie || now - lost >= patience)
        {
            world.departing.insert(who);
        }
    }
}

pub(crate) fn remove_departed(world: &mut World) {
    for who in mem::take(&mut world.departing) {
        let record = saving::save_player(world, who);
        world.announce(who, "has left the game.");
        world.remove_character(who);
        world.absent.insert(record.name.clone(), record);
    }
}
