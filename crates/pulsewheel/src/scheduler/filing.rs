//! Reading and writing one timer's countdown, which is partly in the agenda and partly beside it.

use super::agenda::Standing;
use super::countdown::{Countdown, Fine};
use super::record::Record;
use super::work::{Speed, Work};
use super::{Event, Scheduler};

impl<E: Event> Scheduler<E> {
    #[inline(always)]
    pub(super) fn countdown(&self, index: u32, record: &Record) -> Countdown {
        let (timing, in_this_hold) = self.agenda.timing(record);
        let mut fine = match record.is_special() {
            true => self.fines[index],
            false => Fine::WHOLE,
        };
        fine.time_held += in_this_hold;
        Countdown { timing, fine }
    }

    /// A countdown that was asked for. With no work it would join an open pass, so there it gets
    /// one tick's.
    #[inline]
    pub(super) fn asked_for(&self, work: Work, speed: Speed, standing: Standing) -> Countdown {
        let work = match work {
            Work::ZERO => speed.over(self.agenda.floor(standing) - self.now()),
            _ => work,
        };
        Countdown::start(work, speed, self.now())
    }

    /// Files a pending timer afresh, with a fresh sequence.
    #[inline(always)]
    pub(super) fn rearm(&mut self, index: u32, countdown: Countdown, standing: Standing) {
        let route = self.agenda.route(countdown.timing, standing);
        let record = &mut self.timers[index];
        self.agenda.unfile(record);
        self.agenda.file(index, record, route);
        self.fines.keep(index, record, countdown.fine);
    }

    /// Changes a pending timer, which keeps its sequence. If it is to run, it must be running
    /// already, and for the same tick.
    #[inline(always)]
    pub(super) fn put_in_place(&mut self, index: u32, countdown: Countdown, standing: Standing) {
        let record = &mut self.timers[index];
        if standing != Standing::Running {
            self.agenda.unfile(record);
            self.agenda.file_aside(record, countdown.timing, standing);
        }
        self.fines.keep(index, record, countdown.fine);
    }
}

impl crate::storage::Table<Fine> {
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
