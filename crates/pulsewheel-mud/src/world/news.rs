//! What a player is told on coming back.
//!
//! A link can be dead long before the server knows, so news is noted for every player, and is
//! forgotten when a command shows that they were there to see it.

use super::{CharacterId, World};
use crate::text::Name;

/// For one player. The oldest makes way.
const MOST_NEWS: usize = 10;

impl World {
    /// Nothing is noted for a mob.
    pub(crate) fn note(&mut self, who: CharacterId, news: impl ToString) {
        if let Some(player) = self.players.get(&who) {
            self.note_by_name(&player.name.clone(), news);
        }
    }

    /// It reaches a player who has left, too.
    pub(crate) fn note_by_name(&mut self, name: &Name, news: impl ToString) {
        let (noted, news) = (self.news.entry(name.clone()).or_default(), news.to_string());
        if !noted.contains(&news) {
            noted.push(news);
            noted.drain(..noted.len().saturating_sub(MOST_NEWS));
        }
    }

    pub(crate) fn take_news(&mut self, who: CharacterId) -> Vec<String> {
        let name = &self.players[&who].name;
        self.news.remove(name).unwrap_or_default()
    }
}
