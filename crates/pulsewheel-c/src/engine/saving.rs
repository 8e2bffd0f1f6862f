//! Saving timers through their codecs, and bringing them back.
//!
//! A restore has two steps. The library loads every timer with its bytes, or fails and changes
//! nothing; only then is the host asked for payloads, so no failure can leave one without an owner.

use std::collections::BTreeMap;
use std::{mem, ptr};

use pulsewheel::jobs::{JobEvent, Jobs};
use pulsewheel::{Durability, Event, EventId, Loader, Scheduler};

use super::kinds::Behaviour;
use super::problem::Problem;
use super::save_file::SaveFile;
use super::state::{JobHost, State};
use super::stored::StoredCall;
use super::work::{Call, Other, Work};
use crate::abi::pw_owner;
use crate::abi::pw_status::*;

const NO_CODEC: &str = "it has no codec, or one with another callback";

#[derive(Clone, Copy, Default)]
pub(crate) struct Count {
    pub(crate) timers: usize,
    pub(crate) left_out: usize,
}

/// What became of the timers of a save or a restore.
#[derive(Default)]
struct Tally {
    timers: usize,
    /// By kind and reason.
    left_out: BTreeMap<(String, &'static str), usize>,
}

impl Tally {
    fn add(&mut self, kind: &str, outcome: Result<(), &'static str>) {
        match outcome {
            Ok(()) => self.timers += 1,
            Err(reason) => *self.left_out.entry((kind.into(), reason)).or_default() += 1,
        }
    }

    fn add_saved(&mut self, work: &Work) {
        match work.durability() {
            _ if work.as_job().is_some() => {}
            Durability::Saved => self.add(work.kind(), Ok(())),
            _ => self.add(work.kind(), Err(NO_CODEC)),
        }
    }
}

impl State {
    pub(crate) fn save(&self) -> Result<(Vec<u8>, Count), Problem> {
        self.outside_callbacks()?;
        let jobs_off = Vec::from_iter(
            self.jobs
                .borrow()
                .list()
                .filter(|it| !it.health.enabled)
                .map(|it| it.key),
        );
        let file = SaveFile {
            snapshot: self.stepped_forward(|| self.encode(Scheduler::snapshot))?,
            sweeps: self.sweeps.save(),
            jobs_off: [jobs_off, self.jobs_saved_off.borrow().clone()].concat(),
        };
        let mut tally = Tally::default();
        self.timers(|timers| timers.pending().for_each(|(_, work)| tally.add_saved(work)));
        Ok((file.write(), self.report(tally)))
    }

    pub(crate) fn save_owner(&self, owner: pw_owner) -> Result<(Vec<u8>, Count), Problem> {
        let (owner, ids, mut tally) =
            (self.live(owner)?, self.list(None, owner)?, Tally::default());
        // Owners below it that have numbers of their own are saved apart.
        for id in ids.into_iter().filter(|&id| self.is_own(id, Some(owner))) {
            let work = Work::Call(self.call_of(id)?);
            match self.running.is_holding(id) {
                true => tally.add(work.kind(), Err("its callback is running")),
                false => tally.add_saved(&work),
            }
        }
        // Such a timer is paused with no time left, and would be so for good.
        let held = self.running.held();
        let swap =
            |work: Work| self.timers(|timers| Some(mem::replace(timers.get_mut(held?)?, work)));
        let taken = swap(Other::Absent.into());
        let bytes = self.encode(|timers| timers.export_owner(owner));
        taken.and_then(swap);
        Ok((bytes?, self.report(tally)))
    }

    /// The host's `save` runs while the timers are borrowed, so its calls are turned away.
    fn encode<T>(&self, save: impl FnOnce(&Scheduler<Work>) -> T) -> T {
        self.admission.set(PW_IN_CALLBACK);
        let bytes = self.call_c(|_| self.timers(|timers| save(timers)));
        self.admission.set(PW_OK);
        bytes
    }

    pub(crate) fn restore(&self, bytes: &[u8]) -> Result<Count, Problem> {
        self.outside_callbacks()?;
        let is_empty = |timers: &mut Scheduler<Work>| {
            timers.owners().next().is_none()
                && timers.pending().all(|(_, it)| it.as_job().is_some())
        };
        if !self.timers(is_empty) {
            return Err(PW_NOT_EMPTY.into());
        }
        let file = SaveFile::read(bytes)?;
        let loader = Loader::new().rescale();
        let mut restored: Scheduler<Work> = loader
            .restore(&file.snapshot, self.settings.config)?
            .scheduler;
        (self.settings.start_analytics(&mut restored)).expect("`pw_new` has checked the window");
        let ids = Vec::from_iter(restored.pending().map(|(id, _)| id));
        self.timers(|timers| *timers = restored);
        self.sweeps.restore(file.sweeps, self.now());
        self.jobs_saved_off.replace(file.jobs_off);
        self.switch_off_as_saved(&mut self.jobs.borrow_mut());
        self.watch_jobs();
        self.timers(|timers| self.settings.linger(timers));
        Ok(self.revive_all(ids, Tally::default()))
    }

    /// Each only once, as the host may switch it on again.
    pub(crate) fn switch_off_as_saved(&self, jobs: &mut Jobs<JobHost>) {
        let is_still_unknown = |name: &String| {
            jobs.set_enabled(&mut JobHost::of(self), name, false)
                .is_err()
        };
        self.jobs_saved_off.borrow_mut().retain(is_still_unknown);
    }

    pub(crate) fn restore_owner(&self, owner: pw_owner, bytes: &[u8]) -> Result<Count, Problem> {
        if self.is_closing.get() {
            return Err(PW_CLOSED.into());
        }
        let (owner, loader, mut tally) = (owner.get()?, Loader::new().rescale(), Tally::default());
        let imported = self.timers(|timers| loader.import_owner(timers, owner, bytes))?;
        for orphan in imported.orphans {
            tally.add(orphan.event.kind(), Err("its target or tie is not here"));
        }
        Ok(self.revive_all(imported.timers, tally))
    }

    fn revive_all(&self, ids: Vec<EventId>, mut tally: Tally) -> Count {
        for id in ids {
            // An earlier `load` may have cancelled it.
            let work = self.timers(|timers| timers.get(id).cloned());
            if let Some(stored) = work.as_ref().and_then(Work::as_arriving) {
                let revived = self.revive(id, stored);
                tally.add(&stored.kind, revived.inspect_err(|_| _ = self.cancel(id)));
            }
        }
        self.report(tally)
    }

    fn revive(&self, id: EventId, stored: &StoredCall) -> Result<(), &'static str> {
        let codec = self.kinds.codec(&stored.kind).ok_or("it has no codec")?;
        let behaviour = Behaviour {
            callback: codec.callback.expect("a codec has one"),
            destructor: codec.destructor,
            repeats: stored.repeats,
        };
        let kind = self.kinds.find_or_add(&stored.kind, behaviour);
        let mut call = Call {
            kind: kind.map_err(|_| "there are too many kinds")?,
            payload: ptr::null_mut(),
        };
        let (info, bytes) = (
            self.info_with(id, call).expect("it is pending"),
            &stored.payload,
        );
        let is_loaded = match codec.load {
            // SAFETY: the host gave it with this context, and each pointer outlasts the call.
            Some(load) => self.call_c(|handle| unsafe {
                load(
                    handle,
                    &info,
                    bytes.as_ptr().cast(),
                    bytes.len(),
                    &mut call.payload,
                    codec.context,
                )
            }),
            None if bytes.is_empty() => true,
            None => return Err("its codec has no load"),
        };
        if !is_loaded {
            return Err("its load turned it down");
        }
        let placed = self.timers(|timers| timers.get_mut(id).map(|work| *work = Work::Call(call)));
        placed.ok_or_else(|| {
            self.destroy(call, true);
            "its load cancelled it"
        })
    }

    fn report(&self, Tally { timers, left_out }: Tally) -> Count {
        let lines = (left_out.iter())
            .map(|((kind, reason), count)| format!("left out {count} of {kind:?}: {reason}"));
        self.problems.replace(lines.collect());
        Count {
            timers,
            left_out: left_out.values().sum(),
        }
    }
}
