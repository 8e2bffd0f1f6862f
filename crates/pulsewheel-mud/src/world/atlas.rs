//! Areas and rooms. An area is a grid, and the east of its last room leads to the next area's first.

use std::collections::HashMap;
use std::fmt;
use std::ops::{Index, IndexMut};

use pulsewheel::maintenance::Marker;
use serde::Deserialize;

use super::content::{RoomKind, Theme};
use super::{AreaId, CharacterId, ObjectId, RoomId};

#[derive(Default)]
pub(crate) struct Atlas {
    pub(crate) areas: Vec<Area>,
    rooms: Vec<Room>,
    by_name: HashMap<String, AreaId>,
}

/// An area as the world file gives it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AreaPlan {
    pub(crate) name: String,
    pub(crate) rooms: u32,
    #[serde(default)]
    pub(crate) mobs: u32,
    #[serde(default)]
    pub(crate) objects: u32,
    /// It resets more often, and never counts as empty.
    #[serde(default)]
    pub(crate) popular: bool,
    pub(super) theme: Option<&'static Theme>,
}

pub(crate) struct Area {
    pub(crate) plan: AreaPlan,
    pub(crate) theme: &'static Theme,
    pub(crate) first_room: RoomId,
    /// The numbers of the planned mobs and objects that a reset must put back.
    pub(crate) missing_mobs: Vec<u32>,
    pub(crate) missing_objects: Vec<u32>,
    /// False until the boot or a player first reaches it.
    pub(crate) has_been_filled: bool,
    pub(crate) players: u32,
    pub(crate) age: u32,
    /// No player has come since the last reset.
    pub(crate) is_empty: bool,
    pub(crate) awaits_reset: bool,
}

pub(crate) struct Room {
    pub(crate) kind: &'static RoomKind,
    pub(crate) area: AreaId,
    pub(crate) players: Vec<CharacterId>,
    pub(crate) mobs: Vec<CharacterId>,
    pub(crate) objects: Vec<ObjectId>,
    /// Asks for the room to be saved.
    pub(crate) dirty: Option<Marker>,
}

/// It still means the same room when other areas are added or removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RoomAddress {
    pub(crate) area: String,
    pub(crate) number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    North,
    East,
    South,
    West,
}

impl Direction {
    const ALL: [Direction; 4] = [
        Direction::North,
        Direction::East,
        Direction::South,
        Direction::West,
    ];

    pub(crate) fn name(self) -> &'static str {
        ["north", "east", "south", "west"][self as usize]
    }
}

impl Area {
    /// The room for a planned mob or object. They are dealt round the rooms.
    pub(crate) fn room_for(&self, number: u32) -> RoomId {
        RoomId(self.first_room.0 + number % self.plan.rooms)
    }
}

impl Atlas {
    pub(super) fn add_area(&mut self, theme: &'static Theme, plan: AreaPlan) {
        let (area, first_room) = (
            AreaId(self.areas.len() as u32),
            RoomId(self.rooms.len() as u32),
        );
        let kinds = theme.rooms.iter().cycle().take(plan.rooms as usize);
        self.rooms.extend(kinds.map(|kind| Room {
            kind,
            area,
            players: Vec::new(),
            mobs: Vec::new(),
            objects: Vec::new(),
            dirty: None,
        }));
        self.by_name.insert(plan.name.clone(), area);
        self.areas.push(Area {
            theme,
            first_room,
            missing_mobs: (0..plan.mobs).collect(),
            missing_objects: (0..plan.objects).collect(),
            has_been_filled: false,
            players: 0,
            age: 0,
            is_empty: true,
            awaits_reset: false,
            plan,
        });
    }

    pub(crate) fn area_ids(&self) -> impl Iterator<Item = AreaId> + use<> {
        (0..self.areas.len() as u32).map(AreaId)
    }

    pub(crate) fn room_ids(&self) -> impl Iterator<Item = RoomId> + use<> {
        (0..self.rooms.len() as u32).map(RoomId)
    }

    pub(crate) fn area(&self, id: AreaId) -> Option<&Area> {
        self.areas.get(id.0 as usize)
    }

    pub(crate) fn room(&self, id: RoomId) -> Option<&Room> {
        self.rooms.get(id.0 as usize)
    }

    pub(crate) fn area_of(&self, room: RoomId) -> &Area {
        &self[self[room].area]
    }

    /// Nothing starts a fight in the first room of an area.
    pub(crate) fn is_safe(&self, room: RoomId) -> bool {
        self.area_of(room).first_room == room
    }

    pub(crate) fn address(&self, room: RoomId) -> RoomAddress {
        let area = self.area_of(room);
        RoomAddress {
            area: area.plan.name.clone(),
            number: room.0 - area.first_room.0,
        }
    }

    pub(crate) fn find(&self, address: &RoomAddress) -> Option<RoomId> {
        let area = &self[*self.by_name.get(&address.area)?];
        (address.number < area.plan.rooms).then(|| area.room_for(address.number))
    }

    pub(crate) fn exits(&self, room: RoomId) -> impl Iterator<Item = (Direction, RoomId)> {
        Direction::ALL
            .into_iter()
            .filter_map(move |way| Some((way, self.exit(room, way)?)))
    }

    pub(crate) fn exit(&self, room: RoomId, way: Direction) -> Option<RoomId> {
        let (area, all) = (self.area_of(room), self.rooms.len() as u32);
        let (number, rooms, width) = (
            room.0 - area.first_room.0,
            area.plan.rooms,
            area.plan.rooms.isqrt(),
        );
        let to = match way {
            Direction::North if number >= width => room.0 - width,
            Direction::South if number + width < rooms => room.0 + width,
            Direction::East if (number + 1) % width > 0 || number + 1 == rooms => {
                (room.0 + 1) % all
            }
            Direction::West if number % width > 0 || number == 0 => (room.0 + all - 1) % all,
            _ => return None,
        };
        Some(RoomId(to))
    }

    /// The steps between two rooms of one area.
    pub(crate) fn distance(&self, from: RoomId, to: RoomId) -> Option<u32> {
        let area = self.area_of(from);
        (self[from].area == self[to].area).then(|| {
            let width = area.plan.rooms.isqrt();
            let [from, to] = [from, to].map(|room| room.0 - area.first_room.0);
            (from / width).abs_diff(to / width) + (from % width).abs_diff(to % width)
        })
    }
}

impl fmt::Display for Atlas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = |count: fn(&AreaPlan) -> u32| {
            self.areas.iter().map(|area| count(&area.plan)).sum::<u32>()
        };
        let (areas, rooms) = (self.areas.len(), self.rooms.len());
        let (mobs, objects) = (total(|plan| plan.mobs), total(|plan| plan.objects));
        write!(
            f,
            "The world has {areas} areas, {rooms} rooms, {mobs} mobs and {objects} objects."
        )
    }
}

impl Index<RoomId> for Atlas {
    type Output = Room;

    fn index(&self, id: RoomId) -> &Room {
        &self.rooms[id.0 as usize]
    }
}

impl IndexMut<RoomId> for Atlas {
    fn index_mut(&mut self, id: RoomId) -> &mut Room {
        &mut self.rooms[id.0 as usize]
    }
}

impl Index<AreaId> for Atlas {
    type Output = Area;

    fn index(&self, id: AreaId) -> &Area {
        &self.areas[id.0 as usize]
    }
}

impl IndexMut<AreaId> for Atlas {
    fn index_mut(&mut self, id: AreaId) -> &mut Area {
        &mut self.areas[id.0 as usize]
    }
}
