//! Gathering a [`Survey`]: what each run was, and samples of what is pending.

use std::mem;

use super::observer::{Probe, Stroll, Tally, Traits};
use super::record::Record;
use super::standing::Standing;
use super::work::{MILLION, Speed};
use super::{Event, Lane, Scheduler};
use crate::diagnostics::survey::{Backlog, CensusPart, Family, Pattern, Sighting, Survey};
use crate::time::{Tick, Ticks};

/// The slots that one survey looks at, for the census and for a backlog.
const CENSUS_STEPS: usize = 128;
const BACKLOG_STEPS: usize = 512;
/// From the start of one census to the next, at least. So a small scheduler pays next to nothing.
const CENSUS_EVERY: Ticks = Ticks(64);

impl<E: Event> Scheduler<E> {
    /// For `pulsewheel-console`, and not part of the stable API. It gives the passes since the last
    /// call, if there were any, and analytics are on, and no pass is open. The first call starts
    /// the counting.
    #[doc(hidden)]
    pub fn survey(&mut self) -> Option<Survey> {
        let now = self.now();
        if self.pass.is_open() || self.observer.window.is_none() {
            return None;
        }
        let tally = (self.observer.tally).get_or_insert_with(|| Box::new(Tally::new(now)));
        let ticks = mem::replace(&mut tally.since, now)..now;
        if ticks.is_empty() {
            return None;
        }
        let (longest_pass, had_backlog) = tally.take_strain();
        Some(Survey {
            ticks,
            ran: mem::take(&mut tally.closed),
            longest_pass,
            had_backlog,
            budget: self.observer.budget,
            backlog: self.sample_backlog(),
            census: self.continue_census(),
        })
    }

    /// Counts the run that the observer has just been told of.
    #[inline(never)]
    pub(super) fn tally_run(&mut self, slot: u32, late: Ticks) {
        self.look_for_successor();
        let record = &self.timers[slot];
        let (urgent, pattern) = (self.runs_urgently(record), self.pattern(slot, record));
        let observer = &mut *self.observer;
        let place = observer.window.as_ref().and_then(|it| it.latest_place());
        let (Some(tally), Some(place)) = (&mut observer.tally, place) else {
            return;
        };
        let traits = Traits {
            place,
            late,
            urgent,
            pattern,
        };
        if tally.count_run(traits) {
            self.examine(slot, place);
        }
    }

    /// A repeat says when it comes again. For any other run, that shows only after its handler.
    #[inline(never)]
    fn examine(&mut self, slot: u32, place: usize) {
        let rhythm = self.rhythm_in_ticks(slot, &self.timers[slot]);
        let probe = Probe {
            slots: [slot, self.timers.next_handle().index],
            sequence: self.agenda.next_sequence,
            place,
        };
        match (&mut self.observer.tally, rhythm) {
            (Some(tally), Some((interval, jitter))) => tally.count_renewal(interval, jitter),
            (Some(tally), None) => tally.probe = Some(probe),
            (None, _) => {}
        }
    }

    /// Notes whether the handler that has just returned armed a timer of its own kind.
    #[inline(always)]
    pub(super) fn look_for_successor(&mut self) {
        if let Some(tally) = &mut self.observer.tally
            && tally.probe.is_some()
        {
            self.follow_probe();
        }
    }

    #[inline(never)]
    fn follow_probe(&mut self) -> Option<()> {
        let probe = self.observer.tally.as_mut()?.probe.take()?;
        let window = self.observer.window.as_ref()?;
        let deadline = probe.slots.into_iter().find_map(|slot| {
            let (_, record, event) = self.timers.get(slot)?;
            let is_successor = record.sequence() >= probe.sequence
                && !record.repeats()
                && window.place_if_any(event.kind()) == Some(probe.place);
            self.running_deadline(record).filter(|_| is_successor)
        })?;
        let interval = (deadline - self.now()).0 as f64;
        self.observer.tally.as_mut()?.count_renewal(interval, 0.0);
        Some(())
    }

    fn sample_backlog(&mut self) -> Option<Backlog> {
        let (now, count) = (self.now(), self.gauges().overdue);
        let since = (count > 0).then(|| self.next_deadline())??;
        let slots = Stroll::new(self.slots_end(), now.0).take(BACKLOG_STEPS);
        let sample = slots.filter_map(|slot| self.sight(slot, now)).collect();
        Some(Backlog {
            count,
            since,
            sample,
        })
    }

    fn continue_census(&mut self) -> Option<CensusPart> {
        let (now, slots) = (self.now(), self.slots_end());
        let tally = self.observer.tally.as_mut()?;
        if tally.census.is_over() {
            if now < tally.census_rests_until {
                return None;
            }
            (tally.census, tally.census_rests_until) = (Stroll::new(slots, 0), now + CENSUS_EVERY);
        }
        let mut census = mem::take(&mut tally.census);
        let first_step = census.steps_taken;
        let slots = census.by_ref().take(CENSUS_STEPS);
        let part = CensusPart {
            found: Vec::from_iter(slots.filter_map(|slot| self.sight(slot, Tick::LAST_DEADLINE))),
            steps: first_step..census.steps_taken,
            of: census.slots,
        };
        self.observer.tally.as_mut()?.census = census;
        Some(part)
    }

    /// The timer in a slot, if it is running and falls due before `end`.
    fn sight(&mut self, slot: u32, end: Tick) -> Option<Sighting> {
        let (_, record, event) = self.timers.get(slot)?;
        let due = self.running_deadline(record).filter(|&due| due < end)?;
        let (interval, jitter) = self.rhythm_in_ticks(slot, record).unwrap_or_default();
        let family = Family {
            urgent: self.runs_urgently(record),
            pattern: self.pattern(slot, record),
            kind: self.observer.window.as_mut()?.share(event.kind()),
        };
        Some(Sighting {
            family,
            due,
            interval,
            jitter,
        })
    }

    fn running_deadline(&self, record: &Record) -> Option<Tick> {
        (record.standing() == Standing::Running).then(|| self.agenda.timing(record).0.deadline())
    }

    #[inline(always)]
    fn runs_urgently(&self, record: &Record) -> bool {
        self.agenda.lane(record) == Lane::Urgent
    }

    #[inline(always)]
    fn pattern(&self, slot: u32, record: &Record) -> Pattern {
        if !record.repeats() {
            return Pattern::Once;
        }
        let every = self.rhythms[slot].every;
        let octave = (every.interval.0 | 1).ilog2() as u8;
        match every.keeps_phase() {
            true => Pattern::Rate(octave),
            false => Pattern::Delay(octave),
        }
    }

    /// A repeat's interval and jitter, at its owner's speed.
    fn rhythm_in_ticks(&self, slot: u32, record: &Record) -> Option<(f64, f64)> {
        let every = record.repeats().then(|| self.rhythms[slot].every)?;
        let speed = match record.is_special() {
            true => self.fines[slot].speed,
            false => Speed::NORMAL,
        };
        let jitter = every.jitter.min(every.interval - Ticks(1)).0 as f64 * f64::from(MILLION);
        let work = [every.exact_interval().0 as f64, jitter];
        let [interval, jitter] = work.map(|work| work / f64::from(speed.0));
        Some((interval.max(1.0), jitter))
    }
}
