//! The latest stretch of a game, in bounded room. It has no gaps: a sample that does not follow the
//! last one starts it afresh.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use pulsewheel::diagnostics::survey::{Backlog, Budget, Cohort, Family, Survey};
use pulsewheel::{Rate, Tick, Ticks};

use super::census::{Census, Pending};
use super::fit::{self, Row, Series, Stretch};
use super::{Measured, Sample};

/// A stretch is this many pulses or this many seconds, whichever is longer, if its rows fit.
const PULSES: u64 = 1_200;
const SECONDS: u64 = 15;
/// Even a small history keeps this many, since a capture is made up to 5 seconds after its spike.
const LEAST_SECONDS: u64 = 7;
const MOST_ROWS: usize = 65_536;
const MOST_ROWS_IF_SMALL: usize = 1_024;
/// Further families lose their kinds. Fewer than 260 have none, so each can have a load of its own.
const MOST_NAMED_FAMILIES: usize = 700;
/// Timers that are only pending must leave room for those that run.
const MOST_FAMILIES_BY_CENSUS: usize = MOST_NAMED_FAMILIES / 2;

/// A cohort, as it is kept.
#[derive(Clone, Copy, Debug)]
struct Kept {
    /// The low bits of the tick on which it ran.
    ran: u32,
    late: u32,
    count: u32,
    time: f32,
    worst: f32,
    interval: f32,
    member: u16,
    renewed_percent: u8,
    strained: bool,
}

/// What is known of a family, beside its rows.
#[derive(Debug)]
struct Member {
    family: Family,
    rows: u32,
    jitter: f64,
    /// The nanoseconds of a run in its latest cohort, which may have left the stretch.
    last_cost: Option<f64>,
    /// The interval of the latest that had one.
    last_interval: Option<f64>,
    census: Census,
}

#[derive(Debug)]
pub(crate) struct History {
    most_rows: usize,
    settings: Option<(Rate, Budget)>,
    ticks: Range<Tick>,
    /// In the order in which they ran.
    rows: VecDeque<Kept>,
    members: Vec<Option<Member>>,
    places: HashMap<Family, u16>,
    backlog: Option<Backlog>,
    /// How much of the first census has been taken, until it is complete.
    first_census: Option<f64>,
}

impl Default for History {
    fn default() -> History {
        History::with_rows(MOST_ROWS)
    }
}

impl History {
    /// For one of many loops. It covers fewer pulses if there are many kinds in each.
    pub(crate) fn small() -> History {
        History::with_rows(MOST_ROWS_IF_SMALL)
    }

    fn with_rows(most_rows: usize) -> History {
        History {
            most_rows,
            settings: None,
            ticks: Tick(0)..Tick(0),
            rows: VecDeque::new(),
            members: Vec::new(),
            places: HashMap::new(),
            backlog: None,
            first_census: Some(0.0),
        }
    }

    pub(crate) fn take(&mut self, Sample { rate, survey }: Sample) {
        let survey: Survey = *survey;
        let settings = Some((rate, survey.budget));
        if self.settings != settings || self.ticks.end != survey.ticks.start {
            *self = History {
                settings,
                ticks: survey.ticks.clone(),
                ..History::with_rows(self.most_rows)
            };
        }
        let length = Ticks(PULSES.max(SECONDS * u64::from(rate.per_second())));
        self.forget_before(survey.ticks.end - length);
        let recent = survey.ticks.end - Ticks(LEAST_SECONDS * u64::from(rate.per_second()));
        while self.rows.len() + survey.ran.len() > self.most_rows
            && let Some(oldest) = self.rows.front()
            && (self.tick_of(oldest) < recent || self.rows.len() >= MOST_ROWS)
        {
            self.forget_before(self.tick_of(oldest) + Ticks(1));
        }
        self.ticks.end = survey.ticks.end;
        let strained = survey.had_backlog || survey.longest_pass > rate.period();
        for cohort in &survey.ran {
            self.keep(cohort, strained);
        }
        self.backlog = survey.backlog;
        if let Some(part) = survey.census {
            for sighting in &part.found {
                let (_, member) = self.member(&sighting.family, MOST_FAMILIES_BY_CENSUS);
                member.census.count(sighting);
            }
            let progress = f64::from(part.steps.end) / f64::from(part.of);
            self.first_census = self.first_census.map(|_| progress);
            if part.steps.end == part.of {
                self.end_census();
            }
        }
    }

    /// `None` until a pass has been measured. It takes some milliseconds.
    pub(crate) fn measured(&self) -> Option<Measured> {
        let (rate, budget) = self.settings?;
        let stretch = Stretch::new(self.ticks.clone(), rate, budget, self.backlog.as_ref());
        let of_member = |member: &Member| Series {
            family: member.family.clone(),
            rows: Vec::new(),
            jitter: member.jitter,
            last_cost: member.last_cost,
            last_interval: member.last_interval,
            pending: member.census.pending(self.first_census),
            waiting: Pending::default(),
        };
        let members = self.members.iter();
        let mut series = Vec::from_iter(members.map(|it| it.as_ref().map(of_member)));
        for kept in &self.rows {
            if let Some(series) = &mut series[usize::from(kept.member)] {
                series.rows.push(self.row(kept));
            }
        }
        let mut unmet = Vec::new();
        for (family, waiting) in self.waiting() {
            let known = self.places.get(&family).copied().map(usize::from);
            match known.and_then(|place| series[place].as_mut()) {
                Some(series) => series.waiting = waiting,
                None => unmet.push(Series::waiting(family, waiting)),
            }
        }
        let series = series.into_iter().flatten().chain(unmet);
        Some(fit::describe(&stretch, series.collect()))
    }

    /// Shares the backlog out as its sample suggests. With none, it goes to what ran last.
    fn waiting(&self) -> HashMap<Family, Pending> {
        let mut waiting = HashMap::<Family, Pending>::new();
        let Some(backlog) = &self.backlog else {
            return waiting;
        };
        let weight = backlog.count as f64 / backlog.sample.len().max(1) as f64;
        for sighting in &backlog.sample {
            let pending = waiting.entry(sighting.family.clone()).or_default();
            pending.add(sighting, weight);
        }
        if waiting.is_empty()
            && let Some(last) = self.rows.back()
            && let Some(member) = &self.members[usize::from(last.member)]
        {
            waiting.insert(member.family.clone(), Pending::at(backlog.since, weight));
        }
        waiting
    }

    fn keep(&mut self, cohort: &Cohort, strained: bool) {
        let Cohort { runs, late, .. } = *cohort;
        // Only a sample of many passes can reach back before the stretch.
        if cohort.due + late < self.ticks.start {
            return;
        }
        let interval = (runs.renewed > 0).then(|| runs.intervals / f64::from(runs.renewed));
        let (place, member) = self.member(&cohort.family, MOST_NAMED_FAMILIES);
        member.rows += 1;
        member.jitter = member.jitter.max(runs.jitter);
        member.last_cost = Some(runs.time as f64 / runs.count as f64);
        member.last_interval = interval.or(member.last_interval);
        self.rows.push_back(Kept {
            ran: (cohort.due + late).0 as u32,
            late: late.0.try_into().unwrap_or(u32::MAX),
            count: runs.count.try_into().unwrap_or(u32::MAX),
            time: runs.time as f32,
            worst: runs.worst as f32,
            interval: interval.unwrap_or(0.0) as f32,
            member: place,
            renewed_percent: (u64::from(runs.renewed) * 100 / u64::from(runs.examined)) as u8,
            strained,
        });
    }

    fn tick_of(&self, kept: &Kept) -> Tick {
        self.ticks.end - Ticks((self.ticks.end.0 as u32).wrapping_sub(kept.ran).into())
    }

    fn row(&self, kept: &Kept) -> Row {
        Row {
            due: (self.tick_of(kept) - self.ticks.start).0 as i64 - i64::from(kept.late),
            late: kept.late.into(),
            count: kept.count.into(),
            time: kept.time.into(),
            worst: kept.worst.into(),
            interval: kept.interval.into(),
            renewed: f64::from(kept.renewed_percent) / 100.0,
            strained: kept.strained,
        }
    }

    fn forget_before(&mut self, start: Tick) {
        self.ticks.start = self.ticks.start.max(start);
        while let Some(&oldest) = self.rows.front()
            && self.tick_of(&oldest) < start
        {
            self.rows.pop_front();
            if let Some(member) = &mut self.members[usize::from(oldest.member)] {
                member.rows -= 1;
            }
        }
    }

    /// A new family loses its kind if there are `most` already.
    fn member(&mut self, family: &Family, most: usize) -> (u16, &mut Member) {
        let mut family = family.clone();
        if self.places.len() >= most && !self.places.contains_key(&family) {
            family.kind = None;
        }
        let place = self.places.get(&family).copied();
        let place = place.unwrap_or_else(|| self.enrol(family));
        let member = self.members[usize::from(place)].as_mut();
        (place, member.expect("a listed place has its member"))
    }

    fn enrol(&mut self, family: Family) -> u16 {
        let place = self.members.iter().position(Option::is_none);
        let place = place.unwrap_or_else(|| {
            self.members.push(None);
            self.members.len() - 1
        });
        self.places.insert(family.clone(), place as u16);
        self.members[place] = Some(Member {
            family,
            rows: 0,
            jitter: 0.0,
            last_cost: None,
            last_interval: None,
            census: Census::default(),
        });
        place as u16
    }

    /// Families that have neither run in the stretch nor been met in this census are forgotten.
    fn end_census(&mut self) {
        self.first_census = None;
        for place in &mut self.members {
            let is_gone = |member: &mut Member| !member.census.end() && member.rows == 0;
            if let Some(gone) = place.take_if(is_gone) {
                self.places.remove(&gone.family);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use pulsewheel::diagnostics::AnalyticsConfig;
    use pulsewheel::{Config, Every, ManualClock, Scheduler};

    use super::*;
    use crate::load::Meter;

    /// With this many kinds, which each run on every tick.
    fn scheduler(kinds: usize) -> Scheduler<String> {
        let mut scheduler = Scheduler::with_clock(Config::default(), ManualClock::new()).unwrap();
        let every = Every::rate(Ticks(1));
        for kind in (0..kinds).map(|number| format!("kind {number}")) {
            scheduler.repeat(Ticks(0), every, kind).unwrap();
        }
        scheduler
            .start_analytics(AnalyticsConfig::default())
            .unwrap();
        assert!(
            Meter::new()
                .sample(&mut scheduler, Rate::default())
                .is_none()
        );
        scheduler
    }

    fn run(scheduler: &mut Scheduler<String>, ticks: u64) -> Sample {
        (0..ticks).for_each(|_| _ = scheduler.run_tick(|_, _| {}));
        Meter::new().sample(scheduler, Rate::default()).unwrap()
    }

    /// Its first tick, its pulses, and the events of one kind.
    fn stretch(history: &History) -> [u64; 3] {
        let measured = history.measured().unwrap();
        [measured.first_tick, measured.pulses, measured.kinds[0].ran]
    }

    #[test]
    fn a_small_history_covers_fewer_pulses_and_not_more_bytes() {
        let (mut scheduler, mut history) = (scheduler(8), History::small());
        (0..2_000).for_each(|_| history.take(run(&mut scheduler, 1)));
        assert_eq!(stretch(&history), [1_872, 128, 128]);
        assert!(history.rows.capacity() * size_of::<Kept>() < 30_000);
    }

    #[test]
    fn a_small_history_still_reaches_back_to_the_spike_of_a_capture() {
        let (mut scheduler, mut history) = (scheduler(200), History::small());
        (0..100).for_each(|_| history.take(run(&mut scheduler, 1)));
        assert_eq!(stretch(&history), [72, 28, 28]);
    }

    #[test]
    fn passes_between_samples_count_and_a_lost_sample_starts_afresh() {
        let (mut scheduler, mut history) = (scheduler(1), History::default());
        assert!(history.measured().is_none());
        (0..5).for_each(|_| history.take(run(&mut scheduler, 3)));
        assert_eq!(stretch(&history), [0, 15, 15]);
        run(&mut scheduler, 1);
        history.take(run(&mut scheduler, 2));
        assert_eq!(stretch(&history), [16, 2, 2]);
        history.take(run(&mut scheduler, 5_000));
        assert_eq!(stretch(&history), [3_818, 1_200, 1_200]);
    }

    #[test]
    fn pending_kinds_leave_room_for_those_that_run_and_are_forgotten_when_gone() {
        let (mut scheduler, mut history) = (scheduler(0), History::default());
        let letter = |number| scheduler.schedule(Ticks(9_999), format!("letter {number}"));
        let letters: Vec<_> = (0..2_000).map(letter).collect();
        (0..20).for_each(|_| history.take(run(&mut scheduler, 1)));
        scheduler.schedule(Ticks(0), "think".into()).unwrap();
        history.take(run(&mut scheduler, 1));
        let name = &history.measured().unwrap().kinds[0].name;
        assert_eq!(name.as_deref(), Some("think"));

        (letters.into_iter()).for_each(|id| _ = scheduler.cancel(id.unwrap()));
        (0..200).for_each(|_| history.take(run(&mut scheduler, 1)));
        assert_eq!(history.places.len(), 1);
    }
}
