//! Running a tick.

use pulsewheel::{EventId, Fired, Tick, Ticks};

use crate::barrier::{Out, ask, enter};
use crate::pw_status::{self, *};
use crate::state::{Call, JobHost, Running, Work};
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
    /// How many ticks after its deadline this is.
    pub late: u64,
    /// Runs that a repeat has skipped for being that late.
    pub missed: u64,
    /// False while a repeat goes on.
    pub last: bool,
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
                Work::Job(ref run) => {
                    _ = self.timers(|timers| timers.cancel(fired.id));
                    self.jobs.borrow_mut().run(&mut JobHost::of(self), run);
                }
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
        }
    }

    #[inline(always)]
    fn run(&self, call: Call, fired: &Fired<Work>) {
        let Fired {
            id, last, missed, ..
        } = *fired;
        let [owner, target] =
            [fired.owner, fired.target].map(|party| party.map(pw_owner::from).unwrap_or_default());
        self.current.set(pw_fired {
            id: id.into(),
            owner,
            target,
            late: fired.late.0,
            missed,
            last,
        });
        self.running.set(Some(Running {
            id,
            is_last: last,
            was_moved: false,
            was_paused: false,
            ended: None,
        }));
        // SAFETY: the host gave it with this payload, whose destructor has not run.
        let again = self.call_c(|scheduler| unsafe { (call.callback)(scheduler, call.payload) });
        let running = self.running.take().expect("only this takes it");

        if let Some(cancelled) = running.ended {
            self.destroy(call, cancelled);
        } else if again > 0 || running.was_moved {
            self.rearm(id, again, last && !running.was_paused);
        } else if last {
            _ = self.timers(|timers| timers.cancel(id));
            self.destroy(call, false);
        }
    }

    #[inline(always)]
    fn rearm(&self, id: EventId, again: i64, resume: bool) {
        // It is pending, and the deadline is brought into range, so neither call can fail.
        self.timers(|timers| {
            if again > 0 {
                _ = timers.reschedule_at(
                    id,
                    (timers.now() + Ticks(again as u64)).min(Tick::LAST_DEADLINE),
                );
            }
            if resume {
                _ = timers.resume(id);
            }
        });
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
            .get()
            .map(|_| scheduler.current.get())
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
pub unsafe extern "C" fn pw_pending(scheduler: *mut pw_scheduler, count: *mut usize) -> pw_status {
    // SAFETY: the crate's contract.
    unsafe {
        ask(scheduler, count, |scheduler| {
            Ok(scheduler.timers(|timers| timers.len()))
        })
    }
}
