//! The heap that the scheduler holds, spare capacity included, and whether it allocates once warm.

use pulsewheel::{Config, EventId, Every, Ticks, Timer};

use crate::games::realm::Owned;
use crate::games::zone::Zone;
use crate::harness::Bound::AtMost;
use crate::harness::{Figure, Report, Scale, Tally, allocations, bytes_kept, dice};
use crate::queues::{Cancel, Ours, Queue, scheduler};
use crate::speed::delays::{Churning, Delays, Herd, Mixed, Mobs, SettledMixed};
use crate::speed::population::{Churn, Firing};

const MOST_BYTES: f64 = 80.0;
const MOST_OWNED_BYTES: f64 = 128.0;
const TIMERS_PER_OWNER: u64 = 4;

fn unbounded() -> Ours {
    scheduler(Config::unbounded())
}

/// Workloads are weighed after three operations for each timer, so that the gaps left by firing
/// and cancelling count. Owned timers come four to an owner, and the owners count too.
pub(super) fn bytes_per_timer(timers: u64) -> Report {
    let weigh = |name: &str, build: fn(u64) -> Ours| {
        let bytes = bytes_kept(|| build(timers)) as f64;
        Figure::new(format!("bytes_{name}"), bytes / timers as f64, "B/timer")
    };
    let mut report = Report::default();
    for plain in [
        weigh("mobs", after_firing::<Mobs>),
        weigh("hold", after_firing::<Mixed>),
        weigh("hold_steady", after_firing::<SettledMixed>),
        weigh("churn", after_churn),
        weigh("herd", after_firing::<Herd>),
        weigh("own_far_tick", each_on_its_own_far_tick),
    ] {
        report.add(plain.required(AtMost(MOST_BYTES)));
    }
    for owned in [
        weigh("owned", |timers| with_owners(timers, None, false)),
        weigh("owned_repeating", |timers| {
            with_owners(timers, Some(Every::rate(Ticks(90))), false)
        }),
        weigh("owned_repeating_keyed", |timers| {
            with_owners(timers, Some(Every::rate(Ticks(90))), true)
        }),
    ] {
        report.add(owned.required(AtMost(MOST_OWNED_BYTES)));
    }
    report
}

fn after_firing<D: Delays>(timers: u64) -> Ours {
    let mut population = Firing::<_, D>::new(unbounded(), timers);
    population.run(3 * timers);
    population.into_queue()
}

fn after_churn(timers: u64) -> Ours {
    let mut population = Churn::new(unbounded(), timers);
    population.run(3 * timers);
    population.into_queue()
}

/// A million ticks apart, so that no two timers are likely to share any part of a wheel.
fn each_on_its_own_far_tick(timers: u64) -> Ours {
    let mut scheduler = unbounded();
    for event in 0..timers {
        Queue::schedule(&mut scheduler, (event + 1) * 1_000_003, event);
    }
    scheduler
}

fn with_owners(timers: u64, every: Option<Every>, keyed: bool) -> Ours {
    let mut scheduler = unbounded();
    for event in 0..timers {
        let owner = scheduler.add_owner(event / TIMERS_PER_OWNER);
        let timer = Timer::after(Ticks(Mobs::first(&mut dice(event, 0)))).owner(owner);
        let timer = if keyed { timer.key(event) } else { timer };
        match every {
            Some(every) => scheduler.repeat(timer, every, event),
            None => scheduler.schedule(timer, event),
        }
        .expect("there is room");
    }
    scheduler
}

/// Allocations in a million or so operations, after five times as many to warm up.
pub(super) fn warm_allocations(scale: Scale) -> Report {
    let mut report = Report::default();
    let mut count = |name: &str, round: &mut dyn FnMut() -> Tally| {
        for _ in 0..5 {
            round();
        }
        let count = allocations(|| _ = round()) as f64;
        let figure = Figure::new(format!("warm_allocations_{name}"), count, "calls");
        report.add(figure.required(AtMost(0.0)));
    };
    let (mobs, million) = (scale.of(75_000), scale.of(1_000_000));

    let mut plain = Firing::<_, Mobs>::new(unbounded(), mobs);
    count("mobs", &mut || plain.run(million));
    let mut limited = Firing::<_, Mobs>::new(scheduler(Config::default()), mobs);
    count("mobs_default", &mut || limited.run(million));
    let mut hold = Firing::<_, SettledMixed>::new(unbounded(), million);
    count("hold_steady", &mut || hold.run(million));
    let mut churn = Churn::new(unbounded(), million);
    count("churn", &mut || churn.run(million));
    let entities = scale.of(50_000) as usize;
    let mut zone = Zone::peaceful(Owned::new(unbounded(), entities), entities);
    count("repeats", &mut || zone.idle(600));
    let mut war = Zone::at_war(Owned::new(unbounded(), entities), entities);
    count("war", &mut || war.fight(600));
    report
}

/// The heap after five generations of timers over that after one. Each generation is cancelled
/// for the next, which has later deadlines; no tick runs, so nothing is tidied up in passing.
pub(super) fn room_after_cancelling(timers: u64) -> Report {
    let bytes_after = |generations: u64| {
        bytes_kept(|| {
            let mut scheduler = unbounded();
            let mut ids: Vec<EventId> = Vec::new();
            for generation in 0..generations {
                for id in ids.drain(..) {
                    Cancel::cancel(&mut scheduler, id);
                }
                ids.extend((0..timers).map(|event| {
                    let delay = generation * 2_000 + Churning::next(&mut dice(event, generation));
                    Queue::schedule(&mut scheduler, delay, event)
                }));
            }
            scheduler
        }) as f64
    };
    let ratio = bytes_after(5) / bytes_after(1);
    let mut report = Report::default();
    report.add(Figure::new("bytes_after_cancelling_ratio", ratio, "x").required(AtMost(1.1)));
    report
}
