//! Building a scheduler from a snapshot.

use foldhash::HashMap;
use serde::de::DeserializeOwned;

use super::SnapshotError;
use super::envelope::SNAPSHOT;
use super::format::{self, Details, Frontier, Snapshot};
use crate::scheduler::saved::{Frame, Id};
use crate::scheduler::{TimerState, Timing};
use crate::storage::{Checked, Vacancies, ensure};
use crate::{Clock, Config, Event, Scheduler, Tick, Ticks};

fn vacancies(live: usize, used: Vec<Id>, frontier: Option<Frontier>) -> Vacancies {
    let all_listed = u32::try_from(live + used.len()).unwrap_or(u32::MAX);
    let (frontier, blank_generation) = frontier.unwrap_or((all_listed, 0));
    Vacancies {
        used,
        frontier,
        blank_generation,
    }
}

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
        self.fill(SNAPSHOT.open(bytes)?)
            .map_err(SnapshotError::Damaged)?;
        Ok(self)
    }

    /// Fills a new scheduler that stands at tick 0.
    fn fill(&mut self, saved: Snapshot<E>) -> Checked
    where
        E: Clone,
    {
        let (owners, mut timers) = (saved.owners, saved.timers);
        let frame = Frame {
            tag: saved.tag,
            now: Tick(saved.now),
            next_sequence: saved.next_sequence,
            debt_window: saved.debt_window,
            mean_cost: saved.mean_cost,
            random_state: saved.random_state,
            spread_phases: saved.spread_phases,
            owner_vacancies: vacancies(owners.len(), saved.unused_owner_ids, saved.owner_frontier),
            timer_vacancies: vacancies(timers.len(), saved.unused_timer_ids, saved.timer_frontier),
            owners,
        };
        timers.sort_unstable_by_key(|&(_, sequence, (time, ..))| (time.min(saved.now), sequence));
        self.set_frame(
            frame,
            timers.iter().map(|&(id, sequence, _)| (id, sequence)),
        )?;

        let lateness = HashMap::from_iter(saved.lateness);
        for ((slot, _), sequence, (time, details, event)) in timers {
            let late = lateness.get(&slot).copied().map(Ticks);
            let state =
                self.saved_state(time, late, details.map_or_else(Details::default, |it| *it))?;
            self.reinstall(slot, sequence, state, event)?;
        }
        Ok(())
    }

    fn saved_state(&self, time: u64, late: Option<Ticks>, details: Details) -> Checked<TimerState> {
        let [owner, target, tie] = details.parties.map(|slot| {
            let live = |slot| self.owner_in_slot(u32::try_from(slot).ok()?);
            slot.map(|slot| live(slot).ok_or("a timer's owner is missing"))
                .transpose()
        });
        let owner_pauses = owner?.and_then(|owner| self.owner_pauses(owner));
        let frozen = details.paused || owner_pauses > Some(0);
        let time = format::time(time)?;
        let mut timing = match frozen {
            true => Timing::on_time(self.now() + Ticks(time)),
            false => Timing::of_deadline(Tick(time), self.now()),
        };
        ensure!(
            late.is_none() || frozen || timing.runs_at > self.now(),
            "a timer that may run has a lateness beside its deadline"
        );
        timing.late += late.unwrap_or_default();
        details.state([owner?, target?, tie?], timing, frozen)
    }
}
