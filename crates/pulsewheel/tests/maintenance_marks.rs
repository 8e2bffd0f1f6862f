//! Model-checks the source of `Marker` with loom, which tries every interleaving and every stale
//! read that the memory model allows.

#[expect(unreachable_pub, reason = "the library exports it")]
#[path = "../src/maintenance/marks.rs"]
mod marks;

mod sync {
    pub(crate) use std::sync::Arc;

    pub(crate) use loom::sync::atomic::{AtomicU64, Ordering};
}

use loom::thread;

use marks::Marks;
use sync::{Arc, AtomicU64, Ordering::Relaxed};

/// Each writer changes its own version and then marks, while a drain runs. One more drain, after
/// they are done, must leave every change seen.
fn writers_race_a_drain(issue: fn(&mut Marks<()>) -> [marks::Marker; 2]) {
    loom::model(move || {
        let mut marks = Marks::default();
        let versions = Arc::new([AtomicU64::new(0), AtomicU64::new(0)]);
        let markers = issue(&mut marks);
        // Already set, which is when testing before setting would lose the others.
        markers[0].mark();
        let writers = [0, 1].map(|writer| {
            let (versions, marker) = (Arc::clone(&versions), markers[writer].clone());
            thread::spawn(move || {
                versions[writer].store(1, Relaxed);
                marker.mark();
            })
        });
        let mut seen = [0; 2];
        let mut drain =
            || marks.collect(|()| seen = [0, 1].map(|writer| versions[writer].load(Relaxed)));
        drain();
        writers
            .into_iter()
            .for_each(|writer| writer.join().unwrap());
        drain();
        assert_eq!(seen, [1, 1]);
    });
}

#[test]
fn no_write_is_missed_when_writers_share_a_marker() {
    writers_race_a_drain(|marks| {
        let marker = marks.issue(());
        [marker.clone(), marker]
    });
}

#[test]
fn no_write_is_missed_when_markers_share_a_word() {
    writers_race_a_drain(|marks| [marks.issue(()), marks.issue(())]);
}

#[test]
fn a_mark_is_seen_by_the_next_drain_however_far_another_has_got() {
    loom::model(|| {
        let mut marks = Marks::default();
        let [mine, theirs] = ["mine", "theirs"].map(|name| marks.issue(name));
        let other = thread::spawn(move || theirs.mark());
        mine.mark();
        let mut seen = Vec::new();
        marks.collect(|&name| seen.push(name));
        assert!(seen.contains(&"mine"));
        other.join().unwrap();
    });
}

#[test]
fn a_dropped_markers_last_mark_reaches_its_own_task_and_no_other() {
    loom::model(|| {
        let mut marks = Marks::default();
        let old = marks.issue("old");
        let writer = thread::spawn(move || old.mark());
        let mut seen = Vec::new();
        marks.collect(|&name| seen.push(name));
        let _new = marks.issue("new");
        writer.join().unwrap();
        marks.collect(|&name| seen.push(name));
        assert_eq!(seen, ["old"]);
    });
}
