//! Model-checks the source of a routine's bell and inbox with loom, which tries every interleaving
//! and every stale read that the memory model allows.

#[path = "../src/scheduler/inbox.rs"]
mod inbox;

mod sync {
    pub(crate) use loom::sync::atomic::{AtomicBool, AtomicU32, Ordering};
    pub(crate) use loom::sync::{Mutex, MutexGuard};
}

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Wake, Waker};

use loom::thread;

use inbox::{Bell, Inbox, Round};
use sync::{AtomicU32, Ordering::Relaxed};

/// One routine, which waits for `news` to rise.
#[derive(Default)]
struct Shared {
    bell: Bell,
    inbox: Inbox<Round>,
    news: AtomicU32,
}

impl Shared {
    fn tell(&self) {
        self.news.fetch_add(1, Relaxed);
        if let Some(round) = self.bell.ring() {
            self.inbox.send(round, 1);
        }
    }
}

#[derive(Default)]
struct Game {
    round: Round,
    seen: u32,
    turns: u32,
}

impl Game {
    fn turn(&mut self, shared: &Shared) {
        self.round = shared.bell.answer();
        self.seen = shared.news.load(Relaxed);
        self.turns += 1;
    }

    fn pass(&mut self, shared: &Shared) {
        if shared.inbox.has_post()
            && shared
                .inbox
                .take(VecDeque::new())
                .messages
                .contains(&self.round)
        {
            self.turn(shared);
        }
    }
}

/// The game does as `meanwhile` says while threads wake the routine. One more pass, after they are
/// done, must leave all their news seen.
fn no_wake_is_lost(threads: u32, meanwhile: fn(&mut Game, &Shared)) {
    loom::model(move || {
        let (shared, mut game) = (Arc::new(Shared::default()), Game::default());
        let tellers = Vec::from_iter((0..threads).map(|_| {
            let shared = Arc::clone(&shared);
            thread::spawn(move || shared.tell())
        }));
        meanwhile(&mut game, &shared);
        tellers.into_iter().for_each(|it| it.join().unwrap());
        game.pass(&shared);
        assert_eq!(game.seen, threads);
        assert_eq!(shared.inbox.peek(|post| post.routines), 0);
    });
}

#[test]
fn wakes_that_race_with_a_pass_are_seen() {
    no_wake_is_lost(2, Game::pass);
}

#[test]
fn wakes_that_race_with_the_turn_of_a_sleep_are_seen() {
    no_wake_is_lost(2, Game::turn);
    no_wake_is_lost(1, |game, shared| {
        game.pass(shared);
        game.turn(shared);
        game.pass(shared);
    });
}

/// If the host slept through the wake, loom would report a deadlock.
#[test]
fn a_host_that_sleeps_when_there_is_no_post_is_roused() {
    struct Rouse(loom::sync::Notify);
    impl Wake for Rouse {
        fn wake(self: Arc<Self>) {
            self.0.notify();
        }
    }
    loom::model(|| {
        let (shared, mut game) = (Arc::new(Shared::default()), Game::default());
        let rouse = Arc::new(Rouse(loom::sync::Notify::new()));
        shared.inbox.set_waker(Waker::from(Arc::clone(&rouse)));
        let teller = Arc::clone(&shared);
        thread::spawn(move || teller.tell());
        while !shared.inbox.has_post() {
            rouse.0.wait();
        }
        game.pass(&shared);
        assert_eq!((game.seen, game.turns), (1, 1));
    });
}

#[test]
fn a_wake_from_outside_a_tape_is_reported_once_however_it_races_the_pass() {
    loom::model(|| {
        let (inbox, tape) = (Arc::new(Inbox::<Round>::default()), 7);
        assert_eq!(inbox.take_stray(tape), None);
        inbox.note_wake(|| tape, || Some(1));
        let shared = Arc::clone(&inbox);
        let outsider = thread::spawn(move || shared.note_wake(|| 0, || Some(2)));
        let during = inbox.take_stray(tape);
        outsider.join().unwrap();
        assert_eq!(during.xor(inbox.take_stray(tape)), Some(2));
    });
}

#[test]
fn a_wake_that_races_a_change_of_inbox_never_reaches_the_new_one() {
    loom::model(|| {
        let shared = Arc::new(Shared::default());
        let teller = Arc::clone(&shared);
        let teller = thread::spawn(move || teller.tell());
        let successor = shared.inbox.successor();
        teller.join().unwrap();
        assert!(shared.inbox.has_post() && !successor.has_post());
    });
}
