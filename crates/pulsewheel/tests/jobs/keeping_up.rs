//! Sliced jobs under overload. A pass has 25 ms, which is 100 other events, and 5 ms to catch up.

use std::time::Duration;

use pulsewheel::diagnostics::Query;
use pulsewheel::jobs::{Job, Jobs, Outcome};
use pulsewheel::{Config, Cut, Every, ManualClock, PassReport, Scheduler, Ticks, Timer};

use crate::support::{Action, KEY, World};

const EVENT: Duration = Duration::from_micros(250);
const SLICES: usize = 30;

struct Game {
    world: World,
    jobs: Jobs<World>,
    clock: ManualClock,
    slice_cost: Duration,
    /// How many ordinary events have run.
    others: u64,
    /// The id of each event, in order.
    order: Vec<u128>,
}

fn autosave() -> Job {
    Job::new(KEY, Every::rate(Ticks(60)))
}

fn slice(world: &mut World) -> Outcome {
    world.calls.push(world.scheduler.now().0);
    match world.calls.len() % SLICES {
        0 => Outcome::Done,
        _ => Outcome::ContinueAfter(Ticks(1)),
    }
}

impl Game {
    fn new(config: Config, job: Job) -> Game {
        let clock = ManualClock::new();
        let mut world = World {
            scheduler: Scheduler::with_clock(config.tag(1), clock.clone()).unwrap(),
            calls: Vec::new(),
            script: [].into(),
        };
        let mut jobs = Jobs::new();
        jobs.register(&mut world, job, slice).unwrap();
        Game {
            world,
            jobs,
            clock,
            slice_cost: EVENT,
            others: 0,
            order: Vec::new(),
        }
    }

    /// 200 events a tick.
    fn with_twice_the_load(mut self) -> Game {
        for mob in 0..2_000 {
            let (first, every) = (Ticks(1 + mob % 10), Every::rate(Ticks(10)));
            (self.world.scheduler.repeat(first, every, Action::Other)).unwrap();
        }
        self
    }

    fn add(&mut self, count: u64, timer: Timer) {
        for _ in 0..count {
            self.world.scheduler.schedule(timer, Action::Other).unwrap();
        }
    }

    fn pass(&mut self) {
        while let Some(fired) = self.world.scheduler.next_due() {
            self.order.push(fired.id.to_bits());
            if let Action::Job(run) = &fired.event {
                self.jobs.run(&mut self.world, run);
                self.clock.advance(self.slice_cost);
            } else {
                self.others += u64::from(fired.key.is_none());
                self.clock.advance(EVENT);
            }
        }
    }

    fn tick(&mut self) -> PassReport {
        self.pass();
        let report = self.world.scheduler.advance();
        self.jobs.watch(&mut self.world).unwrap();
        report
    }

    fn run(&mut self, ticks: u64) -> Vec<PassReport> {
        let reports = (0..ticks).map(|_| self.tick()).collect();
        self.world.scheduler.check_invariants().unwrap();
        self.jobs.check_invariants(&self.world.scheduler).unwrap();
        reports
    }

    fn completed(&self) -> u64 {
        self.jobs.health(KEY).unwrap().completed
    }
}

#[test]
fn at_twice_the_load_it_finishes_every_run_within_the_same_budget() {
    let [plain, keeping_up] = [autosave(), autosave().keep_up()].map(|job| {
        let mut game = Game::new(Config::default(), job).with_twice_the_load();
        let longest = game.run(2_400).iter().map(|pass| pass.elapsed).max();
        assert_eq!(longest, Some(Duration::from_millis(30)));
        game
    });
    assert_eq!((plain.completed(), keeping_up.completed()), (5, 39));
    let on_time = (1..40).flat_map(|run| run * 60..run * 60 + 30);
    assert_eq!(keeping_up.world.calls, Vec::from_iter(on_time));
    assert!(keeping_up.others * 100 > plain.others * 99);
}

#[test]
fn it_overtakes_a_backlog_that_only_grows_and_a_burst_on_one_tick() {
    let mut game = Game::new(Config::default(), autosave().keep_up());
    game.add(20_000, Timer::after(Ticks(65)));
    for _ in 0..600 {
        game.add(240, Timer::after(Ticks(1)));
        game.tick();
    }
    assert_eq!(game.completed(), 9);
    assert_eq!(game.world.calls.last(), Some(&569));
}

#[test]
fn without_a_backlog_nothing_changes() {
    let [plain, keeping_up] = [autosave(), autosave().keep_up()].map(|job| {
        let mut game = Game::new(Config::default(), job);
        for _ in 0..200 {
            game.add(50, Timer::after(Ticks(1)));
            game.tick();
        }
        game.order
    });
    assert_eq!(plain, keeping_up);
}

#[test]
fn endless_slices_that_fill_a_pass_leave_every_other_one_to_the_rest() {
    // Urgent events that run before the slice are no sign that the backlog moves.
    let job = Job::new(KEY, Every::rate(Ticks(1))).keep_up();
    let mut game = Game::new(Config::default().urgent_share(20), job).with_twice_the_load();
    game.slice_cost = Duration::from_millis(40);
    game.run(20);
    let (calls, others) = (game.world.calls.len(), game.others);
    for key in 0..100 {
        game.add(1, Timer::after(Ticks(0)).urgent().key(key));
        game.tick();
    }
    assert_eq!(game.world.calls.len() - calls, 50);
    assert_eq!(game.others - others, 50 * 119);
}

#[test]
fn more_such_jobs_than_a_pass_can_take_all_get_their_turn_and_so_do_the_rest() {
    let job = |key: &str| Job::new(key, Every::rate(Ticks(1))).keep_up();
    let config = Config::default().event_budget(2).catch_up_events(0);
    let mut game = Game::new(config, job(KEY));
    for key in ["b", "c", "d", "e"] {
        let call = move |_: &mut World| Outcome::ContinueAfter(Ticks(key.len() as u64));
        game.jobs.register(&mut game.world, job(key), call).unwrap();
    }
    game.add(1_000, Timer::after(Ticks(1)));
    game.run(301);
    let calls = Vec::from_iter(game.jobs.list().map(|job| job.health.calls));
    assert_eq!((calls, game.others), (vec![100; 5], 100));
}

#[test]
fn cuts_replay_it_whatever_the_clock_says_and_whenever_the_host_watches() {
    let game = || Game::new(Config::default(), autosave().keep_up()).with_twice_the_load();
    let (mut recorded, mut replayed) = (game(), game());
    let cuts = (0..200).map(|tick| {
        recorded.slice_cost = Duration::from_millis(tick % 7 * 6);
        recorded.tick().cut
    });
    for cut in Vec::<Cut>::from_iter(cuts) {
        replayed.world.scheduler.replay(cut);
        replayed.pass();
        for _ in 0..2 {
            replayed.jobs.watch(&mut replayed.world).unwrap();
        }
        replayed.world.scheduler.advance();
    }
    assert!(recorded.completed() >= 2);
    assert_eq!(replayed.order, recorded.order);
}

#[cfg(feature = "serde")]
#[test]
fn a_restored_scheduler_goes_on_in_the_same_order() {
    let config = Config::default().time_budget(Duration::ZERO);
    let config = config.event_budget(100).catch_up_events(0);
    let game = || Game::new(config, autosave().keep_up()).with_twice_the_load();
    let (mut original, mut restored) = (game(), game());
    original.run(150);
    for _ in 0..150 {
        restored.tick();
        let bytes = restored.world.scheduler.snapshot().unwrap();
        restored.world.scheduler = Scheduler::restore(&bytes, config).unwrap();
    }
    assert_eq!((restored.completed(), restored.order), (2, original.order));
}

#[test]
fn a_call_that_has_overtaken_does_not_look_late_and_can_be_paused() {
    let mut game = Game::new(Config::default(), autosave().keep_up()).with_twice_the_load();
    game.run(70);
    game.jobs.watch(&mut game.world).unwrap();
    assert_eq!(game.jobs.health(KEY).unwrap().next.unwrap().0, 70);
    let listed = game.world.scheduler.inspect(&Query::all().kind(KEY)).timers;
    assert_eq!(listed[0].late, Ticks(0));

    game.world.scheduler.pause(listed[0].id).unwrap();
    game.run(50);
    assert_eq!(game.world.calls.last(), Some(&69));
}
