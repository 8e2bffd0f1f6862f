//! Running a tick.

use pulsewheel::{Fired, Tick, Ticks};

use crate::barrier::{Out, ask, enter};
use crate::pw_status::{self, *};
use crate::state::{Call, JobHost, Work};
use crate::{pw_id, pw_owner, pw_scheduler};

/// What one tick did.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_report {
    /// Its number, from 0.
    pub tick: u64,
    /// Timers and jobs that ran.
    pub ran: u64,
    /// Those that were due, and that a budget left for a later tick.
    pub deferred: u64,
    /// Their time, without that of sweeps.
    pub elapsed_ns: u64,
    /// For later releases.
    pub reserved: [u64; 4],
}

/// The run of a timer.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct pw_fired {
    /// The timer.
    pub id: pw_id,
    /// Zeroed if it has none.
    pub owner: pw_owner,
    /// Zeroed if it has none.
    pub target: pw_owner,
    /// Zeroed if it has none.
    pub tie: pw_owner,
    /// 0 if it has none.
    pub key: u64,
    /// How many ticks after its deadline this is.
    pub late: u64,
    /// Runs that a repeat has skipped for being that late.
    pub missed: u64,
    /// False while a repeat goes on.
    pub last: bool,
    /// For later releases.
    pub reserved: [u64; 4],
}

/// Runs one tick: the mailbox, the timers and jobs that are due and that the budgets allow, and the
/// sweeps. `report` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_tick(
    scheduler: *mut pw_scheduler,
    report: *mut pw_report,
) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        enter(scheduler, |scheduler| {
            if scheduler.depth.get() > 0 {
                return Err(PW_IN_CALLBACK);
            }
            Out::new(report).set(scheduler.tick());
            Ok(())
        })
    }
}

impl pw_scheduler {
    fn tick(&self) -> pw_report {
        self.postbox.deliver(self);
        while let Some(fired) = self.timers(|timers| timers.next_due_held()) {
            match fired.event {
                Work::Call(call) => self.run(call, &fired),
                Work::Job(ref run) => self.run_job(fired.id, run),
            }
        }
        self.run_sweeps();
        let pass = self.timers(|timers| timers.advance());
        // C has no ids of jobs' timers, so it cannot have put another event in one's place.
        _ = self.jobs.borrow_mut().watch(&mut JobHost::of(self));
        pw_report {
            tick: pass.tick.0,
            ran: pass.ran,
            deferred: pass.deferred,
            elapsed_ns: pass.elapsed.as_nanos() as u64,
            reserved: [0; 4],
        }
    }

    #[inline(always)]
    fn run(&self, call: Call, fired: &Fired<Work>) {
        let running = &self.running;
        running.fired.set(Some(fired.into()));
        let callback = call.kind.get().behaviour.callback;
        // SAFETY: the host gave it with this payload, whose destructor has not run.
        let again = self.call_c(|scheduler| unsafe { callback(scheduler, call.payload) });
        running.fired.set(None);
        let Fired { id, last, .. } = *fired;
        let (was_moved, was_paused) = (running.was_moved.take(), running.was_paused.take());
        let has_had_its_count = last && call.kind.get().behaviour.repeats;
        let delay = (again > 0 && !has_had_its_count).then_some(Ticks(again as u64));

        // The timer is pending, and its deadline is brought into range, so none of these can fail.
        match (running.ended.take(), delay) {
            (Some(cancelled), _) => self.destroy(call, cancelled),
            (None, Some(delay)) if was_paused => {
                _ = self
                    .timers(|it| it.reschedule_at(id, (it.now() + delay).min(Tick::LAST_DEADLINE)));
            }
            (None, Some(delay)) => _ = self.timers(|timers| timers.resume_after(id, delay)),
            (None, None) if !last || (was_moved && was_paused) => {}
            (None, None) if was_moved => _ = self.timers(|timers| timers.resume(id)),
            (None, None) => {
                _ = self.timers(|timers| timers.cancel(id));
                self.destroy(call, false);
            }
        }
    }
}

impl From<&Fired<Work>> for pw_fired {
    fn from(fired: &Fired<Work>) -> pw_fired {
        let parties = [fired.owner, fired.target, fired.tie];
        let [owner, target, tie] =
            parties.map(|party| party.map(pw_owner::from).unwrap_or_default());
        pw_fired {
            id: fired.id.into(),
            owner,
            target,
            tie,
            key: fired.key.unwrap_or(0),
            late: fired.late.0,
            missed: fired.missed,
            last: fired.last,
            reserved: [0; 4],
        }
    }
}

/// From a timer's callback, says which timer that is and how late.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_current(
    scheduler: *mut pw_scheduler,
    fired: *mut pw_fired,
) -> pw_status {
    let look = |scheduler: &pw_scheduler| {
        scheduler
            .running
            .fired()
            .map(pw_fired::from)
            .ok_or(PW_NOT_IN_CALLBACK)
    };
    // SAFETY: the crate's contract.
    unsafe { ask(scheduler, fired, look) }
}

/// The tick that is running, or else the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_now(scheduler: *mut pw_scheduler, tick: *mut u64) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, tick, |scheduler| {
            Ok(scheduler.timers(|timers| timers.now()).0)
        })
    }
}

/// How many timers are pending, with the running one and one for each enabled job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pw_len(scheduler: *mut pw_scheduler, count: *mut usize) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, count, |scheduler| {
            Ok(scheduler.timers(|timers| timers.len()))
        })
    }
}
