//! Making woken routines due.
//!
//! A pass takes in the first wakes as it opens, and any more only as it gets to them, under the
//! deadline that they would have had. So waking a million costs a pass no more than it can run.

use std::sync::Arc;
use std::task::{Wake, Waker};

use super::inbox::Round;
use super::pass::Lane;
use super::standing::Standing;
use super::wakes::{Inbox, Note, Wakes};
use super::wheel::LARGEST_BATCH;
use super::{Event, Scheduler};
use crate::panics::Source;
use crate::storage::Handle;
use crate::time::Tick;

/// The most wakes of a lane that are taken in without a look at the budget.
const AT_ONCE: u64 = 1_024;

struct Rouse<F>(F);

impl<F: Fn()> Wake for Rouse<F> {
    fn wake(self: Arc<Self>) {
        (self.0)();
    }
}

impl<E: Event> Scheduler<E> {
    /// For a host that sleeps until [`next_deadline`](Self::next_deadline): `rouse` is called when
    /// a [routine](crate::routine) is woken, on the thread that wakes it. It should only end the
    /// host's sleep, as `Thread::unpark` does. A host that runs every tick has no need of it.
    ///
    /// It replaces any earlier one, and a restored scheduler has none.
    pub fn on_wake(&mut self, rouse: impl Fn() + Send + Sync + 'static) {
        let host = Waker::from(Arc::new(Rouse(rouse)));
        for wakes in self.wakes.get_or_insert_default().iter() {
            wakes.inbox.set_waker(host.clone());
        }
    }

    /// Where the wakes of a routine with this urgency go.
    pub(crate) fn inbox(&mut self, urgent: bool) -> Arc<Inbox> {
        let lane = self.agenda.lane_for(urgent);
        Arc::clone(&self.wakes_of(lane).inbox)
    }

    /// Unlike an id's tag, this tells a scheduler from a restored copy.
    #[inline]
    pub(crate) fn has_inbox(&self, inbox: &Arc<Inbox>) -> bool {
        self.all_wakes().any(|it| Arc::ptr_eq(&it.inbox, inbox))
    }

    /// Wakes that are due, but that no pass has yet got to.
    #[inline]
    pub(super) fn backlog_of_wakes(&self) -> u64 {
        self.all_wakes().map(Wakes::len).sum()
    }

    pub(super) fn overdue_wakes(&self) -> u64 {
        self.all_wakes().map(|it| it.len_before(self.now())).sum()
    }

    /// The earliest deadline that a wake will be given.
    pub(super) fn first_wake(&self) -> Option<Tick> {
        let may_run = |routine, round| {
            self.woken_slot(routine, round)
                .is_some_and(|index| self.standing_when_due(index) == Standing::Running)
        };
        let first = |wakes: &Wakes| {
            let next_pass = || wakes.any_sent(AT_ONCE, may_run).then(|| self.earliest());
            wakes.first_tick().or_else(next_pass)
        };
        self.all_wakes().filter_map(first).min()
    }

    /// For a pass that is about to open.
    #[inline]
    pub(super) fn collect_wakes(&mut self) {
        for lane in Lane::BOTH {
            if (self.wakes.as_ref()).is_some_and(|it| it[lane as usize].inbox.has_post()) {
                let now = self.now();
                self.wakes_of(lane).collect(now);
                self.take_in_wakes(lane, now, AT_ONCE);
            }
        }
    }

    /// Takes in wakes until none that is left would come before its lane's first due timer.
    #[cold]
    pub(super) fn catch_up_with_wakes(&mut self) {
        for lane in Lane::BOTH {
            let mut taken = 0;
            while !self.pass.has_stopped()
                && let Some(deadline) = self.wakes_of(lane).first_tick()
                && self.first_due(lane).is_none_or(|first| deadline < first)
            {
                // So many have been paused or have ended that it is work to get past them.
                if taken > 0 && taken % AT_ONCE == 0 && !self.step(lane) {
                    break;
                }
                self.take_in_wakes(lane, deadline, LARGEST_BATCH);
                taken += LARGEST_BATCH;
            }
        }
    }

    #[inline(never)]
    fn take_in_wakes(&mut self, lane: Lane, deadline: Tick, most: u64) {
        for _ in 0..most {
            match self.wakes_of(lane).pop(deadline) {
                None => return,
                Some(Note::Wake(routine, round)) => {
                    if let Some(index) = self.woken_slot(routine, round) {
                        self.make_due(index, deadline);
                    }
                }
                Some(Note::End(routine)) => drop(self.cancel(self.id(routine))),
                Some(Note::Panicked(report)) => {
                    self.report_panic(Source::Routine, &report.0, report.1)
                }
            }
        }
    }

    /// Voids the wakes and end notes of all routines so far, even those that are yet to be sent,
    /// since their ids may be issued again. No routine is pending.
    pub(super) fn disown_wakes(&mut self) {
        self.unresumed.clear();
        if self.wakes.is_none() {
            return;
        }
        let now = self.now();
        for lane in Lane::BOTH {
            self.wakes_of(lane).cut_off_senders(now);
            while let Some(deadline) = self.wakes_of(lane).first_tick() {
                if let Some(Note::Panicked(report)) = self.wakes_of(lane).pop(deadline) {
                    self.report_panic(Source::Routine, &report.0, report.1);
                }
            }
        }
    }

    /// The slot of a routine that has not ended, unless a turn has seen this wake or is about to.
    fn woken_slot(&self, routine: Handle, round: Option<Round>) -> Option<u32> {
        let index = self.slot(self.id(routine)).ok()?;
        let unseen = self.watches[index].round?;
        round.is_none_or(|round| round == unseen).then_some(index)
    }

    #[inline]
    pub(super) fn all_wakes(&self) -> impl Iterator<Item = &Wakes> {
        self.wakes.iter().flat_map(|lanes| lanes.iter())
    }

    fn wakes_of(&mut self, lane: Lane) -> &mut Wakes {
        &mut self.wakes.get_or_insert_default()[lane as usize]
    }
}
