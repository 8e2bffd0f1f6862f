//! The host's sweeps and rosters, in the order in which they run.

use std::cell::RefCell;
use std::ffi::c_void;
use std::rc::Rc;
use std::time::Duration;

use foldhash::HashMap;
use pulsewheel::pulse::sweeps::{self, PlanError, PlannedSweep, Sweep};
use pulsewheel::{Cadence, Owner, Rate, Tick, Ticks};

use crate::abi::pw_status::*;
use crate::abi::{Outcome, pw_scheduler};

type Visit = unsafe extern "C" fn(*mut pw_scheduler, *mut c_void, *mut c_void);

pub(crate) enum SweepWork {
    Whole {
        callback: unsafe extern "C" fn(*mut pw_scheduler, *mut c_void),
        payload: *mut c_void,
        /// It does not run before this.
        first: Tick,
    },
    Sliced(Box<Roster>),
}

pub(crate) struct Roster {
    pub(crate) visit: Visit,
    pub(crate) payload: *mut c_void,
    pub(crate) every: Ticks,
    line: RefCell<sweeps::Roster<Owner>>,
    entities: RefCell<HashMap<Owner, *mut c_void>>,
}

impl Roster {
    pub(crate) fn join(&self, owner: Owner, entity: *mut c_void) {
        self.line.borrow_mut().join(owner);
        self.entities.borrow_mut().insert(owner, entity);
    }

    pub(crate) fn leave(&self, owner: Owner) {
        self.line.borrow_mut().leave(owner);
        self.entities.borrow_mut().remove(&owner);
    }

    /// Its owner may have been removed.
    pub(crate) fn next(&self, tick: Tick) -> Option<(Owner, *mut c_void)> {
        let owner = self.line.borrow_mut().next(tick)?;
        Some((owner, self.entities.borrow()[&owner]))
    }

    pub(crate) fn members(&self) -> Vec<Owner> {
        self.line.borrow().iter().collect()
    }
}

pub(crate) struct Sweeps {
    due: RefCell<sweeps::Sweeps<(Rc<str>, Rc<SweepWork>)>>,
    by_name: RefCell<HashMap<Rc<str>, Rc<SweepWork>>>,
}

impl Sweeps {
    pub(crate) fn new(rate: Rate) -> Sweeps {
        Sweeps {
            due: RefCell::new(sweeps::Sweeps::new(rate)),
            by_name: RefCell::default(),
        }
    }

    pub(crate) fn add(&self, sweep: Sweep, work: SweepWork) -> Outcome {
        let (name, work) = (Rc::from(sweep.name()), Rc::new(work));
        let added = self
            .due
            .borrow_mut()
            .add(sweep, (Rc::clone(&name), Rc::clone(&work)));
        added.map_err(|error| match error {
            PlanError::DuplicateName { .. } => PW_DUPLICATE,
            PlanError::ZeroInterval { .. } => PW_ZERO_INTERVAL,
            PlanError::Full { .. } => PW_FULL,
            _ => PW_OUT_OF_RANGE,
        })?;
        self.by_name.borrow_mut().insert(name, work);
        Ok(())
    }

    pub(crate) fn add_roster(
        &self,
        name: &str,
        every: Ticks,
        visit: Visit,
        payload: *mut c_void,
    ) -> Outcome {
        if every == Ticks(0) {
            return Err(PW_ZERO_INTERVAL);
        }
        let (line, entities) = (RefCell::new(sweeps::Roster::new(every)), RefCell::default());
        // It weighs the same on every tick, so it has no say in the plan.
        let sweep = Sweep::new(name, Cadence::pulses(1))
            .cost(Duration::ZERO)
            .light();
        let roster = Roster {
            visit,
            payload,
            every,
            line,
            entities,
        };
        self.add(sweep, SweepWork::Sliced(Box::new(roster)))
    }

    pub(crate) fn get(&self, name: &str) -> Option<Rc<SweepWork>> {
        self.by_name.borrow().get(name).cloned()
    }

    pub(crate) fn with_roster(&self, name: &str, change: impl FnOnce(&Roster)) -> Outcome {
        let work = self.get(name);
        let Some(SweepWork::Sliced(roster)) = work.as_deref() else {
            return Err(PW_NOT_FOUND);
        };
        change(roster);
        Ok(())
    }

    pub(crate) fn next_due(&self, tick: Tick) -> Option<(Rc<str>, Rc<SweepWork>)> {
        let mut due = self.due.borrow_mut();
        loop {
            let (name, work) = due.next_due(tick)?.payload;
            if !matches!(**work, SweepWork::Whole { first, .. } if tick < first) {
                return Some((Rc::clone(name), Rc::clone(work)));
            }
        }
    }

    /// Any that were not yet planned are planned now.
    pub(crate) fn plan(&self) -> Vec<PlannedSweep> {
        self.due.borrow_mut().plan().sweeps
    }

    pub(crate) fn planned(&self) -> Vec<PlannedSweep> {
        self.due.borrow().list().collect()
    }

    /// After a restore the tick has jumped, and the id of an old member may name a new owner.
    pub(crate) fn start_afresh(&self) {
        self.due.borrow_mut().resync();
        for work in self.by_name.borrow().values() {
            if let SweepWork::Sliced(roster) = &**work {
                roster.members().into_iter().for_each(|it| roster.leave(it));
            }
        }
    }
}
