//! A run that strays and rolls back at random, against one that never does.

use std::collections::HashSet;

use fastrand::Rng;
use pulsewheel::{Cut, EventId, Owner, Savepoint};

use crate::dice::Dice;
use crate::harness::Harness;
use crate::pass::Model;
use crate::{passes, seeds};

const MOMENTS: usize = 4;

/// All of a run, before one of its ticks.
struct Moment {
    tick: usize,
    savepoint: Savepoint<u64>,
    rest: (Model, Dice, HashSet<EventId>),
}

impl Moment {
    fn of(harness: &Harness, tick: usize, old: Option<Moment>) -> Moment {
        let savepoint = match old {
            Some(Moment { mut savepoint, .. }) => {
                harness.real.update_savepoint(&mut savepoint).unwrap();
                savepoint
            }
            None => harness.real.savepoint().unwrap(),
        };
        let rest = (
            harness.model.clone(),
            harness.dice.clone(),
            harness.issued.clone(),
        );
        Moment {
            tick,
            savepoint,
            rest,
        }
    }

    fn bring_back(&self, harness: &mut Harness) {
        harness.real.roll_back(&self.savepoint).unwrap();
        (harness.model, harness.dice, harness.issued) = self.rest.clone();
        harness.real.check_invariants().unwrap();
    }
}

/// Where the pass ended, and the ids and owners that the tick issued, less their scheduler's tag.
fn traced_tick(harness: &mut Harness) -> (Cut, Vec<u64>) {
    let (ids, owners) = (harness.dice.ids.len(), harness.dice.owners.len());
    let cut = harness.tick();
    let ids = harness.dice.ids[ids..]
        .iter()
        .copied()
        .map(EventId::to_bits);
    let owners = harness.dice.owners[owners..]
        .iter()
        .copied()
        .map(Owner::to_bits);
    (cut, ids.chain(owners).map(|bits| bits as u64).collect())
}

#[test]
fn a_run_that_rolls_back_repeats_one_that_never_did() {
    for seed in seeds(30) {
        let mut straight = Harness::new(seed);
        let trace = Vec::from_iter((0..passes() / 2).map(|_| traced_tick(&mut straight)));

        let (mut harness, mut random) = (Harness::new(seed), Rng::with_seed(seed));
        let (mut moments, mut tick) = (Vec::new(), 0);
        while let Some(expected) = trace.get(tick) {
            if moments.is_empty() || random.bool() {
                let old = (moments.len() == MOMENTS)
                    .then(|| moments.swap_remove(random.usize(..MOMENTS)));
                moments.push(Moment::of(&harness, tick, old));
            }
            assert_eq!(&traced_tick(&mut harness), expected, "tick {tick}");
            tick += 1;
            if random.u32(..12) == 0 {
                harness.dice.rng = random.fork();
                (0..random.u32(..6)).for_each(|_| _ = harness.tick());
                // After an earlier roll back, some of the moments lie ahead.
                let moment = &moments[random.usize(..moments.len())];
                moment.bring_back(&mut harness);
                harness.compare_everything();
                tick = moment.tick;
            }
        }
    }
}
