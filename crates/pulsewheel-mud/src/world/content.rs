//! All the game's content: four themes, from which areas of any size are made.

use serde::Deserialize;

#[derive(Debug)]
pub(crate) struct Theme {
    name: &'static str,
    pub(crate) rooms: &'static [RoomKind],
    pub(crate) species: &'static [Species],
    pub(crate) items: &'static [&'static ItemKind],
    pub(crate) script: Option<&'static str>,
}

#[derive(Debug)]
pub(crate) struct RoomKind {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) terrain: Terrain,
    pub(crate) script: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Terrain {
    Land,
    Water,
    Underwater,
}

#[derive(Debug)]
pub(crate) struct Species {
    pub(crate) name: &'static str,
    pub(crate) level: u32,
    pub(crate) temper: Temper,
    pub(crate) script: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Temper {
    /// It stays where it is put.
    Still,
    Roaming,
    /// It roams, attacks on sight, and follows those who flee.
    Fierce,
}

#[derive(Debug)]
pub(crate) struct ItemKind {
    /// Saves refer to a kind by this.
    pub(crate) name: &'static str,
    pub(crate) purpose: Purpose,
    pub(crate) floats: bool,
    /// Once picked up: game hours until it decays or, for a light, player sweeps of burning.
    pub(crate) life: Option<u32>,
    pub(crate) script: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Food,
    Drink,
    Light,
    Weapon,
    Key,
}

const fn item(name: &'static str, purpose: Purpose, floats: bool, life: Option<u32>) -> ItemKind {
    ItemKind {
        name,
        purpose,
        floats,
        life,
        script: None,
    }
}

static BREAD: ItemKind = item("a loaf of bread", Purpose::Food, true, Some(12));
static FLASK: ItemKind = item("a flask of water", Purpose::Drink, true, None);
static TORCH: ItemKind = item("a torch", Purpose::Light, true, Some(60));
static KEY: ItemKind = item("a bone key", Purpose::Key, false, Some(3));
static SWORD: ItemKind = ItemKind {
    script: Some("sword"),
    ..item("a humming sword", Purpose::Weapon, false, None)
};

impl ItemKind {
    pub(crate) fn named(name: &str) -> Option<&'static ItemKind> {
        [&BREAD, &FLASK, &TORCH, &KEY, &SWORD]
            .into_iter()
            .find(|kind| kind.name == name)
    }
}

const fn room(name: &'static str, terrain: Terrain, description: &'static str) -> RoomKind {
    RoomKind {
        name,
        description,
        terrain,
        script: None,
    }
}

const fn species(name: &'static str, level: u32, temper: Temper) -> Species {
    Species {
        name,
        level,
        temper,
        script: None,
    }
}

pub(crate) static SPIRIT: Species = species("a pale spirit", 1, Temper::Still);

/// An area takes its theme's rooms, mobs and items in turn. The first room must be on land.
#[rustfmt::skip]
pub(crate) static THEMES: [Theme; 4] = [
    Theme {
        name: "town",
        rooms: &[
            room("The market square", Terrain::Land, "Stalls lean against an old stone cross."),
            room("A cobbled lane", Terrain::Land, "Washing hangs between the upper windows."),
            room("A yard", Terrain::Land, "Barrels stand in rows beside a cart."),
        ],
        species: &[
            Species { script: Some("guard"), ..species("a town guard", 5, Temper::Still) },
            species("a stray cat", 1, Temper::Roaming),
            species("a pedlar", 2, Temper::Roaming),
            species("a rat", 1, Temper::Roaming),
        ],
        items: &[&SWORD, &BREAD, &FLASK, &TORCH],
        script: Some("town"),
    },
    Theme {
        name: "forest",
        rooms: &[
            room("The edge of the trees", Terrain::Land, "A path leads in under the branches."),
            room("A thicket", Terrain::Land, "Brambles catch at your sleeves."),
            room("A clearing", Terrain::Land, "The grass has been flattened here."),
        ],
        species: &[species("a deer", 1, Temper::Roaming), species("a grey wolf", 2, Temper::Fierce)],
        items: &[&BREAD, &TORCH],
        script: None,
    },
    Theme {
        name: "lake",
        rooms: &[
            room("A pebbled shore", Terrain::Land, "Small waves turn the stones over."),
            room("The shallows", Terrain::Water, "The current tugs at your knees."),
            room("Open water", Terrain::Water, "The shore looks far away."),
            RoomKind { script: Some("depths"), ..room("The depths", Terrain::Underwater, "Green light sways above you.") },
        ],
        species: &[species("a heron", 1, Temper::Still), species("a pike", 2, Temper::Roaming)],
        items: &[&FLASK],
        script: None,
    },
    Theme {
        name: "crypt",
        rooms: &[
            room("A sunken doorway", Terrain::Land, "Cold air rises from the steps."),
            room("A low passage", Terrain::Land, "Roots have come through the roof."),
            room("A tomb", Terrain::Land, "The lid has been pushed aside."),
        ],
        species: &[species("a bat", 1, Temper::Roaming), species("a skeleton", 3, Temper::Fierce)],
        items: &[&KEY, &TORCH],
        script: None,
    },
];

impl<'de> Deserialize<'de> for &'static Theme {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let typed = String::deserialize(deserializer)?;
        let theme = THEMES
            .iter()
            .find(|theme| theme.name.eq_ignore_ascii_case(typed.trim()));
        theme.ok_or_else(|| serde::de::Error::custom("a theme is town, forest, lake or crypt"))
    }
}
