use std::cell::Cell;
use std::collections::HashSet;

use pulsewheel::diagnostics::{Query, Urgency};
use pulsewheel::{Config, Event, Scheduler, Tick, Ticks, Timer};

use crate::support::Game;

#[test]
fn a_timer_shows_its_lateness_rank_and_keys() {
    let mut game = Game::new(Config::default());
    let [caster, victim, wand] = [10, 20, 30].map(|key| game.s.add_owner(key));
    game.arm(Tick(9), "think", 0);
    let cast = Timer::at(Tick(0)).owner(caster).target(victim).tie(wand);
    let id = game.arm(cast.key(7).urgent(), "cast", 0);

    game.s.advance();
    let timer = &game.list(Query::all().kind("cast"))[0];
    assert_eq!(
        (timer.id, timer.late, timer.priority),
        (id, Ticks(1), Urgency::Urgent)
    );
    game.s.advance();
    assert_eq!(
        game.s.inspect(&Query::all().owner(caster)).to_string(),
        "\"cast\" due at tick 0, 2 late, lapsed, sequence 1, owner 10, target 20, tie 30, key 7\n(end of the list)"
    );
    assert_eq!(game.list(Query::all().owner(victim)), []);
    assert_eq!(game.list(Query::all().owner(caster).kind("think")), []);
    game.s.remove_owner(caster).unwrap();
    assert_eq!(game.list(Query::all().owner(caster)), []);
}

#[test]
fn urgency_shows_as_ordinary_when_priorities_are_off() {
    let mut game = Game::new(Config::default().priorities(false));
    game.arm(Timer::at(Tick(0)).urgent(), "cast", 0);
    assert_eq!(game.list(Query::all())[0].priority, Urgency::Ordinary);
}

#[test]
fn a_page_size_of_zero_still_makes_progress() {
    let mut game = Game::new(Config::default());
    (0..3).for_each(|_| _ = game.arm(Tick(0), "think", 0));
    assert_eq!(game.list(Query::all().page_size(0)).len(), 3);
}

#[test]
fn a_call_looks_at_few_timers_however_many_there_are() {
    struct Counted<'a>(&'a Cell<u32>);
    impl Event for Counted<'_> {
        fn kind(&self) -> &str {
            self.0.set(self.0.get() + 1);
            "common"
        }
    }
    let looks = Cell::new(0);
    let mut s = Scheduler::new();
    let [large, small] = [1, 2].map(|key| s.add_owner(key));
    for owner in std::iter::repeat_n(large, 200_000).chain([small]) {
        s.schedule(Timer::after(Ticks(9)).owner(owner), Counted(&looks))
            .unwrap();
    }
    for query in [Query::all(), Query::all().owner(large)] {
        let page = s.inspect(&query.kind("rare"));
        assert!(page.timers.is_empty() && page.next.is_some());
        assert!(looks.take() <= 4_096);
    }
    let page = s.inspect(&Query::all().owner(small));
    assert_eq!((page.timers.len(), page.next), (1, None));
}

/// The owner's timers start near 4,096, where the way of finding them changes.
#[test]
fn timers_that_stay_pending_are_listed_once_whatever_happens_between_pages() {
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut game = Game::new(Config::default());
        let owners = [1, 2].map(|key| game.s.add_owner(key));
        let timer = |n: usize| Timer::after(Ticks(1_000)).owner(owners[n % 2]);
        let mut ids: Vec<_> = (0..8_192)
            .map(|n| game.arm(timer(n), ["a", "b"][n % 2], 0))
            .collect();
        let mut stayed: HashSet<_> = ids.iter().copied().step_by(2).collect();
        let query = [Query::all().kind("a"), Query::all().owner(owners[0])];
        let mut next = Some(query[seed as usize % 2].clone().page_size(rng.u32(50..400)));
        let mut listed = HashSet::new();
        while let Some(query) = next {
            let page = game.s.inspect(&query);
            for timer in page.timers {
                assert_eq!((timer.kind.as_str(), timer.owner_key), ("a", Some(1)));
                assert!(listed.insert(timer.id), "seed {seed}: listed twice");
            }
            next = page.next;
            for _ in 0..40 {
                let n = rng.usize(..ids.len());
                match rng.u8(..4) {
                    0 => game
                        .s
                        .reschedule_after(ids[n], Ticks(rng.u64(900..9_000)))
                        .unwrap(),
                    1 => game.s.pause(ids[n]).unwrap(),
                    2 => ids.push(game.arm(timer(n), ["a", "b"][n % 2], 0)),
                    _ => {
                        stayed.remove(&ids[n]);
                        game.s.cancel(ids.swap_remove(n)).unwrap();
                    }
                }
            }
            game.tick();
        }
        assert!(
            stayed.len() > 3_000 && stayed.is_subset(&listed),
            "seed {seed}"
        );
    }
}
