//! Building a scheduler from a snapshot.

use foldhash::HashMap;
use serde::de::DeserializeOwned;

use super::events::{LeftOut, Reading};
use super::format::{self, Details, Frontier, SavedTimer, Sequence, Snapshot};
use super::{Loader, SnapshotError};
use crate::scheduler::saved::{Frame, Id};
use crate::scheduler::{Countdown, Fine, Links, Standing, TimerState, Timing, Work};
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
    /// Every timer loads, whatever `max_pending`. `seed`, `start_at` and `tag` are ignored. If
    /// `config` has no rate, the saved one is kept. If the rate or the event type has changed since
    /// the snapshot, use a [`Loader`].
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
        Ok(Loader::new().restore(bytes, config)?.scheduler)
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
        Ok((Loader::new().restore_with_clock(bytes, config, clock)?).scheduler)
    }

    /// Fills a new scheduler that stands at tick 0.
    pub(super) fn load<R: Reading<Event = E>>(
        &mut self,
        saved: Snapshot<R>,
        loader: Loader,
    ) -> Result<Vec<LeftOut>, SnapshotError>
    where
        E: Clone,
    {
        let rate = format::rate(saved.rate).map_err(SnapshotError::Damaged)?;
        let rescaling = loader.rescaling(rate, self.rate())?;
        let (owners, timers) = (saved.owners, saved.timers);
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
            branches: saved.branches,
            rate,
            rescaled_before: saved.rescaled_before,
        };
        let mut left_out = self
            .fill(&frame, timers, HashMap::from_iter(saved.lateness))
            .map_err(SnapshotError::Damaged)?;
        if let Some(rescaling) = rescaling {
            self.rescale(rescaling);
            for timer in &mut left_out {
                timer.remaining = rescaling.work(Work::of(timer.remaining)).ticks();
            }
        }
        Ok(left_out)
    }

    fn fill<R: Reading<Event = E>>(
        &mut self,
        frame: &Frame,
        mut timers: Vec<(Id, Sequence, SavedTimer<R>)>,
        lateness: HashMap<u32, u64>,
    ) -> Checked<Vec<LeftOut>>
    where
        E: Clone,
    {
        let now = frame.now;
        timers.sort_unstable_by_key(|&(_, sequence, (time, ..))| (time.min(now.0), sequence));
        self.set_frame(
            frame,
            timers.iter().map(|&(id, sequence, _)| (id, sequence)),
        )?;
        let mut left_out = Vec::new();
        for ((slot, _), sequence, (time, details, event)) in timers {
            let late = lateness.get(&slot).copied().map(Ticks);
            let state =
                self.saved_state(time, late, details.map_or_else(Details::default, |it| *it))?;
            match event.event() {
                Ok(event) => self.reinstall(slot, sequence, state, event)?,
                Err(event) => {
                    let owner_key = state.links.owner.and_then(|owner| self.owner_key(owner));
                    let remaining = state.countdown.remaining(now);
                    left_out.push(event.left_out(remaining, owner_key, state.links.key));
                    self.leave_out(slot);
                }
            }
        }
        self.finish_restore(frame);
        Ok(left_out)
    }

    fn saved_state(&self, time: u64, late: Option<Ticks>, details: Details) -> Checked<TimerState> {
        let [owner, target, tie] = details.parties.map(|slot| {
            let live = |slot| self.owner_in_slot(u32::try_from(slot).ok()?);
            slot.map(|slot| live(slot).ok_or("a timer's owner is missing"))
                .transpose()
        });
        let (standing, speed) = self.pace_under(owner?, details.paused);
        let frozen = standing == Standing::Frozen;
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
        let fine = Fine {
            overshoot: details.overshoot(),
            time_held: details.time_held(),
            speed,
        };
        Ok(TimerState {
            countdown: Countdown { timing, fine },
            links: Links {
                owner: owner?,
                target: target?,
                tie: tie?,
                key: details.key,
                restraint: details.restraint()?,
            },
            urgent: details.urgent,
            paused: details.paused,
            standing,
            rhythm: details.rhythm()?,
        })
    }
}
