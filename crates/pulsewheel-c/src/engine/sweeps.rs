//! The host's sweeps and rosters, in the order in which they run.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::rc::Rc;
use std::time::Duration;

use foldhash::HashMap;
use pulsewheel::pulse::sweeps::{self, PlanError, PlannedSweep};
use pulsewheel::{Rate, Tick, Ticks};

use super::roster::Roster;
use super::save_file::SavedBeat;
use crate::abi::pw_status::*;
use crate::abi::{Outcome, pw_scheduler};

pub(crate) struct Sweep {
    pub(crate) name: String,
    pub(crate) every: Ticks,
    pub(crate) place: Place,
    pub(crate) cost: Option<Duration>,
    pub(crate) work: SweepWork,
}

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Pinned(u64),
    Planned,
    PlannedAfterPeriod,
}

pub(crate) enum SweepWork {
    Whole {
        callback: unsafe extern "C" fn(*mut pw_scheduler, *mut c_void),
        payload: *mut c_void,
    },
    Sliced(Box<Roster>),
}

impl Sweep {
    /// It weighs the same on every tick, so it has no say in the plan.
    pub(crate) fn sliced(name: String, roster: Roster) -> Sweep {
        Sweep {
            name,
            every: Ticks(1),
            place: Place::Pinned(0),
            cost: Some(Duration::ZERO),
            work: SweepWork::Sliced(Box::new(roster)),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Added {
    pub(crate) sweep: Rc<Sweep>,
    /// It does not run before this.
    pub(crate) first: Tick,
}

pub(crate) struct Sweeps {
    rate: Rate,
    due: RefCell<sweeps::Sweeps<Added>>,
    by_name: RefCell<HashMap<String, Added>>,
    /// From the latest restore, for sweeps that are added after it too.
    saved: RefCell<BTreeMap<String, SavedBeat>>,
}

impl Sweeps {
    pub(crate) fn new(rate: Rate) -> Sweeps {
        Sweeps {
            rate,
            due: RefCell::new(sweeps::Sweeps::new(rate)),
            by_name: RefCell::default(),
            saved: RefCell::default(),
        }
    }

    pub(crate) fn add(&self, sweep: impl Into<Rc<Sweep>>, now: Tick) -> Outcome {
        let sweep = sweep.into();
        let saved = self.saved.borrow().get(&sweep.name).copied();
        let saved = saved.filter(|it| it.every == sweep.every.0 && it.offset < it.every);
        let (offset, first) = match (sweep.place, saved) {
            (Place::Pinned(offset), _) => (Some(offset), Tick(0)),
            (_, Some(saved)) => (Some(saved.offset), Tick(saved.first)),
            (Place::Planned, None) => (None, Tick(0)),
            (Place::PlannedAfterPeriod, None) => (None, now + sweep.every - Ticks(1)),
        };
        let planned = sweeps::Sweep::new(&sweep.name, sweep.every.into());
        let planned = offset.into_iter().fold(planned, sweeps::Sweep::offset);
        let planned = sweep.cost.into_iter().fold(planned, sweeps::Sweep::cost);
        let added = Added { sweep, first };
        let id = self.due.borrow_mut().add(planned, added.clone());
        id.map_err(|error| match error {
            PlanError::DuplicateName { .. } => PW_DUPLICATE,
            PlanError::ZeroInterval { .. } => PW_ZERO_INTERVAL,
            PlanError::Full { .. } => PW_FULL,
            _ => PW_OUT_OF_RANGE,
        })?;
        self.by_name
            .borrow_mut()
            .insert(added.sweep.name.clone(), added);
        Ok(())
    }

    pub(crate) fn with_roster(&self, name: &str, change: impl FnOnce(&Roster)) -> Outcome {
        let by_name = self.by_name.borrow();
        let Some(SweepWork::Sliced(roster)) = by_name.get(name).map(|it| &it.sweep.work) else {
            return Err(PW_NOT_FOUND);
        };
        change(roster);
        Ok(())
    }

    pub(crate) fn next_due(&self, tick: Tick) -> Option<Rc<Sweep>> {
        let mut due = self.due.borrow_mut();
        loop {
            let Added { sweep, first } = due.next_due(tick)?.payload;
            if tick >= *first {
                return Some(Rc::clone(sweep));
            }
        }
    }

    /// Each with its offset, in order. Any that were not yet planned are planned now.
    pub(crate) fn plan(&self) -> Vec<(Added, u64)> {
        let (plan, by_name) = (self.due.borrow_mut().plan(), self.by_name.borrow());
        Vec::from_iter((plan.sweeps.iter()).map(|it| (by_name[&it.name].clone(), it.offset)))
    }

    pub(crate) fn planned(&self) -> Vec<PlannedSweep> {
        self.due.borrow().list().collect()
    }

    pub(crate) fn save(&self) -> BTreeMap<String, SavedBeat> {
        let (mut saved, by_name) = (self.saved.borrow().clone(), self.by_name.borrow());
        for PlannedSweep {
            name,
            every,
            offset,
            ..
        } in self.planned()
        {
            let first = by_name[&name].first.0;
            saved.insert(
                name,
                SavedBeat {
                    every,
                    offset,
                    first,
                },
            );
        }
        saved
    }

    /// Adds them all again, so that those which were saved keep their beats, and new ones are planned
    /// around those.
    pub(crate) fn restore(&self, saved: BTreeMap<String, SavedBeat>, now: Tick) {
        let plan = self.plan();
        self.due.replace(sweeps::Sweeps::new(self.rate));
        self.saved.replace(saved);
        for (Added { sweep, .. }, _) in plan {
            // The id of an old member may name a new owner.
            if let SweepWork::Sliced(roster) = &sweep.work {
                roster.members().into_iter().for_each(|it| roster.leave(it));
            }
            self.add(sweep, now).expect("it was accepted before");
        }
    }
}
