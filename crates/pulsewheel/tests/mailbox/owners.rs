//! Owners that a sender knows only by key and name.

use pulsewheel::TimeScale;
use pulsewheel::mailbox::{OwnerPath, TimerRequest};

use crate::*;

const ACTIONS: u64 = 1;

#[test]
fn a_thread_arms_moves_and_replaces_timers_by_their_owners_keys() {
    let (mut scheduler, mut mailbox, sender) = open(16, 16);
    let [mage, orc, wand] = [1, 2, 3].map(|key| scheduler.add_owner(key));
    let actions = scheduler.add_child(mage, ACTIONS).unwrap();
    let worker = thread::spawn(move || {
        let actions = OwnerPath::key(1).child(ACTIONS);
        let cast = TimerRequest::from(Timer::after(Ticks(5)).key(9))
            .owner(actions)
            .target(OwnerPath::key(2))
            .tie(wand);
        sender.schedule(cast.clone(), "frostbolt").unwrap();
        let id = sender.set(cast, "fireball").unwrap();
        (sender.delay_by(Address::Path(actions, 9), Ticks(2))).unwrap();
        id
    });
    let id = worker.join().unwrap();
    assert_eq!(mailbox.apply(&mut scheduler).applied, 3);

    let id = id.wait().unwrap();
    let info = scheduler.info(id).unwrap();
    assert_eq!(Vec::from_iter(scheduler.pending()), [(id, &"fireball")]);
    assert_eq!(info.remaining, Ticks(7));
    assert_eq!(
        [info.owner, info.target, info.tie],
        [actions, orc, wand].map(Some)
    );
}

#[test]
fn a_repeat_is_refreshed_by_its_owners_key() {
    let (mut scheduler, mut mailbox, sender) = open(16, 16);
    scheduler.add_owner(1);
    let (victim, bites) = (OwnerPath::key(1), Every::rate(Ticks(3)));
    let first = TimerRequest::from(Timer::after(Ticks(3)).key(9)).owner(victim);
    let poison = sender.repeat(first, bites.beats(2), "poison").unwrap();
    (sender.set_every(Address::Path(victim, 9), bites.beats(5))).unwrap();
    mailbox.apply(&mut scheduler);
    let info = scheduler.info(poison.wait().unwrap()).unwrap();
    assert_eq!(info.every, Some(bites.beats(5)));
}

#[test]
fn a_named_timer_can_pause_or_hold() {
    let (mut scheduler, mut mailbox, sender) = open(16, 16);
    let [_, orc] = [1, 2].map(|key| scheduler.add_owner(key));
    let swing = Timer::after(Ticks(9)).owner(orc);
    let swing = scheduler.schedule(swing, "swing").unwrap();
    let by_mage = |delay| TimerRequest::from(Ticks(delay)).owner(OwnerPath::key(1));
    (sender.schedule(by_mage(0).pausing(OwnerPath::key(2)), "stun")).unwrap();
    (sender.schedule(by_mage(1).holding(OwnerPath::key(2)), "silence")).unwrap();
    mailbox.apply(&mut scheduler);
    for expected in [(true, true), (false, true), (false, false)] {
        let info = scheduler.info(swing).unwrap();
        assert_eq!((info.paused, info.held), expected);
        tick(&mut scheduler);
    }
}

#[test]
fn each_change_of_an_owner_does_what_the_schedulers_call_does() {
    let (mut scheduler, mut mailbox, sender) = open(16, 16);
    let [dungeon, orc] = [1, 2].map(|key| scheduler.add_owner(key));
    let swing = Timer::after(Ticks(20)).owner(orc);
    let swing = scheduler.schedule(swing, "swing").unwrap();
    let name = OwnerPath::key(1);
    let mut after = |request: Result<Receipt<()>, _>| {
        mailbox.apply(&mut scheduler);
        request.unwrap().wait().unwrap();
        let held = scheduler.info(swing).unwrap().held;
        (scheduler.runs_at(swing).map(|tick| tick.0), held)
    };
    assert_eq!(after(sender.set_parent(orc, Some(name))), (Some(20), false));
    assert_eq!(after(sender.pause_owner(name)), (None, false));
    assert_eq!(after(sender.resume_owner(dungeon)), (Some(20), false));
    assert_eq!(after(sender.hold_owner(name)), (Some(20), true));
    assert_eq!(after(sender.release_owner(name)), (Some(20), false));
    assert_eq!(
        after(sender.delay_owner(name, Ticks(10))),
        (Some(30), false)
    );
    assert_eq!(after(sender.elapse(name, Ticks(6))), (Some(24), false));
    let double = TimeScale::percent(200);
    assert_eq!(
        after(sender.set_time_scale(name, double)),
        (Some(12), false)
    );
    assert_eq!(after(sender.set_parent(orc, None)), (Some(24), false));
}

#[test]
fn a_name_that_leads_nowhere_hands_the_event_back_and_makes_no_owner() {
    let (mut scheduler, mut mailbox, sender) = open(16, 16);
    let (mut deepest, mut name) = (scheduler.add_owner(1), OwnerPath::key(1));
    while let Ok(child) = scheduler.add_child(deepest, 0) {
        (deepest, name) = (child, name.child(0));
    }
    let owned_by = |name| sender.schedule(TimerRequest::from(Ticks(1)).owner(name), "step");
    let found = owned_by(name).unwrap();
    let lost = [OwnerPath::key(2), OwnerPath::key(1).child(7), name.child(0)];
    let lost = lost.map(|name| owned_by(name).unwrap());
    let cycle = sender.set_parent(OwnerPath::key(1), Some(name)).unwrap();
    mailbox.apply(&mut scheduler);

    let info = scheduler.info(found.wait().unwrap()).unwrap();
    assert_eq!(info.owner, Some(deepest));
    for returned in lost.map(|receipt| receipt.wait().unwrap_err()) {
        assert_eq!(
            (returned.reason, returned.event),
            (Reason::NoSuchOwner, "step")
        );
    }
    assert_eq!(cycle.wait().unwrap_err().reason, Error::BadParent.into());
    assert_eq!(scheduler.health().owners, 16);
}

#[test]
fn a_change_that_is_queued_when_the_mailbox_goes_is_answered() {
    let (_, mailbox, sender) = open::<()>(16, 16);
    let receipt = sender.pause_owner(OwnerPath::key(1)).unwrap();
    drop(mailbox);
    assert_eq!(receipt.wait().unwrap_err().reason, Reason::Closed);
}
