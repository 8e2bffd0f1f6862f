//! Mobs that wake, touch the world and sleep again, as routines, as tokio's tasks and as plain events.

use std::cell::RefCell;
use std::mem;
use std::time::Duration;

use pulsewheel::routine::{Cx, Signal};
use pulsewheel::{Event, Scheduler, Ticks};
use tokio::runtime::{Builder, Runtime};
use tokio::time::{Instant, sleep, sleep_until};

use super::{Zone, recommended};
use crate::harness::Bound::{AtLeast, AtMost};
use crate::harness::{
    Contender, Figure, Race, Report, Scale, Tally, allocations, bytes_kept, cost_ratio, dice,
};

/// The lowest, so that no budget defers a wake and all do the same work. The clock is still read
/// for each event.
const RATE: u32 = 1;
const LONGEST_SLEEP: u64 = 100;
const TICKS_A_ROUND: u64 = 500;
const SOUND: &str = "there is room";

/// Counts a wake, and says how long the next sleep is.
#[inline]
fn think(tally: &mut Tally, mob: u64, tick: u64) -> u64 {
    tally.count(mob, tick);
    dice(mob, tick).u64(1..=LONGEST_SLEEP)
}

trait Sleepers: 'static {
    fn new(count: u64) -> Self;
    fn play(&mut self, ticks: u64) -> Tally;

    /// With each of them started and asleep.
    fn asleep(count: u64) -> Self
    where
        Self: Sized,
    {
        let mut sleepers = Self::new(count);
        sleepers.play(1);
        sleepers
    }
}

async fn wander(cx: Cx<Zone>, mob: u64) {
    loop {
        let ticks = cx.with(|zone| think(&mut zone.tally, mob, zone.scheduler.now().0));
        cx.sleep(Ticks(ticks)).await;
    }
}

impl Sleepers for Zone {
    fn new(count: u64) -> Zone {
        let mut zone = Zone::new(RATE);
        for mob in 0..count {
            let body = move |cx| wander(cx, mob);
            zone.scheduler.spawn(Ticks(0), "wander", body).expect(SOUND);
        }
        zone
    }

    fn play(&mut self, ticks: u64) -> Tally {
        (0..ticks).for_each(|_| _ = self.tick());
        mem::take(&mut self.tally)
    }
}

/// What a game writes by hand: the state is in the event.
enum Step {
    Wander(u64),
}

impl Event for Step {}

impl Sleepers for Scheduler<Step> {
    fn new(count: u64) -> Self {
        let mut scheduler = Scheduler::with_config(recommended(RATE)).expect(SOUND);
        for mob in 0..count {
            scheduler
                .schedule(Ticks(0), Step::Wander(mob))
                .expect(SOUND);
        }
        scheduler
    }

    fn play(&mut self, ticks: u64) -> Tally {
        let mut tally = Tally::default();
        for _ in 0..ticks {
            self.run_tick(|scheduler, fired| {
                let Step::Wander(mob) = fired.event;
                let ticks = Ticks(think(&mut tally, mob, fired.due.0));
                scheduler.schedule(ticks, Step::Wander(mob)).expect(SOUND);
            });
        }
        tally
    }
}

/// Tasks on one thread, which share the world with no lock. A tick is a millisecond of the paused
/// clock, which is tokio's resolution.
struct Tokio {
    runtime: Runtime,
    next_tick: Instant,
}

thread_local! {
    static TALLY: RefCell<Tally> = RefCell::default();
}

impl Sleepers for Tokio {
    fn new(count: u64) -> Tokio {
        let mut builder = Builder::new_current_thread();
        // It need not look at its timers until every task is asleep.
        builder
            .enable_time()
            .start_paused(true)
            .event_interval(u32::MAX);
        let runtime = builder.build().expect(SOUND);
        for mob in 0..count {
            runtime.spawn(async move {
                let mut tick = 0;
                loop {
                    let ticks = TALLY.with_borrow_mut(|tally| think(tally, mob, tick));
                    tick += ticks;
                    sleep(Duration::from_millis(ticks)).await;
                }
            });
        }
        let next_tick = runtime.block_on(async { Instant::now() });
        Tokio { runtime, next_tick }
    }

    fn play(&mut self, ticks: u64) -> Tally {
        self.next_tick += Duration::from_millis(ticks);
        // The clock moves only once every task is asleep, and those of the next tick have yet to run.
        self.runtime
            .block_on(async { sleep_until(self.next_tick).await });
        TALLY.take()
    }
}

fn contender<S: Sleepers>(name: &'static str, count: u64) -> Contender {
    let mut sleepers = S::asleep(count);
    Contender::new(name, move || sleepers.play(TICKS_A_ROUND))
}

fn bytes_each<S: Sleepers>(name: &str, count: u64) -> Figure {
    let bytes = bytes_kept(|| S::asleep(count)) as f64 / count as f64;
    Figure::new(format!("routine_sleeper_{name}_bytes"), bytes, "B")
}

pub(super) fn run(scale: Scale) -> Report {
    let count = scale.of(100_000);
    let race = Race(vec![
        contender::<Zone>("ours", count),
        contender::<Tokio>("tokio", count),
        contender::<Scheduler<Step>>("enum", count).for_reference(),
    ]);
    let mut report = race.run("routine_wake", |lead| {
        lead.required(AtLeast(2.5)).aim(AtLeast(5.0))
    });
    report.add(bytes_each::<Zone>("ours", count).required(AtMost(300.0)));
    report.add(bytes_each::<Tokio>("tokio", count));
    report.add(bytes_each::<Scheduler<Step>>("enum", count));

    let mut zone = Zone::asleep(count);
    zone.play(4 * TICKS_A_ROUND);
    let warm = allocations(|| _ = zone.play(TICKS_A_ROUND)) as f64;
    report.add(Figure::new("routine_warm_allocations", warm, "calls").required(AtMost(0.0)));
    Report::from_iter([report, quiet_ticks(count)])
}

/// Half of them sleep, and half wait for a signal.
fn quiet_ticks(count: u64) -> Report {
    let cases = [("none", 0), ("asleep", count)].map(|(name, count)| {
        let (mut zone, never) = (Zone::new(RATE), Signal::<()>::new());
        for _ in 0..count / 2 {
            let (nap, wait) = (|cx: Cx<Zone>| cx.sleep(Ticks(1 << 40)), |_| never.wait());
            zone.scheduler.spawn(Ticks(0), "nap", nap).expect(SOUND);
            zone.scheduler.spawn(Ticks(0), "wait", wait).expect(SOUND);
        }
        Contender::new(name, move || {
            (0..100_000).for_each(|_| _ = zone.tick());
            Tally::of(100_000)
        })
    });
    cost_ratio("routine_quiet_tick", cases, |ratio| {
        ratio.required(AtMost(1.5))
    })
}
