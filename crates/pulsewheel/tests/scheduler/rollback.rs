//! Savepoints, and rolling back to them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use pulsewheel::{
    Config, Durability, Error, Event, Every, RollbackError, Savepoint, Scheduler, Tick, Ticks,
};

use crate::support::*;

#[test]
fn ticks_that_are_run_again_count_once() {
    let mut s = unbounded();
    let id = s.schedule(Ticks(10), "cooldown").unwrap();
    let savepoint = s.savepoint().unwrap();
    run_to(&mut s, 5);
    s.roll_back(&savepoint).unwrap();
    (0..5).for_each(|_| _ = s.run_tick(|_, _| panic!("it fired early")));
    assert_eq!(s.remaining(id), Some(Ticks(5)));
}

#[test]
fn savepoints_serve_many_times_and_in_any_order() {
    let mut s = unbounded();
    s.schedule(at(1), "early").unwrap();
    let first = s.savepoint().unwrap();
    run_to(&mut s, 3);
    s.schedule(at(4), "late").unwrap();
    let second = s.savepoint().unwrap();
    for _ in 0..2 {
        s.roll_back(&first).unwrap();
        s.roll_back(&second).unwrap();
        assert_eq!(run_to(&mut s, 9), [("late", 4)]);
        s.roll_back(&first).unwrap();
        assert_eq!(run_to(&mut s, 9), [("early", 1)]);
    }
}

#[test]
fn jitter_and_spread_are_dealt_again() {
    let arm = |s: &mut Scheduler<u64>, event| {
        let every = Every::rate(Ticks(20 + event % 3)).jitter(Ticks(7)).spread();
        s.repeat(Ticks(0), every, event).unwrap();
    };
    let mut s = unbounded();
    (0..2).for_each(|event| arm(&mut s, event));
    let savepoint = s.savepoint().unwrap();
    let [first, second] = [(); 2].map(|()| {
        (2..9).for_each(|event| arm(&mut s, event));
        let runs = run_to(&mut s, 200);
        s.roll_back(&savepoint).unwrap();
        runs
    });
    assert!(first.len() > 50);
    assert_eq!(first, second);
}

#[test]
fn a_backlog_is_repaid_as_it_was() {
    let mut game = Loaded::new(counted(2, 100));
    game.add(40, at(0), 1);
    game.pass();
    let savepoint = game.scheduler.savepoint().unwrap();
    let sizes = game.pass_sizes();
    game.scheduler.roll_back(&savepoint).unwrap();
    assert_eq!(game.pass_sizes(), sizes);
}

#[test]
fn an_updated_savepoint_has_the_mean_cost_that_sizes_a_catch_up() {
    let mut game = Loaded::new(Config::default().time_budget(Duration::from_millis(1)));
    let mut savepoint = game.scheduler.savepoint().unwrap();
    game.add(25, at(0), 100);
    game.pass();
    game.scheduler.update_savepoint(&mut savepoint).unwrap();
    assert_eq!(game.pass_sizes(), [15]);
    game.add(500, after(0), 0);
    game.pass();
    game.scheduler.roll_back(&savepoint).unwrap();
    assert_eq!(game.pass_sizes(), [15]);
}

#[test]
fn a_cut_that_was_waiting_is_replayed_again() {
    let mut game = Loaded::new(counted(2, 0));
    game.add(9, at(0), 1);
    let cut = game.pass().cut;
    let mut game = Loaded::new(Config::unbounded());
    game.add(9, at(0), 1);
    game.scheduler.replay(cut);
    let savepoint = game.scheduler.savepoint().unwrap();
    game.pass();
    game.scheduler.roll_back(&savepoint).unwrap();
    assert_eq!(game.pass_sizes(), [2, 7]);
}

#[test]
fn a_crowd_of_keys_survives_growing_and_shrinking() {
    let mut s = unbounded();
    let (mut savepoints, mut ids) = (Vec::new(), Vec::new());
    for count in [0, 5, 3_000, 9_000] {
        for key in ids.len() as u64..count {
            let owner = s.add_owner(key);
            ids.push(s.schedule(after(key).key(key), key).unwrap());
            s.repeat(after(key).owner(owner), Every::rate(Ticks(9)), key)
                .unwrap();
        }
        savepoints.push((count, s.savepoint().unwrap()));
    }
    for (step, at) in [2, 3, 1, 3, 0, 2, 3].into_iter().enumerate() {
        let (count, savepoint) = &savepoints[at];
        s.roll_back(savepoint).unwrap();
        s.check_invariants().unwrap();
        for (key, &id) in (0..).zip(&ids) {
            assert_eq!(s.find(None, key), (key < *count).then_some(id));
            assert_eq!(s.find_owner(key).is_some(), key < *count);
        }
        if step == 4 {
            s.shrink_to_fit();
        }
    }
}

#[test]
fn nothing_is_saved_or_rolled_back_during_a_pass() {
    let mut s = unbounded();
    let mut savepoint = s.savepoint().unwrap();
    (0..2).for_each(|event| _ = s.schedule(Ticks(0), event));
    let mut refuse = |s: &mut Scheduler<u8>| {
        assert_eq!(s.savepoint().err(), Some(RollbackError::PassOpen));
        assert_eq!(
            s.update_savepoint(&mut savepoint),
            Err(RollbackError::PassOpen)
        );
        assert_eq!(s.roll_back(&savepoint), Err(RollbackError::PassOpen));
    };
    s.next_due().unwrap();
    refuse(&mut s);
    assert_eq!(s.run_tick(|s, _| refuse(s)).ran, 2);
    s.roll_back(&savepoint).unwrap();
    assert_eq!((s.now(), s.len()), (Tick(0), 0));
}

#[test]
fn the_savepoint_of_another_scheduler_is_refused_until_it_is_updated() {
    let [mut ours, theirs]: [Named; 2] = [unbounded(), unbounded()];
    let id = ours.schedule(at(1), "ours").unwrap();
    let mut savepoint = theirs.savepoint().unwrap();
    assert_eq!(ours.roll_back(&savepoint), Err(RollbackError::Foreign));
    ours.update_savepoint(&mut savepoint).unwrap();
    ours.cancel(id).unwrap();
    ours.roll_back(&savepoint).unwrap();
    assert_eq!(ours.get(id), Some(&"ours"));
}

#[cfg(feature = "serde")]
#[test]
fn a_restored_copy_is_another_scheduler() {
    let s = unbounded::<u8>();
    let mut copy = Scheduler::restore(&s.snapshot().unwrap(), Config::default()).unwrap();
    assert_eq!(
        copy.roll_back(&s.savepoint().unwrap()),
        Err(RollbackError::Foreign)
    );
}

/// It is ephemeral, is not `Debug`, and panics once when it is told to.
#[derive(Default)]
struct Brittle(Arc<Faults>);

#[derive(Default)]
struct Faults {
    on_clone: AtomicBool,
    on_drop: AtomicBool,
}

impl Event for Brittle {
    fn durability(&self) -> Durability {
        Durability::Ephemeral
    }
}

impl Clone for Brittle {
    fn clone(&self) -> Brittle {
        assert!(!self.0.on_clone.swap(false, Relaxed), "a bad clone");
        Brittle(Arc::clone(&self.0))
    }
}

impl Drop for Brittle {
    fn drop(&mut self) {
        assert!(!self.0.on_drop.swap(false, Relaxed), "a bad drop");
    }
}

/// Three timers with an owner, of which the second has the faults.
fn brittle() -> (Scheduler<Brittle>, Arc<Faults>) {
    let (mut s, faults) = (unbounded(), Arc::<Faults>::default());
    let timer = at(5).owner(s.add_owner(1));
    for event in [
        Brittle::default(),
        Brittle(Arc::clone(&faults)),
        Brittle::default(),
    ] {
        s.schedule(timer, event).unwrap();
    }
    (s, faults)
}

#[test]
fn a_savepoint_holds_one_clone_of_each_event_whatever_its_durability() {
    let (mut s, faults) = brittle();
    let copies = || Arc::strong_count(&faults) - 1;
    let mut savepoint = s.savepoint().unwrap();
    run_to(&mut s, 9);
    assert_eq!(copies(), 1);
    s.roll_back(&savepoint).unwrap();
    assert_eq!((copies(), s.len()), (2, 3));
    unbounded().update_savepoint(&mut savepoint).unwrap();
    assert_eq!(copies(), 1);
}

#[test]
fn a_savepoint_whose_update_panicked_is_refused() {
    let (mut s, faults) = brittle();
    let mut savepoint = s.savepoint().unwrap();
    faults.on_clone.store(true, Relaxed);
    catch_unwind(AssertUnwindSafe(|| s.update_savepoint(&mut savepoint))).unwrap_err();
    assert_eq!(s.roll_back(&savepoint), Err(RollbackError::Foreign));
    s.update_savepoint(&mut savepoint).unwrap();
    s.roll_back(&savepoint).unwrap();
    assert_eq!(ticks_to(&mut s, 9), [5; 3]);
}

#[test]
fn a_roll_back_that_panics_leaves_an_empty_scheduler_which_the_next_one_mends() {
    for in_drop in [false, true] {
        let (mut s, faults) = brittle();
        let savepoint = s.savepoint().unwrap();
        let id = s.pending().next().unwrap().0;
        run_to(&mut s, 2);
        faults.on_clone.store(!in_drop, Relaxed);
        faults.on_drop.store(in_drop, Relaxed);
        catch_unwind(AssertUnwindSafe(|| s.roll_back(&savepoint))).unwrap_err();

        assert_eq!((s.len(), s.find_owner(1)), (0, None));
        s.schedule(at(1), Brittle::default()).unwrap();
        assert_eq!(s.pause(id), Err(Error::Invalid));
        assert_eq!(ticks_to(&mut s, 9), [1]);

        s.roll_back(&savepoint).unwrap();
        assert_eq!(s.remaining(id), Some(Ticks(5)));
        assert_eq!(ticks_to(&mut s, 9), [5; 3]);
    }
}

#[test]
fn a_savepoint_can_be_shared_and_shown() {
    fn shared<T: Send + Sync>(it: T) -> T {
        it
    }
    let savepoint: Savepoint<Brittle> = shared(brittle().0.savepoint().unwrap());
    assert!(format!("{savepoint:?}").contains("pending: 3"));
}
