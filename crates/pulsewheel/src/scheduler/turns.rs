//! The timer of a routine. It outlives its runs, and keeps the routine's own clock.
//!
//! That clock is derived from the timer's countdown, so whatever is done to the timer or its owner
//! reaches every sleep of the routine. During a turn, and after one that began no sleep, the timer
//! is *waiting*: it is filed as a held one whose time has come, so its clock runs on and no pass
//! sees it.

use super::agenda::Route;
use super::countdown::{Countdown, Fine};
use super::footprint::Footprint;
use super::inbox::Round;
use super::record::Record;
use super::relations::Pace;
use super::standing::Standing;
use super::timing::Timing;
use super::work::Work;
use super::{Error, Event, EventId, Scheduler, Timer};
use crate::time::{Tick, Ticks};

/// What the scheduler keeps for a routine.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Watch {
    /// What its clock reads when its countdown has just run out.
    alarm: Work,
    /// That of the wakes which no turn has seen. It has none from when it is handed out until
    /// its turn is over.
    pub(super) round: Option<Round>,
    pub(super) footprint: Footprint,
}

impl<E: Event> Scheduler<E> {
    /// Arms a routine's timer, with its clock at `clock`.
    pub(crate) fn arm_routine(
        &mut self,
        timer: Timer,
        clock: Work,
        footprint: Footprint,
        event: E,
    ) -> Result<EventId, Error>
    where
        E: Clone,
    {
        let id = self.schedule(timer, event)?;
        let index = id.handle.index;
        self.timers[index].set_routine();
        self.has_parts = true;
        self.clone_event = Some(E::clone);
        let watch = Watch {
            alarm: clock - self.since_due(index, &self.timers[index]),
            round: Some(Round::default()),
            footprint,
        };
        self.watches.put(index, watch);
        Ok(id)
    }

    /// For a routine that has been taken from the agenda, to be handed out.
    #[inline(never)]
    pub(super) fn await_turn(&mut self, index: u32, due: Tick) {
        let (timing, record) = (
            Timing::of_deadline(due, self.now()),
            &mut self.timers[index],
        );
        record.set_waiting(true);
        self.agenda.file_aside(record, timing, Standing::Held);
        self.watches[index].round = None;
        self.unresumed.push(index);
    }

    /// The clock of a routine, if it is pending and has been handed out since its last turn.
    #[inline]
    pub(crate) fn begin_turn(&mut self, id: EventId) -> Option<Work> {
        let (index, record) = (id.handle.index, self.timers.find(id.handle).ok()?);
        let Watch { alarm, round, .. } = self.watches[index];
        let clock = alarm + self.since_due(index, record);
        self.unresumed.pop_if(|last| *last == index);
        round.is_none().then_some(clock)
    }

    /// Cancels the routines that earlier passes handed out in vain. Their sleeps and wakes are
    /// spent, so they would wait for ever, along with whoever they pause or hold.
    #[cold]
    pub(super) fn end_unresumed(&mut self) {
        while let Some(index) = self.unresumed.pop() {
            if let Some((handle, record, event)) = self.timers.get(index)
                && record.is_routine()
                && self.watches[index].round.is_none()
            {
                self.observer.routine_was_not_resumed(event.kind());
                drop(self.cancel(self.id(handle)));
            }
        }
    }

    /// Gives a routine its next turn when its clock reads `alarm`, or with none, when it is woken
    /// in `round`. Returns whether it is still pending.
    #[inline]
    pub(crate) fn end_turn(&mut self, id: EventId, round: Round, alarm: Option<Work>) -> bool {
        let (index, now) = (id.handle.index, self.now());
        // The short path is for a sleep of whole ticks, in time that nothing has touched.
        if let Some(alarm) = alarm
            && let Some(mut timer) = self.timers.paged_occupant(id.handle)
            && let (record, _) = timer.contents()
            && let Some(due) = self.agenda.plainly_waiting_since(record)
            && self.relations.pace(record.owner) == Pace::NORMAL
            && let watch = &mut self.watches[index]
            && let Some(ticks) = (alarm - watch.alarm).whole_ticks()
            && (now + Ticks(1)..Tick::LAST_DEADLINE).contains(&(due + ticks))
        {
            (watch.alarm, watch.round) = (alarm, Some(round));
            (self.agenda).end_wait(index, record, Route::Wheel(due + ticks));
            return true;
        }
        self.end_any_turn(id, round, alarm)
    }

    #[inline(never)]
    fn end_any_turn(&mut self, id: EventId, round: Round, alarm: Option<Work>) -> bool {
        let Ok(index) = self.slot(id) else {
            return false;
        };
        let Some(alarm) = alarm else {
            self.watches[index].round = Some(round);
            return true;
        };
        let (now, record) = (self.now(), &self.timers[index]);
        let pace = self.relations.pace(record.owner);
        let standing = Standing::of(record.is_paused(), pace);
        let (since_due, watch) = (self.since_due(index, record), &mut self.watches[index]);
        let clock = watch.alarm + since_due;
        let countdown = Countdown::start(alarm - clock, pace.speed(), now);
        (watch.alarm, watch.round) = (clock - countdown.since_due(now), Some(round));
        let route = self.agenda.route(countdown.timing, standing);
        self.filed(index).end_wait(countdown.fine, route);
        true
    }

    /// Whether a routine may take one more step in this turn. If so, that counts as an event.
    pub(crate) fn extend_turn(&mut self, id: EventId) -> bool {
        let Ok(index) = self.slot(id) else {
            return false;
        };
        let goes_on = self.pass.is_open()
            && self.standing_when_due(index) == Standing::Running
            && self.step(self.agenda.lane(&self.timers[index]));
        if goes_on && self.pass.watched {
            self.announce(self.now(), index, self.pass.stopwatch.elapsed());
        }
        goes_on
    }

    /// A refused step may have stopped the pass, and with it the timing, in the middle of a turn.
    pub(crate) fn time_rest_of_turn(&mut self) {
        if self.pass.has_stopped() {
            self.pass.stopwatch.read();
        }
    }

    /// Gives a woken routine this deadline, unless it is due already. Its clock goes on as it was.
    pub(super) fn make_due(&mut self, index: u32, deadline: Tick) {
        let (now, record) = (self.now(), &self.timers[index]);
        let old = self.countdown(index, record);
        if record.is_waiting() || old.timing.runs_at > now {
            let (timing, fine) = (Timing::of_deadline(deadline, now), Fine::at(old.fine.speed));
            self.keep_clock(index, [old, Countdown { timing, fine }]);
            let route = self
                .agenda
                .route_woken(timing, self.standing_when_due(index));
            self.filed(index).end_wait(fine, route);
        }
    }

    /// Makes up for a change of a routine's countdown that is no change of its time.
    #[inline]
    pub(super) fn keep_clock(&mut self, index: u32, [old, new]: [Countdown; 2]) {
        let (now, watch) = (self.now(), &mut self.watches[index]);
        watch.alarm = watch.alarm + old.since_due(now) - new.since_due(now);
    }

    /// Moves a routine's sleeps closer by work that its timer could not give up.
    pub(super) fn wind_clock(&mut self, index: u32, work: Work) {
        let watch = &mut self.watches[index];
        watch.alarm = watch.alarm + work;
    }

    #[inline]
    pub(super) fn standing_when_due(&self, index: u32) -> Standing {
        let record = &self.timers[index];
        Standing::of(record.is_paused(), self.relations.pace(record.owner))
    }

    #[inline(always)]
    fn since_due(&self, index: u32, record: &Record) -> Work {
        match self.agenda.plainly_waiting_since(record) {
            Some(due) if due <= self.now() => Work::of(self.now() - due),
            _ => self.any_since_due(index, record),
        }
    }

    #[inline(never)]
    fn any_since_due(&self, index: u32, record: &Record) -> Work {
        self.countdown(index, record).since_due(self.now())
    }
}
