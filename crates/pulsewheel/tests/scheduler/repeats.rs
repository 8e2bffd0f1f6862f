//! Repeats: rate and delay, counts, missed runs, and changing one as it goes.

use pulsewheel::{Error, Every, Ticks};

use crate::support::*;

#[test]
fn a_repeat_can_cancel_itself() {
    let mut s = unbounded();
    let id = s.repeat(after(10), Every::rate(Ticks(10)), ()).unwrap();
    let mut runs = Vec::new();
    for _ in 0..100 {
        s.run_tick(|s, fired| {
            assert_eq!(fired.id, id);
            runs.push(s.now().0);
            if runs.len() == 3 {
                s.cancel(fired.id).unwrap();
            }
        });
    }
    assert_eq!(runs, [10, 20, 30]);
    assert!(s.is_empty());
}

#[test]
fn a_zero_interval_or_count_is_refused() {
    let mut s = unbounded();
    let id = s.repeat(at(1), Every::rate(Ticks(4)), ()).unwrap();
    for every in [
        Every::rate(Ticks(0)),
        Every::delay(Ticks(0)).spread().jitter(Ticks(1)),
        Every::rate(Ticks(1)).times(0),
    ] {
        assert_eq!(
            s.repeat(at(1), every, ()).unwrap_err().reason,
            Error::ZeroInterval
        );
        assert_eq!(s.set_every(id, every), Err(Error::ZeroInterval));
    }
    assert_eq!(ticks_to(&mut s, 10), [1, 5, 9]);
}

#[test]
fn a_late_run_keeps_a_rates_phase_but_shifts_a_delay() {
    for (every, remaining, next) in [
        (Every::rate(Ticks(20)), 17, [40, 60]),
        (Every::delay(Ticks(20)), 20, [43, 63]),
    ] {
        let mut s = unbounded();
        s.repeat(at(20), every, ()).unwrap();
        stall_to(&mut s, 23);
        let fired = s.next_due().unwrap();
        assert_eq!(s.remaining(fired.id), Some(Ticks(remaining)));
        assert_eq!(ticks_to(&mut s, 70), next);
    }
}

#[test]
fn a_stalled_rate_runs_once_and_counts_what_it_missed() {
    for (now, missed, next) in [(14, 0, 15), (15, 1, 25), (24, 1, 25), (36, 3, 45)] {
        let mut s = unbounded();
        s.repeat(at(5), Every::rate(Ticks(10)).times(2), ())
            .unwrap();
        stall_to(&mut s, now);
        assert_eq!(s.next_due().unwrap().missed, missed, "run at {now}");
        assert_eq!(ticks_to(&mut s, 100), [next]);
    }
}

#[test]
fn a_counted_repeat_counts_down_and_marks_its_last_run() {
    let mut s = unbounded();
    let every = Every::rate(Ticks(3));
    s.repeat(at(3), every.times(3), ()).unwrap();
    let mut runs = Vec::new();
    for _ in 0..20 {
        s.run_tick(|s, fired| {
            runs.push((fired.last, s.info(fired.id).and_then(|info| info.every)))
        });
    }
    assert_eq!(
        runs,
        [
            (false, Some(every.times(2))),
            (false, Some(every.times(1))),
            (true, None)
        ]
    );
}

#[test]
fn a_separate_timer_on_the_last_hits_tick_runs_before_it() {
    let mut s = unbounded();
    s.repeat(at(3), Every::rate(Ticks(3)).times(3), "hit")
        .unwrap();
    s.schedule(at(9), "end").unwrap();
    assert_eq!(
        run_out(&mut s),
        [("hit", 3), ("hit", 6), ("end", 9), ("hit", 9)]
    );
}

#[test]
fn a_refreshed_poison_keeps_its_beat() {
    let mut s = unbounded();
    let poison = Every::rate(Ticks(3)).times(3);
    let id = s.repeat(at(3), poison, ()).unwrap();
    let mut hits = Vec::new();
    for tick in [2, 4, 6] {
        hits.extend(ticks_to(&mut s, tick));
        s.set_every(id, poison).unwrap();
    }
    hits.extend(ticks_to(&mut s, 30));
    assert_eq!(hits, [3, 6, 9, 12]);
}

#[test]
fn a_new_interval_applies_after_the_next_run() {
    let mut s = unbounded();
    let id = s.repeat(at(10), Every::rate(Ticks(10)), "repeat").unwrap();
    let once = s.schedule(at(10), "once").unwrap();
    let every = Every::delay(Ticks(2)).times(2);
    s.set_every(id, every).unwrap();
    assert_eq!(s.set_every(once, every), Err(Error::NotRepeating));
    assert_eq!(
        run_out(&mut s),
        [("repeat", 10), ("once", 10), ("repeat", 12)]
    );
}

#[test]
fn a_move_shifts_a_rates_phase() {
    let mut s = unbounded();
    let id = s.repeat(at(0), Every::rate(Ticks(10)), ()).unwrap();
    s.run_tick(|s, _| s.delay_by(id, Ticks(3)).unwrap());
    assert_eq!(ticks_to(&mut s, 30), [13, 23]);
    s.hasten_by(id, Ticks(2)).unwrap();
    assert_eq!(ticks_to(&mut s, 50), [31, 41]);
}

#[test]
fn an_endless_interval_saturates() {
    let endless = Ticks(u64::MAX);
    for every in [Every::rate(endless), Every::delay(endless)] {
        let mut s = unbounded();
        let id = s.repeat(at(1), every, ()).unwrap();
        assert_eq!(ticks_to(&mut s, 10), [1]);
        assert_eq!(s.remaining(id), Some(Ticks(LAST_DEADLINE - 10)));
    }
}

#[test]
fn beats_that_are_missed_count_towards_the_end() {
    let mut s = unbounded();
    s.repeat(at(10), Every::rate(Ticks(10)).beats(5), ())
        .unwrap();
    assert_eq!(missed_to(&mut s, 20), [(10, 0)]);
    stall_to(&mut s, 45);
    assert_eq!(missed_to(&mut s, 100), [(45, 2), (50, 0)]);
    assert!(s.is_empty());
}

#[test]
fn a_last_run_misses_no_more_beats_than_were_left() {
    let mut s = unbounded();
    s.repeat(at(10), Every::rate(Ticks(10)).beats(5), ())
        .unwrap();
    stall_to(&mut s, 500);
    let fired = s.next_due().unwrap();
    assert_eq!((fired.missed, fired.last), (4, true));
}

#[test]
fn the_later_of_times_and_beats_wins() {
    let every = Every::rate(Ticks(10));
    assert_eq!(every.times(3).beats(5), every.beats(5));
    assert_eq!(every.beats(5).times(3), every.times(3));
    assert_ne!(every.beats(3), every.times(3));
}
