//! The spells, and the affects that some of them leave.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spell {
    Bolt,
    Poison,
    Haste,
    Bless,
    Plague,
    Summon,
}

impl Spell {
    pub(crate) const NAMES: [(&str, Spell); 6] = [
        ("bolt", Spell::Bolt),
        ("poison", Spell::Poison),
        ("haste", Spell::Haste),
        ("bless", Spell::Bless),
        ("plague", Spell::Plague),
        ("summon", Spell::Summon),
    ];

    pub(crate) fn needs_victim(self) -> bool {
        matches!(self, Spell::Bolt | Spell::Poison)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Affect {
    Haste,
    Poison,
}

impl Affect {
    pub(crate) const ALL: [Affect; 2] = [Affect::Haste, Affect::Poison];

    pub(crate) fn name(&self) -> &'static str {
        match self {
            Affect::Haste => "haste",
            Affect::Poison => "poison",
        }
    }
}
