//! Sliced scans while rows come and go.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use pulsewheel::jobs::{Cursor, ListCursor, Outcome};

type Rows = BTreeMap<u8, ()>;

/// The model is two sets: the rows that have been there all along, and those that have come.
fn scan_under_churn(seed: u64, mut slice: impl FnMut(&Rows, usize) -> (Vec<u8>, Outcome)) {
    let mut rng = Rng::with_seed(seed);
    let mut rows = Rows::from_iter((0..rng.u8(..60)).map(|_| (rng.u8(..80), ())));
    for _ in 0..5 {
        let (mut stayed, mut seen) = (BTreeSet::from_iter(rows.keys().copied()), BTreeSet::new());
        loop {
            let most = rng.usize(..6);
            let (keys, outcome) = slice(&rows, most);
            assert!(keys.len() <= most.max(1), "seed {seed}");
            assert!(
                keys.into_iter().all(|key| seen.insert(key)),
                "seed {seed}: a row came twice"
            );
            if outcome == Outcome::Done {
                break;
            }
            for _ in 0..rng.u8(..6) {
                let gone = rng.u8(..80);
                rows.remove(&gone);
                stayed.remove(&gone);
                rows.insert(rng.u8(..80), ());
            }
        }
        assert!(stayed.is_subset(&seen), "seed {seed}: a row was skipped");
    }
}

#[test]
fn no_row_is_skipped_or_repeated() {
    for seed in 0..300 {
        let mut cursor = Cursor::new();
        scan_under_churn(seed, |rows, most| {
            cursor = Cursor::resume(cursor.position().copied());
            (cursor.slice(rows, most), cursor.outcome())
        });
        let mut cursor = ListCursor::new();
        scan_under_churn(seed, |rows, most| {
            (cursor.slice(rows.keys().copied(), most), cursor.outcome())
        });
    }
}

#[test]
fn a_scan_ends_though_rows_arrive_faster_than_it_goes() {
    let (mut rows, mut cursor) = (BTreeSet::from_iter(0..4), Cursor::new());
    assert_eq!(cursor.slice(&rows, 2), [0, 1]);
    rows.extend(4..100);
    assert_eq!(cursor.slice(&rows, usize::MAX), [2, 3]);
    assert_eq!(cursor.outcome(), Outcome::Done);
    assert_eq!(cursor.slice(&rows, 2), [0, 1]);
}
