//! Copying one owner's timers out of a scheduler.

use serde::Serialize;

use super::SnapshotError;
use super::envelope::EXPORT;
use super::format::{Details, Export, Paths};
use crate::scheduler::{Countdown, Speed};
use crate::{Event, Owner, Rate, Scheduler, Tick, Ticks};

impl<E: Event> Scheduler<E> {
    /// A copy of one owner's timers with their remaining times, for when a player logs out or an
    /// entity moves to another shard. Events that are not [`Saved`](crate::Durability::Saved)
    /// are left out, and so are [routines](crate::routine).
    ///
    /// Its [named children](Self::add_child) go with it, with their timers, time scales, pauses and
    /// holds. Owners below it that have keys do not, and nor does anything that it inherits.
    ///
    /// The timers go on running here until you [remove](Self::remove_owner) the owner. Unlike a
    /// snapshot, this can be taken from inside a handler.
    ///
    /// ```
    /// use pulsewheel::{Scheduler, Ticks, Timer};
    ///
    /// let mut here = Scheduler::new();
    /// let player = here.add_owner(7);
    /// here.schedule(Timer::after(Ticks(90)).owner(player), String::from("haste ends"))?;
    /// let bytes = here.export_owner(player)?;
    /// here.remove_owner(player)?;
    ///
    /// let mut there = Scheduler::<String>::new();
    /// let player = there.add_owner(7);
    /// let imported = there.import_owner(player, &bytes)?;
    /// assert_eq!(there.remaining(imported.timers[0]), Some(Ticks(90)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn export_owner(&self, owner: Owner) -> Result<Vec<u8>, SnapshotError>
    where
        E: Serialize,
    {
        self.export_owner_as(owner, |event| Ok(Some(event)))
    }

    /// For `bevy_pulsewheel`, and no part of the API. Each event is written as what `saved` makes of
    /// it, or is left out.
    #[doc(hidden)]
    pub fn export_owner_as<'a, T: Serialize>(
        &'a self,
        owner: Owner,
        mut saved: impl FnMut(&'a E) -> Result<Option<T>, SnapshotError>,
    ) -> Result<Vec<u8>, SnapshotError> {
        let (own, parts) = (self.controls(owner)?, self.parts_of(owner));
        let owned = parts.iter().flat_map(|&part| self.describe_own(part));
        let mut owned = Vec::from_iter(owned.filter(|it| it.is_saved()));
        // Importing arms them afresh, so those that are due or late may land on one tick. They are
        // armed first, in their order.
        owned.sort_unstable_by_key(|timer| {
            let timing = timer.state.countdown.timing;
            let is_behind = timing.runs_at == self.now() || timing.late > Ticks(0);
            (
                !is_behind,
                is_behind.then(|| timing.deadline()),
                timer.sequence,
            )
        });
        let key_of = |party| self.owner_key(party).expect("no timer outlives its owners");
        let (mut timers, mut paths) = (Vec::with_capacity(owned.len()), Vec::new());
        for mut timer in owned {
            let Some(event) = saved(timer.event)? else {
                continue;
            };
            let links = timer.state.links;
            let names: Paths = [links.owner, links.target, links.tie]
                .map(|party| party.map_or_else(Vec::new, |party| self.path_of(party)));
            if names != Paths::default() {
                paths.push((timers.len() as u32, names));
            }
            // Its work alone travels, since it may arrive under other scales.
            let work = timer.state.countdown.work(self.now());
            timer.state.countdown = Countdown::start(work, Speed::NORMAL, Tick(0));
            let remaining = timer.state.countdown.timing.runs_at.0;
            timers.push((remaining, Details::of(&timer.state, key_of), event));
        }
        let path = self.path_of(owner);
        let children = parts[1..].iter().map(|&child| {
            let controls = self.controls(child)?;
            let names = self.path_of(child).split_off(path.len());
            let scale = Some(controls.scale.to_thousandths());
            Ok((names, controls.pauses.into(), controls.holds, scale))
        });
        EXPORT.seal(&Export {
            key: key_of(owner),
            pauses: own.pauses.into(),
            holds: own.holds,
            scale: Some(own.scale.to_thousandths()),
            rate: self.rate().map(Rate::per_second),
            children: children.collect::<Result<_, SnapshotError>>()?,
            path,
            timers,
            paths,
        })
    }
}
