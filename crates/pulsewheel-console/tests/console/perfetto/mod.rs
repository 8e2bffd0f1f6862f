//! Perfetto's trace processor loads the trace, and is asked what it found.

use std::process::Command;

use pulsewheel::pulse::Priority;
use tempfile::NamedTempFile;

use crate::*;

const SCRIPT: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/console/perfetto/query.mjs"
);

/// The result of a query that gives one JSON text.
fn query(trace: &str, sql: &str) -> Value {
    let engine = std::env::var("PERFETTO_ENGINE").expect("`.ci/perfetto` prints PERFETTO_ENGINE");
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, trace).unwrap();
    let mut node = Command::new("node");
    node.args([SCRIPT, &engine]).arg(file.path()).arg(sql);
    let output = node.output().expect("node is installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs Node.js, `npm ci` and Perfetto's trace processor"]
fn perfetto_loads_every_slice_and_finds_the_slow_task_inside_its_pulse() {
    let game = Game::start(any_port());
    eventually(|| (game.status("pulse") > 10).then_some(()));
    game.slow_task(MARKUP, Priority::ROUND);
    let tick = game.minute_long_pulse()["tick"].take();
    let trace = game.text("/api/trace");
    let events = serde_json::from_str::<Value>(&trace).unwrap()["traceEvents"].take();
    let count = |phase: &str| {
        events
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["ph"] == phase)
            .count()
    };

    let sql = "select json_object(
        'complaints', (select json_group_array(name) from stats where severity != 'info' and value > 0),
        'slices', (select count(*) from slice),
        'backlogs', (select count(*) from counter),
        'outermost', (select json_group_array(distinct name) from slice where depth = 0),
        'threads', (select json_group_array(name) from thread where name is not null),
        'slow', (
            select json_array(task.name, extract_arg(pulse.arg_set_id, 'args.tick'))
            from slice task join slice pulse on task.parent_id = pulse.id
            where task.category = 'task' and task.dur >= 60e9
        )
    )";
    let wanted = json!({
        "complaints": [],
        "slices": count("X"),
        "backlogs": count("C"),
        "outermost": ["pulse"],
        "threads": ["game"],
        "slow": [MARKUP, tick],
    });
    assert_eq!(query(&trace, sql), wanted);
}
