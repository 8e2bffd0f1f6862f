//! All that the game puts on its scheduler. `dispatch` hands each event to its rule.

use pulsewheel::jobs::JobRun;
use pulsewheel_durable::Delivery;
use pulsewheel_lua::Wake;
use serde::{Deserialize, Serialize};

use super::{Affect, Spell};

/// Only affects are saved, with their player. Renaming that variant would lose the stored ones.
#[derive(Clone, Debug, Serialize, Deserialize, pulsewheel::Event)]
#[event(ephemeral)]
pub(crate) enum Event {
    #[event(kind = Affect::name, saved)]
    Affect(Affect),
    #[serde(skip)]
    Cast(Spell),
    #[serde(skip)]
    #[event(kind = "daze")]
    DazeEnds,
    #[serde(skip)]
    #[event(reconstructible)]
    Regenerate,
    #[serde(skip)]
    Auction(Delivery),
    #[serde(skip)]
    #[event(forward)]
    Script(Wake),
    #[serde(skip)]
    #[event(job, reconstructible)]
    Job(JobRun),
}

/// The keys of timers that a character has at most one of.
pub(crate) mod key {
    pub(crate) const CAST: u64 = 1;
    pub(crate) const REGENERATE: u64 = 2;
    pub(crate) const HASTE: u64 = 3;
    pub(crate) const POISON: u64 = 4;
    pub(crate) const DAZE: u64 = 5;
}

impl Affect {
    pub(crate) fn key(self) -> u64 {
        match self {
            Affect::Haste => key::HASTE,
            Affect::Poison => key::POISON,
        }
    }
}
