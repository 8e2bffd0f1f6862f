//! Replaying a recorded cut, so that another machine ends its passes where this one did.

use pulsewheel::{Config, Cut, Stop, Tick};

use crate::support::*;

/// A backlog with urgent work arriving behind it.
fn storm(micros: u64) -> Loaded {
    let mut world = Loaded::new(Config::default().urgent_share(20));
    world.add(150, at(0), micros);
    for tick in 0..6 {
        world.add(9, at(tick).urgent(), micros);
    }
    world
}

/// The deadlines that a pass ran and why it stopped, with its cut.
fn observe(world: &mut Loaded) -> ((Vec<Tick>, Stop), Cut) {
    let mut dues = Vec::new();
    let report = world.pass_with(|fired| dues.push(fired.due));
    ((dues, report.stopped_by), report.cut)
}

#[test]
fn a_replay_ends_the_pass_and_its_share_in_place_whatever_the_clock_says() {
    for follower_cost in [0, 1_000_000] {
        let (mut leader, mut follower) = (storm(1_000), storm(follower_cost));
        while !leader.scheduler.is_empty() {
            let (seen, cut) = observe(&mut leader);
            follower.scheduler.replay(cut);
            assert_eq!(observe(&mut follower).0, seen);
        }
        assert!(leader.scheduler.now() > Tick(6));
    }
}

#[test]
fn a_cut_serves_one_pass() {
    let cut = storm(1_000).pass().cut;
    let mut follower = storm(0);
    follower.scheduler.replay(cut);
    assert_eq!(follower.pass().stopped_by, Stop::Time);
    assert_eq!(follower.pass().stopped_by, Stop::Drained);
}

#[test]
fn a_pass_that_the_host_closed_is_replayed_even_if_it_ran_nothing() {
    for pulled in [0, 2] {
        let (mut leader, mut follower) = (storm(0), storm(0));
        for _ in 0..pulled {
            leader.scheduler.next_due().unwrap();
        }
        follower.scheduler.replay(leader.scheduler.advance().cut);
        let report = follower.pass();
        assert_eq!((report.ran, report.stopped_by), (pulled, Stop::Host));
    }
}

#[test]
fn a_cut_given_in_an_open_pass_waits_for_the_next_even_across_idle_ticks() {
    let mut leader = Loaded::new(counted(2, 0));
    leader.add(5, at(0), 0);
    let cut = leader.pass().cut;

    let mut s = unbounded();
    for tick in [0, 50].repeat(5) {
        s.schedule(at(tick), ()).unwrap();
    }
    assert_eq!(s.run_tick(|s, _| s.replay(cut)).ran, 5);
    s.skip_idle(Tick(50));
    assert_eq!(s.run_tick(|_, _| {}).ran, 2);
}
