//! The claims that a worker holds, so that it can renew them and say when they are stale.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use crate::Delivery;
use crate::delivery::Claim;
use crate::queue::keys_apart;

/// What a request is about to end.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Deadline(String),
    /// The runs that are apart from this repeat.
    RunsOf(String),
}

#[derive(Default)]
pub(super) struct Claims {
    /// One that the game drops unsettled is left to run out, and so is delivered again.
    by_key: BTreeMap<String, Weak<Claim>>,
    /// How many requests to replace or cancel each are waiting.
    overruled: HashMap<Target, usize>,
}

fn make_stale(claim: Option<&Weak<Claim>>) {
    if let Some(claim) = claim.and_then(Weak::upgrade) {
        claim.is_stale.store(true, Relaxed);
    }
}

impl Claims {
    pub(super) fn add(&mut self, deliveries: &[Delivery]) {
        for delivery @ Delivery(claim) in deliveries {
            // The request may have come while this was being claimed.
            let is_overruled = |target| self.overruled.contains_key(&target);
            let is_stale = is_overruled(Target::Deadline(claim.key.clone()))
                || claim.is_apart && is_overruled(Target::RunsOf(delivery.key().into()));
            claim.is_stale.store(is_stale, Relaxed);
            make_stale(
                self.by_key
                    .insert(claim.key.clone(), Arc::downgrade(claim))
                    .as_ref(),
            );
        }
    }

    /// How many there were when they were last gone through.
    pub(super) fn count(&self) -> usize {
        self.by_key.len()
    }

    pub(super) fn held(&mut self) -> Vec<Delivery> {
        self.by_key.retain(|_, claim| claim.strong_count() > 0);
        self.by_key
            .values()
            .filter_map(Weak::upgrade)
            .map(Delivery)
            .collect()
    }

    /// Those that a call has tried to settle since this was last asked.
    pub(super) fn take_doubtful(&mut self) -> Vec<Delivery> {
        let mut held = self.held();
        held.retain(|delivery| delivery.0.may_be_settled.swap(false, Relaxed));
        held
    }

    pub(super) fn forget(&mut self, deliveries: &[Delivery]) {
        for Delivery(claim) in deliveries {
            claim.is_stale.store(true, Relaxed);
            // A later claim of its key stays.
            if self.by_key.get(&claim.key).map(Weak::as_ptr) == Some(Arc::as_ptr(claim)) {
                self.by_key.remove(&claim.key);
            }
        }
    }

    pub(super) fn forget_key(&mut self, key: &str) {
        make_stale(self.by_key.remove(key).as_ref());
    }

    fn keys_of(&self, target: &Target) -> Vec<String> {
        let repeat = match target {
            Target::Deadline(key) => return vec![key.clone()],
            Target::RunsOf(repeat) => repeat,
        };
        let (first, past) = keys_apart(repeat);
        let near = self
            .by_key
            .range(first..past)
            .filter_map(|(_, claim)| claim.upgrade());
        let runs = near.map(Delivery).filter(|run| run.key() == repeat);
        runs.map(|run| run.0.key.clone()).collect()
    }

    pub(super) fn begin_overruling(&mut self, target: &Target) {
        *self.overruled.entry(target.clone()).or_default() += 1;
        for key in self.keys_of(target) {
            make_stale(self.by_key.get(&key));
        }
    }

    /// The claim is forgotten even if the request failed: the game has been told to drop it.
    pub(super) fn end_overruling(&mut self, target: &Target) {
        match self.overruled.get_mut(target) {
            Some(waiting @ 2..) => *waiting -= 1,
            _ => drop(self.overruled.remove(target)),
        }
        for key in self.keys_of(target) {
            self.forget_key(&key);
        }
    }
}
