//! The members of a walk that is sliced over the ticks of its period.

use std::cell::RefCell;
use std::ffi::c_void;

use foldhash::HashMap;
use pulsewheel::pulse::sweeps;
use pulsewheel::{Owner, Tick, Ticks};

use crate::abi::pw_status::PW_ZERO_INTERVAL;
use crate::abi::{Outcome, pw_scheduler};

type Visit = unsafe extern "C" fn(*mut pw_scheduler, *mut c_void, *mut c_void);

pub(crate) struct Roster {
    pub(crate) visit: Visit,
    pub(crate) payload: *mut c_void,
    pub(crate) every: Ticks,
    line: RefCell<sweeps::Roster<Owner>>,
    entities: RefCell<HashMap<Owner, *mut c_void>>,
}

impl Roster {
    pub(crate) fn new(every: Ticks, visit: Visit, payload: *mut c_void) -> Outcome<Roster> {
        if every == Ticks(0) {
            return Err(PW_ZERO_INTERVAL);
        }
        let (line, entities) = (RefCell::new(sweeps::Roster::new(every)), RefCell::default());
        Ok(Roster {
            visit,
            payload,
            every,
            line,
            entities,
        })
    }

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
