//! Maintenance through its public API. In most tests the world is a log of the runs.

mod budgets;
mod model;
mod policies;
mod threads;

use pulsewheel::maintenance::{Budget, Context, Ended, Error, Maintenance, Policy, TaskId};

const POLICIES: [Policy; 3] = [Policy::Immediate, Policy::Fifo(1_000), Policy::Coalescing];

/// A task that logs its name.
fn logger(name: char) -> impl FnMut(&mut String, &mut Context<String>) + Send {
    move |log, _| log.push(name)
}

/// Adds and schedules a task.
fn queue(
    maintenance: &mut Maintenance<String>,
    task: impl FnMut(&mut String, &mut Context<String>) + Send + 'static,
) -> TaskId {
    let id = maintenance.add(task);
    maintenance.schedule(&mut String::new(), id).unwrap();
    id
}

/// What one drain logged, and how it ended.
fn drain(maintenance: &mut Maintenance<String>, budget: Budget) -> (String, Ended) {
    let mut log = String::new();
    let ended = maintenance.run_some(&mut log, budget).ended;
    (log, ended)
}

fn flush(maintenance: &mut Maintenance<String>) -> String {
    let (log, ended) = drain(maintenance, Budget::unlimited());
    assert_eq!(ended, Ended::Idle);
    log
}
