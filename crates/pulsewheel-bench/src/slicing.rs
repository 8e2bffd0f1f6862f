//! The worst pulse of a sliced sweep, against walking the whole world on one pulse.
//!
//! The whole walk has its best form, a plain loop over the mobs. The roster is measured as filled, and
//! again after every mob has left and rejoined in random order, which scatters its visits in memory.

use std::hint::black_box;

use pulsewheel::pulse::sweeps::Roster;
use pulsewheel::{Tick, Ticks};

use crate::harness::Bound::AtMost;
use crate::harness::{Figure, Report, Scale, dice, median, nanos};

const PERIOD: usize = 16;
const PERIODS_TIMED: usize = 21;
/// Rounds of the hash that stand for a mob's thinking.
const THOUGHT: u32 = 60;

/// One cache line.
type Mob = [u64; 8];

#[inline(always)]
fn think<const ROUNDS: u32>(mob: &mut Mob) {
    let mut state = mob[0].wrapping_add(1);
    for _ in 0..ROUNDS {
        state = (state ^ state >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) | 1;
    }
    mob[0] = black_box(state);
}

pub(crate) fn run(scale: Scale) -> Report {
    let mobs = scale.of(100_000) as u32;
    let mut roster = Roster::new(Ticks(PERIOD as u64));
    roster.extend(0..mobs);

    let mut churned = roster.clone();
    let mut order: Vec<_> = (0..mobs).collect();
    dice(0, 0).shuffle(&mut order);
    for mob in order {
        churned.leave(mob);
        churned.join(mob);
    }

    let tenth = AtMost(0.1);
    [
        compare::<THOUGHT>("sliced", roster.clone(), |ratio| ratio.required(tenth)),
        compare::<THOUGHT>("sliced_churned", churned, |ratio| ratio.aim(tenth)),
        compare::<0>("sliced_trivial", roster, |ratio| ratio.aim(tenth)),
    ]
    .into_iter()
    .collect()
}

/// The worst pulse is the one of the period whose median time is highest.
fn compare<const ROUNDS: u32>(
    name: &str,
    mut roster: Roster<u32>,
    judge: impl FnOnce(Figure) -> Figure,
) -> Report {
    let mut walked: Vec<Mob> = (0..roster.len() as u64).map(|mob| [mob; 8]).collect();
    let mut sliced = walked.clone();
    let (mut walks, mut pulses) = (Vec::new(), vec![Vec::new(); PERIOD]);
    let mut tick = Tick(0);
    for _ in 0..PERIODS_TIMED {
        walks.push(nanos(|| walked.iter_mut().for_each(think::<ROUNDS>)).1);
        for times in &mut pulses {
            let ((), time) = nanos(|| {
                while let Some(mob) = roster.next(tick) {
                    think::<ROUNDS>(&mut sliced[mob as usize]);
                }
            });
            times.push(time);
            tick += Ticks(1);
        }
    }
    assert!(walked == sliced, "{name}: the slices did different work");

    let (walk, worst) = (
        median(walks),
        pulses.into_iter().map(median).fold(0.0, f64::max),
    );
    let mut report = Report::default();
    report.add(Figure::new(
        format!("{name}_whole_walk_us"),
        walk / 1e3,
        "us",
    ));
    report.add(Figure::new(
        format!("{name}_worst_pulse_us"),
        worst / 1e3,
        "us",
    ));
    report.add(judge(Figure::new(
        format!("{name}_ratio"),
        worst / walk,
        "x",
    )));
    report
}
