//! Building a scheduler from a snapshot.

use serde::de::DeserializeOwned;

use super::SnapshotError;
use super::envelope::SNAPSHOT;
use super::format::{self, Details, Id, SavedTimer, Sequence, Snapshot};
use crate::scheduler::state::{Links, MAX_ITEMS, Record, Relations, Tag};
use crate::storage::{Arena, Checked, ensure};
use crate::{Clock, Config, Event, Scheduler, Tick, Ticks};

/// No scheduler can count this far past the furthest jump in time, or arm this many timers. Both
/// leave room to go on counting.
const LAST_NOW: u64 = Tick::LAST_JUMP.0 + (1 << 61);
const LAST_SEQUENCE: u64 = 1 << 60;

impl<E: Event> Scheduler<E> {
    /// Goes on from a [`snapshot`](Self::snapshot). The ids and owners that were saved beside it
    /// are good again, and unless events were left out, equal calls get the ids and the order that
    /// the original would have given.
    ///
    /// Every timer loads, whatever `max_pending`. `seed`, `start_at` and `tag` are ignored.
    ///
    /// ```
    /// use pulsewheel::{Config, Scheduler, Ticks};
    ///
    /// let mut scheduler = Scheduler::new();
    /// let id = scheduler.schedule(Ticks(40), String::from("the torch burns out"))?;
    /// let bytes = scheduler.snapshot()?;
    ///
    /// let restored = Scheduler::<String>::restore(&bytes, Config::default())?;
    /// assert_eq!(restored.remaining(id), Some(Ticks(40)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn restore(bytes: &[u8], config: Config) -> Result<Self, SnapshotError>
    where
        E: DeserializeOwned + Clone,
    {
        Self::with_config(config.start_at(Tick(0)))?.load(bytes)
    }

    /// [`restore`](Self::restore), with passes measured on `clock`.
    pub fn restore_with_clock(
        bytes: &[u8],
        config: Config,
        clock: impl Clock + 'static,
    ) -> Result<Self, SnapshotError>
    where
        E: DeserializeOwned + Clone,
    {
        Self::with_clock(config.start_at(Tick(0)), clock)?.load(bytes)
    }

    fn load(mut self, bytes: &[u8]) -> Result<Self, SnapshotError>
    where
        E: DeserializeOwned + Clone,
    {
        self.clone_event = Some(E::clone);
        self.fill(SNAPSHOT.open(bytes)?)
            .map_err(SnapshotError::Damaged)?;
        Ok(self)
    }

    /// Fills a new scheduler that stands at tick 0.
    fn fill(&mut self, saved: Snapshot<E>) -> Checked {
        ensure!(saved.now <= LAST_NOW, "tick {} is out of range", saved.now);
        ensure!(
            saved.next_sequence <= LAST_SEQUENCE,
            "the sequence is out of range"
        );

        self.dealer.random_state = saved.random_state;
        for (interval, phase) in saved.spread_phases {
            ensure!(phase < interval, "a spread's phase is outside its interval");
            self.dealer.next_phases.insert(Ticks(interval), phase);
        }
        self.relations =
            Relations::rebuild(Tag(saved.tag), &saved.owners, &saved.unused_owner_ids)?;

        let mut unfiled = self.fill_slots(saved.timers, &saved.unused_timer_ids)?;
        unfiled.sort_unstable();
        ensure!(
            unfiled.is_sorted_by(|a, b| a.0 < b.0),
            "two timers share a sequence"
        );
        ensure!(
            unfiled
                .last()
                .is_none_or(|last| last.0 < saved.next_sequence),
            "a timer's sequence is out of range"
        );
        self.file_all(unfiled, Tick(saved.now));
        self.agenda.next_sequence = saved.next_sequence;

        let budget = &mut self.pass.budget;
        (budget.window, budget.mean_cost) = (saved.debt_window, saved.mean_cost);
        ensure!(
            budget.window_is_valid(self.agenda.due_len()),
            "the debt has no window for repayment"
        );
        Ok(())
    }

    /// Returns what filing needs for each timer: its sequence, its slot and its saved time.
    fn fill_slots(
        &mut self,
        timers: Vec<(Id, Sequence, SavedTimer<E>)>,
        unused: &[Id],
    ) -> Checked<Vec<(Sequence, u32, u64)>> {
        ensure!(
            timers.len() + unused.len() <= MAX_ITEMS as usize,
            "there are too many timers"
        );
        let mut slots = Arena::rebuild(timers.len(), unused)?;
        let mut unfiled = Vec::with_capacity(timers.len());
        for (id, sequence, (time, details, event)) in timers {
            let record = match details {
                Some(details) => self.record_with(id.0, *details)?,
                None => Record::new(false, None, None),
            };
            slots.put(id, record, event)?;
            unfiled.push((sequence, id.0, format::time(time)?));
        }
        self.timers = slots;
        Ok(unfiled)
    }

    fn record_with(&mut self, index: u32, details: Details) -> Checked<Record> {
        let [owner, target, tie] = details.parties.map(|slot| {
            let live = |slot| self.relations.owners.get(u32::try_from(slot).ok()?);
            let owner = slot.map(|slot| live(slot).ok_or("a timer's owner is missing"));
            owner
                .transpose()
                .map(|owner| owner.map(|(handle, ..)| self.relations.owner(handle)))
        });
        let links = Links {
            owner: owner?,
            target: target?,
            tie: tie?,
            key: details.key,
        };
        self.relations
            .validate(&links)
            .map_err(|error| error.to_string())?;
        ensure!(
            links
                .key
                .is_none_or(|key| self.relations.keyed(links.owner, key).is_none()),
            "two timers share a key"
        );
        let rhythm = details.repeat.map(format::Repeat::rhythm).transpose()?;
        Ok(self.new_record(index, links, details.urgent, details.paused, rhythm))
    }

    /// Files timers in sequence while time stands at the oldest deadline, then lets it run to `now`,
    /// so that the overdue ones become debt in their old order.
    fn file_all(&mut self, unfiled: Vec<(Sequence, u32, u64)>, now: Tick) {
        let running = unfiled
            .iter()
            .filter(|&&(_, index, time)| time < now.0 && !self.is_held(index));
        let start = running.map(|&(.., time)| Tick(time)).min().unwrap_or(now);
        self.agenda.skip_to(start);
        for (sequence, index, time) in unfiled {
            let frozen = self.is_held(index);
            let deadline = if frozen {
                start + Ticks(time)
            } else {
                Tick(time)
            };
            self.agenda.next_sequence = sequence;
            self.agenda
                .file(index, &mut self.timers[index], deadline, frozen);
        }
        self.agenda.release_before(now);
    }
}
