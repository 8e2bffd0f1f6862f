//! Putting an area's planned mobs and objects in it, and waking it when a player comes.

use super::{AreaId, Mob, World};

impl World {
    /// Puts back up to `most` of what the area lacks, and returns how many that was.
    pub(crate) fn restock(&mut self, id: AreaId, most: usize) -> usize {
        let area = &mut self.atlas[id];
        let mobs = take_first(&mut area.missing_mobs, most);
        let objects = take_first(&mut area.missing_objects, most - mobs.len());
        area.has_been_filled |= area.missing_mobs.is_empty() && area.missing_objects.is_empty();

        let theme = area.theme;
        for &number in &mobs {
            let mob = Mob {
                species: &theme.species[number as usize % theme.species.len()],
                planned: Some((id, number)),
            };
            let who = self.spawn_mob(mob, self.atlas[id].room_for(number));
            self.announce(who, "arrives.");
        }
        for &number in &objects {
            let kind = theme.items[number as usize % theme.items.len()];
            self.spawn_object(kind, self.atlas[id].room_for(number), (id, number));
        }
        mobs.len() + objects.len()
    }

    /// The area stops counting as empty, so its mobs begin to roam. If the boot has not reached it
    /// yet, it is filled out of turn.
    pub(crate) fn wake_area(&mut self, id: AreaId) {
        if !self.atlas[id].is_empty {
            return;
        }
        if !self.atlas[id].has_been_filled {
            self.restock(id, usize::MAX);
        }
        self.atlas[id].is_empty = false;
        let area = &self.atlas[id];
        let rooms = (0..area.plan.rooms).map(|number| &self.atlas[area.room_for(number)]);
        let mobs = rooms.flat_map(|room| &room.mobs).copied();
        let busy = mobs.filter(|&mob| self.mobs[mob].is_busy_in(area));
        self.rosters.mobs.extend(busy);
    }
}

fn take_first(numbers: &mut Vec<u32>, most: usize) -> Vec<u32> {
    numbers.drain(..most.min(numbers.len())).collect()
}
