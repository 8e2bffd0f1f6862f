//! Saving timers through their codecs, and bringing them back.
//!
//! A restore has two steps. The library loads every timer with its bytes, or fails and changes
//! nothing; only then is the host asked for payloads, so no failure can leave one without an owner.

use std::collections::BTreeMap;
use std::{mem, ptr};

use pulsewheel::jobs::JobEvent;
use pulsewheel::{Durability, Event, EventId, Loader, Owner, Scheduler, SnapshotError};

use super::kinds::Behaviour;
use super::state::State;
use super::stored::StoredCall;
use super::work::{Call, Other, Work};
use crate::abi::Outcome;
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

    fn of_save<'a>(timers: impl Iterator<Item = (EventId, &'a Work)>) -> Tally {
        let mut tally = Tally::default();
        for (_, work) in timers.filter(|(_, work)| work.as_call().is_some()) {
            let is_saved = work.durability() == Durability::Saved;
            tally.add(work.kind(), is_saved.then_some(()).ok_or(NO_CODEC));
        }
        tally
    }
}

impl State {
    pub(crate) fn save(&self) -> Outcome<(Vec<u8>, Count)> {
        self.outside_callbacks()?;
        let bytes = self.encode(Scheduler::snapshot)?;
        Ok((
            bytes,
            self.report(self.timers(|it| Tally::of_save(it.pending()))),
        ))
    }

    pub(crate) fn save_owner(&self, owner: Owner) -> Outcome<(Vec<u8>, Count)> {
        // A timer on its last run is paused with no time left, and would be so for good.
        let held = self.running.fired().filter(|it| it.last).map(|it| it.id);
        let swap =
            |work: Work| self.timers(|timers| Some(mem::replace(timers.get_mut(held?)?, work)));
        let taken = swap(Other::Absent.into());
        let bytes = self.encode(|timers| timers.export_owner(owner));
        let tally = self.timers(|timers| {
            // Owners below it that have numbers of their own are saved apart.
            let is_part = |id| {
                timers.info(id).and_then(|it| timers.owner_key(it.owner?))
                    == timers.owner_key(owner)
            };
            Tally::of_save(timers.owned(owner).filter(|&(id, _)| is_part(id)))
        });
        taken.and_then(swap);
        Ok((bytes?, self.report(tally)))
    }

    /// The host's `save` runs while the timers are borrowed, so its calls are turned away.
    fn encode(
        &self,
        save: impl FnOnce(&Scheduler<Work>) -> Result<Vec<u8>, SnapshotError>,
    ) -> Outcome<Vec<u8>> {
        self.admission.set(PW_IN_CALLBACK);
        let bytes = self.call_c(|_| self.timers(|timers| save(timers)));
        self.admission.set(PW_OK);
        bytes.map_err(|error| self.note(error))
    }

    pub(crate) fn restore(&self, bytes: &[u8]) -> Outcome<Count> {
        self.outside_callbacks()?;
        let is_empty = |timers: &mut Scheduler<Work>| {
            timers.owners().next().is_none()
                && timers.pending().all(|(_, it)| it.as_job().is_some())
        };
        if !self.timers(is_empty) {
            return Err(PW_NOT_EMPTY);
        }
        let restored = Loader::new().rescale().restore(bytes, self.settings.config);
        let mut restored: Scheduler<Work> = restored.map_err(|error| self.note(error))?.scheduler;
        (self.settings.start_analytics(&mut restored)).expect("`pw_new` has checked the window");
        let ids = Vec::from_iter(restored.pending().map(|(id, _)| id));
        self.timers(|timers| *timers = restored);
        self.sweeps.start_afresh();
        self.watch_jobs();
        Ok(self.revive_all(ids, Tally::default()))
    }

    pub(crate) fn restore_owner(&self, owner: Owner, bytes: &[u8]) -> Outcome<Count> {
        if self.is_closing.get() {
            return Err(PW_CLOSED);
        }
        let imported =
            self.timers(|timers| Loader::new().rescale().import_owner(timers, owner, bytes));
        let (imported, mut tally) = (
            imported.map_err(|error| self.note(error))?,
            Tally::default(),
        );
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
