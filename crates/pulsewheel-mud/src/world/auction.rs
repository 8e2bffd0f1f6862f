//! What is for sale, and the best bid for it.

use super::Item;
use crate::text::Name;

#[derive(Clone, Debug)]
pub(crate) struct Auction {
    pub(crate) item: Item,
    pub(crate) seller: Name,
    pub(crate) best: Option<(Name, u64)>,
    /// Since the last bid.
    pub(crate) calls: u32,
}

impl Auction {
    pub(crate) fn price(&self) -> u64 {
        self.best.as_ref().map_or(0, |(_, gold)| *gold)
    }

    /// Its deadline's payload. It differs after every change, so a late delivery can be told apart.
    pub(crate) fn stamp(&self) -> String {
        format!(
            "item {}, bid {}, calls {}",
            self.item.serial,
            self.price(),
            self.calls
        )
    }
}
