//! An engine's scripts by name, and the errors that the host has yet to take.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use crate::error::Error;
use crate::script::Script;
use crate::version::Version;

/// A script keeps its place for good, so that a timer finds it without its name.
#[derive(Default)]
pub(crate) struct Shelf {
    scripts: Vec<Script>,
    places: BTreeMap<String, usize>,
    last_collected: String,
    untaken: Vec<(usize, Error)>,
    /// By script, and by whether it is a suspension.
    announced: BTreeMap<(usize, bool), Error>,
}

impl Shelf {
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Script> {
        self.find(name).map(|place| &self[place])
    }

    pub(crate) fn find_or_add(&mut self, name: &str) -> usize {
        self.find(name).unwrap_or_else(|| {
            self.places.insert(name.into(), self.scripts.len());
            self.scripts.push(Script::new(name));
            self.scripts.len() - 1
        })
    }

    /// In order of name.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Script> {
        self.places.values().map(|&place| &self[place])
    }

    pub(crate) fn loaded(&self) -> impl Iterator<Item = &Arc<Version>> {
        self.iter().filter_map(|script| script.loaded.as_ref())
    }

    /// The one that holds most memory.
    pub(crate) fn largest(&self) -> Option<&Arc<Version>> {
        self.loaded()
            .max_by_key(|it| it.sandbox.meter.holding.bytes())
    }

    /// Counts an error, and logs it at a limited rate. It is kept for the host if it is the script's
    /// first since the host last asked.
    pub(crate) fn report(&mut self, script: usize, error: &Error) {
        self[script].log_error(error);
        if !std::mem::replace(&mut self[script].has_untaken_error, true) {
            self.untaken.push((script, error.clone()));
        }
    }

    /// [`report`](Self::report), for what must not be missed. A host that never asks is kept only the
    /// latest of each script's.
    pub(crate) fn announce(&mut self, script: usize, error: &Error) {
        self[script].count_error(error);
        tracing::error!(target: "pulsewheel_lua", script = self[script].name(), "{error}");
        self.announced.insert(
            (script, matches!(error, Error::Suspended(_))),
            error.clone(),
        );
    }

    pub(crate) fn take_errors(&mut self) -> Vec<(String, Error)> {
        let announced = std::mem::take(&mut self.announced).into_iter();
        let errors = self
            .untaken
            .drain(..)
            .chain(announced.map(|((place, _), error)| (place, error)));
        let named = errors.map(|(place, error)| {
            let script = &mut self.scripts[place];
            script.has_untaken_error = false;
            (script.name().into(), error)
        });
        named.collect()
    }

    /// [`Script::encode`], with a failure reported.
    pub(crate) fn encode(&mut self, script: usize, most_bytes: usize) {
        if let Err(error) = self[script].encode(most_bytes) {
            self.report(script, &error);
        }
    }

    /// Up to `most` tables that have changed, starting after the last that was collected.
    pub(crate) fn collect(&mut self, most: usize, most_bytes: usize) -> Vec<(String, Vec<u8>)> {
        let last = self.last_collected.as_str();
        let in_turn = [(Excluded(last), Unbounded), (Unbounded, Included(last))]
            .map(|names| self.places.range::<str, _>(names));
        let mut failures = Vec::new();
        let changed = in_turn.into_iter().flatten().filter_map(|(name, &place)| {
            let script = &mut self.scripts[place];
            if let Err(error) = script.encode(most_bytes) {
                failures.push((place, error));
            }
            script.collect().map(|bytes| (name.clone(), bytes))
        });
        let tables = Vec::from_iter(changed.take(most));
        for (place, error) in failures {
            self.report(place, &error);
        }
        if let Some((name, _)) = tables.last() {
            self.last_collected.clone_from(name);
        }
        tables
    }
}

impl Index<usize> for Shelf {
    type Output = Script;

    fn index(&self, place: usize) -> &Script {
        &self.scripts[place]
    }
}

impl IndexMut<usize> for Shelf {
    fn index_mut(&mut self, place: usize) -> &mut Script {
        &mut self.scripts[place]
    }
}
