//! The one value that holds the whole game.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::mpsc::SyncSender;

use pulsewheel::calendar::Calendar;
use pulsewheel::maintenance::Maintenance;
use pulsewheel::pulse::sweeps::Roster;
use pulsewheel::{Host, Scheduler, Tick};
use pulsewheel_lua::Scripts;
use slotmap::{SecondaryMap, SlotMap};

use super::records::PlayerRecord;
use super::{
    Atlas, Auction, Character, CharacterId, Event, Mob, Object, ObjectId, Player, RoomId, Saver,
    Thing,
};
use crate::config::Config;
use crate::text::Name;

pub(crate) struct World {
    pub(crate) config: Config,
    pub(crate) scheduler: Scheduler<Event>,
    pub(crate) calendar: Calendar,
    pub(crate) scripts: Scripts<World>,
    /// Asks the thread that watches the script files to read them all again.
    pub(crate) reread_scripts: Option<SyncSender<()>>,
    /// When immortals were last told that each script had failed.
    pub(crate) script_complaints: HashMap<String, Tick>,
    pub(crate) saver: Saver,
    /// Taken out while it is drained, as its tasks are lent the world.
    pub(crate) dirty_rooms: Option<Maintenance<World>>,
    pub(crate) dice: fastrand::Rng,

    pub(crate) atlas: Atlas,
    pub(crate) characters: SlotMap<CharacterId, Character>,
    pub(crate) mobs: SecondaryMap<CharacterId, Mob>,
    pub(crate) players: BTreeMap<CharacterId, Player>,
    /// Those who are not playing, so that logging in and being paid never wait for the database.
    pub(crate) absent: HashMap<Name, PlayerRecord>,
    /// What each player may have missed.
    pub(super) news: HashMap<Name, Vec<String>>,
    pub(crate) objects: SlotMap<ObjectId, Object>,
    pub(crate) next_serial: i64,

    pub(crate) rosters: Rosters,
    pub(crate) scripted: BTreeSet<Thing>,
    /// The objects that have hours to count down.
    pub(crate) ageing: BTreeSet<ObjectId>,
    /// Each fighter's opponent, and each hunting mob's prey.
    pub(crate) fights: BTreeMap<CharacterId, CharacterId>,
    pub(crate) hunts: BTreeMap<CharacterId, CharacterId>,
    /// Who gave each character its last dose of poison.
    pub(crate) poisoners: BTreeMap<CharacterId, CharacterId>,
    /// With the game hours that each has left.
    pub(crate) summoned: BTreeMap<CharacterId, u32>,
    pub(crate) plagued: BTreeMap<RoomId, u32>,
    /// These leave at a set point in the pulse, so no rule loses a character in the middle.
    pub(crate) dead: Vec<CharacterId>,
    pub(crate) departing: BTreeSet<CharacterId>,

    pub(crate) auction: Option<Auction>,
    pub(crate) is_raining: bool,
    pub(crate) reboot_in_hours: Option<u32>,
}

/// Each is walked once in its period, a share on every pulse.
pub(crate) struct Rosters {
    /// Those that have a script, and those that roam in an area that is not empty.
    pub(crate) mobs: Roster<CharacterId>,
    /// Those that have a script, and those that have been moved and so may be afloat.
    pub(crate) objects: Roster<ObjectId>,
    pub(crate) scripted_rooms: Roster<RoomId>,
    pub(crate) on_area: Roster<Thing>,
}

impl Host for World {
    type Event = Event;

    fn scheduler(&mut self) -> &mut Scheduler<Event> {
        &mut self.scheduler
    }
}

impl World {
    pub(crate) fn new(
        config: Config,
        atlas: Atlas,
        calendar: Calendar,
        scripts: Scripts<World>,
        scheduler: Scheduler<Event>,
    ) -> World {
        let mut rosters = Rosters {
            mobs: Roster::new(config.ticks(config.every.mobiles)),
            objects: Roster::new(config.ticks(config.every.water)),
            scripted_rooms: Roster::new(config.ticks(config.every.diving)),
            on_area: Roster::new(calendar.hour_length()),
        };
        rosters.scripted_rooms.extend(
            atlas
                .room_ids()
                .filter(|&room| atlas[room].kind.script.is_some()),
        );
        World {
            config,
            scheduler,
            calendar,
            scripts,
            reread_scripts: None,
            script_complaints: HashMap::new(),
            saver: Saver::default(),
            dirty_rooms: None,
            dice: fastrand::Rng::new(),
            atlas,
            characters: SlotMap::default(),
            mobs: SecondaryMap::new(),
            players: BTreeMap::new(),
            absent: HashMap::new(),
            news: HashMap::new(),
            objects: SlotMap::default(),
            next_serial: 1,
            rosters,
            scripted: BTreeSet::new(),
            ageing: BTreeSet::new(),
            fights: BTreeMap::new(),
            hunts: BTreeMap::new(),
            poisoners: BTreeMap::new(),
            summoned: BTreeMap::new(),
            plagued: BTreeMap::new(),
            dead: Vec::new(),
            departing: BTreeSet::new(),
            auction: None,
            is_raining: false,
            reboot_in_hours: None,
        }
    }

    /// `None` if there is no such thing any more.
    pub(crate) fn name_of(&self, thing: Thing) -> Option<&str> {
        Some(match thing {
            Thing::Character(who) => &self.characters.get(who)?.name,
            Thing::Object(id) => self.objects.get(id)?.item.kind.name,
            Thing::Room(id) => self.atlas.room(id)?.kind.name,
            Thing::Area(id) => &self.atlas.area(id)?.plan.name,
        })
    }

    /// Asks for the room to be saved.
    pub(crate) fn mark_dirty(&self, room: RoomId) {
        if let Some(dirty) = &self.atlas[room].dirty {
            dirty.mark();
        }
    }

    /// Registers a mob or an object for the triggers that come once an hour.
    pub(super) fn enrol_scripted(&mut self, thing: Thing) {
        self.scripted.insert(thing);
        self.rosters.on_area.join(thing);
    }
}
