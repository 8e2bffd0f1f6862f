//! `/api/loops`: every loop at a glance, the worst first. Its fields are public, and are only ever
//! added to.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::Serialize;

use super::Watched;
use crate::board::{Status, Strain};

const STALLED_AFTER_MS: f64 = 3_000.0;

/// From the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Stalled,
    Overrunning,
    Behind,
    Running,
    Frozen,
    Stopped,
}

#[derive(Serialize)]
pub(crate) struct Overview {
    total: usize,
    states: BTreeMap<State, usize>,
    loops: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: Option<String>,
    state: State,
    load: f64,
    worst_ms: f64,
    #[serde(flatten)]
    status: Status,
}

impl Overview {
    /// Counts them all, and lists the `most` worst.
    pub(crate) fn of<'a>(loops: impl Iterator<Item = &'a Watched>, most: usize) -> Overview {
        use State::*;
        let mut loops = Vec::from_iter(loops.filter_map(Row::of));
        loops.sort_by(|a, b| (a.state.cmp(&b.state)).then(b.gravity().total_cmp(&a.gravity())));
        let count = |state| (state, loops.iter().filter(|row| row.state == state).count());
        let states = [Stalled, Overrunning, Behind, Running, Frozen, Stopped].map(count);
        let total = loops.len();
        loops.truncate(most);
        Overview {
            total,
            states: states.into(),
            loops,
        }
    }
}

impl Row {
    fn of(watched: &Watched) -> Option<Row> {
        let board = watched.board();
        if watched.name.is_none() && !board.has_heard() {
            return None;
        }
        let (status, strain) = (
            board.status(watched.control()),
            board.strain(Instant::now()),
        );
        Some(Row {
            name: watched.name.as_deref().map(Into::into),
            state: state(&status, &strain, watched.is_stopped()),
            load: strain.load(),
            worst_ms: strain.worst_ms,
            status,
        })
    }

    /// What orders the loops that are in one state.
    fn gravity(&self) -> f64 {
        match self.state {
            State::Stalled => self.status.silent_ms,
            State::Behind => self.status.backlog as f64,
            _ => self.load,
        }
    }
}

fn state(status: &Status, strain: &Strain, is_stopped: bool) -> State {
    if is_stopped {
        State::Stopped
    } else if status.silent_ms > status.patience_ms(STALLED_AFTER_MS) {
        State::Stalled
    } else if status.frozen {
        State::Frozen
    } else if strain.overflowed {
        State::Overrunning
    } else if status.backlog > 0 {
        State::Behind
    } else {
        State::Running
    }
}
