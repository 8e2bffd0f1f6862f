//! Reading and writing one timer's countdown, which is partly in the agenda and partly beside it.

use super::agenda::{Agenda, Route};
use super::countdown::{Countdown, Fine};
use super::record::Record;
use super::regrouping::Moves;
use super::standing::Standing;
use super::work::{Speed, Work};
use super::{Event, Scheduler};
use crate::storage::Table;

/// A pending timer that has been found, with all that it takes to change its time.
pub(super) struct Filed<'a> {
    index: u32,
    pub(super) record: &'a mut Record,
    agenda: &'a mut Agenda,
    fines: &'a mut Table<Fine>,
    moves: &'a mut Moves,
}

impl<E: Event> Scheduler<E> {
    #[inline(always)]
    pub(super) fn filed(&mut self, index: u32) -> Filed<'_> {
        Filed {
            index,
            record: &mut self.timers[index],
            agenda: &mut self.agenda,
            fines: &mut self.fines,
            moves: &mut self.moves,
        }
    }

    #[inline(always)]
    pub(super) fn countdown(&self, index: u32, record: &Record) -> Countdown {
        self.fines.countdown(index, record, &self.agenda)
    }

    /// A countdown that was asked for.
    #[inline]
    pub(super) fn asked_for(&self, work: Work, speed: Speed, standing: Standing) -> Countdown {
        Countdown::start(self.raised(work, speed, standing), speed, self.now())
    }

    /// A timer that has only just fallen due would join an open pass, so there it gets one more
    /// tick's work.
    #[inline]
    pub(super) fn raised(&self, work: Work, speed: Speed, standing: Standing) -> Work {
        let raised = work + speed.over(self.agenda.floor(standing) - self.now());
        match work <= Work::ZERO && raised > Work::ZERO {
            true => raised,
            false => work,
        }
    }
}

impl Filed<'_> {
    #[inline(always)]
    pub(super) fn countdown(&self) -> Countdown {
        self.fines.countdown(self.index, self.record, self.agenda)
    }

    /// Files it afresh, with a fresh sequence.
    #[inline(always)]
    pub(super) fn rearm(self, countdown: Countdown, standing: Standing) {
        let route = self.agenda.route(countdown.timing, standing);
        self.agenda.unfile(self.record);
        self.agenda.file(self.index, self.record, route);
        self.fines.keep(self.index, self.record, countdown.fine);
    }

    /// [`rearm`](Self::rearm), for a routine that is to have another turn.
    #[inline(always)]
    pub(super) fn end_wait(self, fine: Fine, route: Route) {
        self.agenda.end_wait(self.index, self.record, route);
        self.fines.keep(self.index, self.record, fine);
    }

    /// [`rearm`](Self::rearm), for one of many. It is filed nowhere until
    /// [`finish_moves`](Scheduler::finish_moves).
    #[inline(always)]
    pub(super) fn begin_move(self, [old, new]: [Countdown; 2], standing: Standing) {
        let tie_break = (old.work(self.agenda.now), self.record.sequence());
        let rank = (old.timing.deadline(), tie_break);
        self.moves.add(self.index, rank, new.timing, standing);
        self.agenda.unfile(self.record);
        self.fines.keep(self.index, self.record, new.fine);
    }

    /// It keeps its sequence. If it is to run, it must be running already, and for the same tick.
    #[inline(always)]
    pub(super) fn put_in_place(self, countdown: Countdown, standing: Standing) {
        if standing != Standing::Running {
            self.agenda.unfile(self.record);
            (self.agenda).file_aside(self.record, countdown.timing, standing);
        }
        self.fines.keep(self.index, self.record, countdown.fine);
    }
}

impl Table<Fine> {
    #[inline(always)]
    fn countdown(&self, index: u32, record: &Record, agenda: &Agenda) -> Countdown {
        let (timing, in_this_hold) = agenda.timing(record);
        let mut fine = match record.is_special() {
            true => self[index],
            false => Fine::WHOLE,
        };
        fine.time_held += in_this_hold;
        Countdown { timing, fine }
    }

    /// Stores what a timer needs stored. Once special, it stays so.
    #[inline(always)]
    pub(super) fn keep(&mut self, index: u32, record: &mut Record, fine: Fine) {
        if record.is_special() || fine != Fine::WHOLE {
            self.make_special(index, record, fine);
        }
    }

    #[inline(always)]
    pub(super) fn make_special(&mut self, index: u32, record: &mut Record, fine: Fine) {
        record.set_special();
        self.put(index, fine);
    }
}
