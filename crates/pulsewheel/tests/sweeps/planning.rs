//! The planner against brute force, and at its limits.

use std::time::Duration;

use pulsewheel::pulse::sweeps::{PlanError, Sweep};

use crate::{set, sweep};

/// Every period below divides it.
const CYCLE: u64 = 120;
const PERIODS: [u64; 9] = [1, 2, 3, 4, 5, 6, 8, 10, 12];

struct Case {
    every: u64,
    pin: Option<u64>,
    costs: Vec<u64>,
}

impl Case {
    fn random(dice: &mut fastrand::Rng) -> Case {
        let every = dice.choice(PERIODS).unwrap();
        let most = dice.choice([1, 1, 9]).unwrap();
        Case {
            every,
            pin: (dice.u8(..5) == 0).then(|| dice.u64(..every)),
            costs: (0..dice.u64(1..=3).min(every))
                .map(|_| dice.u64(1..=most))
                .collect(),
        }
    }

    fn sweep(&self, name: usize) -> Sweep {
        let mut costs = self.costs.iter().copied().map(Duration::from_millis);
        let first = sweep(&name.to_string(), self.every).cost(costs.next().unwrap());
        let staged = costs.fold(first, |sweep, cost| sweep.then("stage").cost(cost));
        self.pin.into_iter().fold(staged, Sweep::offset)
    }

    fn add_to(&self, mut load: Vec<u64>, offset: u64) -> Vec<u64> {
        for start in (offset..CYCLE).step_by(self.every as usize) {
            for (pulse, cost) in (start..).zip(&self.costs) {
                load[(pulse % CYCLE) as usize] += cost;
            }
        }
        load
    }
}

/// The peak, and the sum of squares.
fn score(load: &[u64]) -> (u64, u64) {
    (
        *load.iter().max().unwrap(),
        load.iter().map(|cost| cost * cost).sum(),
    )
}

fn best(cases: &[Case], load: Vec<u64>) -> (u64, u64) {
    let Some((case, rest)) = cases.split_first() else {
        return score(&load);
    };
    let offsets = case.pin.map_or(0..case.every, |pin| pin..pin + 1);
    offsets
        .map(|offset| best(rest, case.add_to(load.clone(), offset)))
        .min()
        .unwrap()
}

#[test]
fn small_plans_are_as_good_as_brute_force() {
    for seed in 0..400 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let cases: Vec<_> = (0..dice.u8(1..=5))
            .map(|_| Case::random(&mut dice))
            .collect();
        let plan = set(cases
            .iter()
            .enumerate()
            .map(|(name, case)| case.sweep(name)))
        .plan();
        let empty = vec![0; CYCLE as usize];
        let load = cases
            .iter()
            .zip(&plan.sweeps)
            .fold(empty.clone(), |load, (case, planned)| {
                assert!(
                    case.pin.is_none_or(|pin| pin == planned.offset),
                    "seed {seed}"
                );
                case.add_to(load, planned.offset)
            });
        assert_eq!(score(&load), best(&cases, empty), "seed {seed}");
        assert_eq!(
            plan.peak,
            Duration::from_millis(score(&load).0),
            "seed {seed}"
        );
        assert!(plan.peak_is_exact, "seed {seed}");
    }
}

#[test]
fn a_large_plan_states_its_true_peak_or_a_bound_on_it() {
    let mut dice = fastrand::Rng::with_seed(1);
    let cases: Vec<_> = (0..100).map(|_| Case::random(&mut dice)).collect();
    let plan = set(cases
        .iter()
        .enumerate()
        .map(|(name, case)| case.sweep(name)))
    .plan();
    let placed = cases.iter().zip(&plan.sweeps);
    let load = placed.fold(vec![0; CYCLE as usize], |load, (case, planned)| {
        case.add_to(load, planned.offset)
    });
    let peak = Duration::from_millis(score(&load).0);
    assert!(plan.peak == peak || (plan.peak > peak && !plan.peak_is_exact));
}

#[test]
fn two_hundred_sweeps_with_a_huge_cycle_get_the_same_plan_each_time() {
    let plan = || set((100..300).map(|every| sweep(&every.to_string(), every))).plan();
    let first = plan();
    assert_eq!(first.cycle, None);
    assert!(first.peak < Duration::from_millis(100), "{:?}", first.peak);
    assert_eq!(first, plan());
}

#[test]
fn the_longest_periods_are_kept_apart() {
    let plan = set(["a", "b", "c"].map(|name| sweep(name, Sweep::MAX_PERIOD))).plan();
    assert_eq!(plan.peak, Duration::from_millis(1));
}

#[test]
fn sweeps_that_cost_nothing_are_still_kept_apart() {
    let plan = set(["a", "b"].map(|name| sweep(name, 2).cost(Duration::ZERO))).plan();
    assert_ne!(plan.sweeps[0].offset, plan.sweeps[1].offset);
}

#[test]
fn bad_sweeps_are_refused_with_the_cause() {
    let mut sweeps = set([sweep("a", 4)]);
    let mut refusal = |sweep| sweeps.add(sweep, ()).unwrap_err();
    let crowd = (1..Sweep::MAX_STAGES).fold(sweep("b", 5000), |sweep, _| sweep.then("stage"));
    assert!(matches!(
        refusal(sweep("a", 8)),
        PlanError::DuplicateName { .. }
    ));
    assert!(matches!(
        refusal(sweep("b", 0)),
        PlanError::ZeroInterval { .. }
    ));
    assert!(matches!(
        refusal(sweep("b", u64::MAX)),
        PlanError::PeriodTooLong { .. }
    ));
    assert!(matches!(
        refusal(sweep("b", 4).offset(4)),
        PlanError::OffsetOutsidePeriod { .. }
    ));
    assert!(matches!(
        refusal(sweep("b", 1).then("c")),
        PlanError::StagesOutlastPeriod { .. }
    ));
    assert!(matches!(
        refusal(sweep("b", 1).cost(Duration::MAX)),
        PlanError::CostTooHigh { .. }
    ));
    assert!(matches!(refusal(crowd), PlanError::Full { .. }));
    assert_eq!(sweeps.len(), 1);
}

#[test]
fn sweeps_that_must_all_meet_some_day_do_not_meet_at_boot() {
    let mut sweeps =
        set([101, 103, 107, 109].map(|every| sweep(&format!("{}", every % 10), every)));
    assert_eq!(sweeps.plan().peak, Duration::from_millis(4));
    let opening = crate::play(&mut sweeps, 0..500);
    assert!(
        opening.split(' ').all(|pulse| pulse.len() == 1),
        "{opening}"
    );
}
