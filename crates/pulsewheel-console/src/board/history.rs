//! The pulses that are kept: the latest, and the slow ones however old.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Pulse;

const SLOWEST: usize = 12;
const OVERRUNS: usize = 6;

#[derive(Default)]
pub(crate) struct History {
    /// In order of number.
    recent: VecDeque<Arc<Pulse>>,
    /// The slowest first.
    slowest: Vec<Arc<Pulse>>,
    /// The latest that outlasted their period, the latest first. Worse ones long ago must not hide them.
    overruns: VecDeque<Arc<Pulse>>,
}

impl History {
    /// A run of pulses, and slow ones from before and after it. Each list is in order of number.
    pub(crate) fn of(run: &[Pulse], slow: &[Pulse]) -> History {
        let share = |pulses: &[Pulse]| VecDeque::from_iter(pulses.iter().cloned().map(Arc::new));
        let mut history = History::default();
        let recent = share(run);
        let mut all = Vec::from_iter(share(slow).into_iter().chain(recent.iter().cloned()));
        all.sort_by_key(|pulse| pulse.summary.number);
        all.iter().for_each(|pulse| history.rank(pulse));
        History { recent, ..history }
    }

    /// Adds the latest pulse, and forgets all but the `most` latest unless they are slow.
    pub(super) fn keep(&mut self, pulse: Arc<Pulse>, most: usize) {
        self.rank(&pulse);
        self.recent
            .drain(..(self.recent.len() + 1).saturating_sub(most));
        self.recent.push_back(pulse);
    }

    fn rank(&mut self, pulse: &Arc<Pulse>) {
        let rank = self
            .slowest
            .partition_point(|kept| kept.summary.time_ms >= pulse.summary.time_ms);
        self.slowest.insert(rank, Arc::clone(pulse));
        self.slowest.truncate(SLOWEST);
        if pulse.summary.time_ms > pulse.summary.period_ms {
            self.overruns.push_front(Arc::clone(pulse));
            self.overruns.truncate(OVERRUNS);
        }
    }

    /// The oldest first.
    pub(crate) fn latest(&self, most: usize) -> impl Iterator<Item = &Arc<Pulse>> {
        self.recent.range(self.recent.len().saturating_sub(most)..)
    }

    pub(crate) fn pulses_after(&self, number: u64) -> impl Iterator<Item = &Arc<Pulse>> {
        let first = self
            .recent
            .partition_point(|pulse| pulse.summary.number <= number);
        self.recent.range(first..)
    }

    /// The latest overruns, and then the slowest of the rest.
    pub(crate) fn slow(&self) -> impl Iterator<Item = &Arc<Pulse>> {
        let is_new =
            |pulse: &&Arc<Pulse>| !self.overruns.iter().any(|other| Arc::ptr_eq(other, pulse));
        self.overruns
            .iter()
            .chain(self.slowest.iter().filter(is_new))
    }

    pub(crate) fn pulse(&self, number: u64) -> Option<&Pulse> {
        let mut kept = self.slow().chain(&self.recent);
        kept.find(|pulse| pulse.summary.number == number)
            .map(Arc::as_ref)
    }
}
