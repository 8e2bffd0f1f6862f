//! Messages for players. They gather during a pulse, and go out together near its end.

use std::fmt::{Display, Write};

use super::{CharacterId, Player, RoomId, World};
use crate::text::capitalized;

/// Past this in one pulse, messages are left out. Otherwise a crowd could talk a player off the game.
const MOST_IN_A_PULSE: usize = 32 * 1_024;
/// What goes on in the room stops sooner, so that it cannot crowd out the player's own answers.
const MOST_OVERHEARD: usize = 8 * 1_024;

impl Player {
    fn hear(&mut self, message: impl Display) {
        if self.link.is_some() && self.output.len() < MOST_IN_A_PULSE {
            _ = writeln!(self.output, "{message}");
        }
    }
}

impl World {
    /// A mob hears nothing.
    pub(crate) fn tell(&mut self, who: CharacterId, message: impl Display) {
        if let Some(player) = self.players.get_mut(&who) {
            player.hear(message);
        }
    }

    pub(crate) fn tell_room(
        &mut self,
        room: RoomId,
        except: Option<CharacterId>,
        message: impl Display,
    ) {
        for who in self.atlas[room]
            .players
            .iter()
            .filter(|&&who| Some(who) != except)
        {
            if let Some(player) = self.players.get_mut(who)
                && player.output.len() < MOST_OVERHEARD
            {
                player.hear(&message);
            }
        }
    }

    pub(crate) fn tell_everyone(&mut self, message: impl Display) {
        self.players
            .values_mut()
            .for_each(|player| player.hear(&message));
    }

    pub(crate) fn tell_immortals(&mut self, message: impl Display) {
        let immortals = self
            .players
            .values_mut()
            .filter(|player| player.is_immortal);
        immortals.for_each(|player| player.hear(&message));
    }

    /// Tells the others in the room what `who` does.
    pub(crate) fn announce(&mut self, who: CharacterId, deed: impl Display) {
        let room = self.characters[who].room;
        if !self.atlas[room].players.is_empty() {
            let message = format!("{} {deed}", capitalized(&self.characters[who].name));
            self.tell_room(room, Some(who), message);
        }
    }
}
