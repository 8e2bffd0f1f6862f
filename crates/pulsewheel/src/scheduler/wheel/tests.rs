use std::collections::BTreeMap;

use super::*;

fn contents(wheel: &Wheel) -> Checked<BTreeMap<(Tick, u32), Place>> {
    let mut contents = BTreeMap::new();
    wheel.check(|deadline, item, place| {
        contents.insert((deadline, item), place);
        Ok(())
    })?;
    Ok(contents)
}

#[test]
fn behaves_like_a_sorted_map() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut wheel = Wheel::new(Tick(random.u64(..1 << 40)));
        let mut model = BTreeMap::new();
        let reach = [3, 300, 5_000, 1 << 19, 1 << 45][seed as usize % 5];
        for item in 0..10_000 {
            let somewhere = wheel.cursor() + Ticks(random.u64(..reach) >> random.u32(..3));
            let waiting = model
                .range((wheel.cursor(), 0)..)
                .next()
                .map(|(&(tick, _), _)| tick);
            assert_eq!(wheel.first_waiting(), waiting, "seed {seed}");
            assert_eq!(
                wheel.first(),
                model.keys().next().map(|&(tick, _)| tick),
                "seed {seed}"
            );
            match random.u32(..20) {
                0..12 => drop(model.insert((somewhere, item), wheel.insert(somewhere, item))),
                12..15 => {
                    if let Some((&key, &place)) = model.range((somewhere - Ticks(2), 0)..).next() {
                        wheel.remove(place);
                        model.remove(&key);
                    }
                }
                15 => {
                    wheel.skip_to(waiting.unwrap_or(somewhere));
                    wheel.release();
                }
                _ if wheel.due_len() > 0 => {
                    wheel.refill();
                    let (deadline, item) = wheel.batch.first().unwrap();
                    wheel.batch.remove_first();
                    assert_eq!(
                        model.pop_first().unwrap().0,
                        (deadline, item),
                        "seed {seed}"
                    );
                }
                _ => assert_eq!(
                    model.range(..(wheel.cursor(), 0)).next(),
                    None,
                    "seed {seed}"
                ),
            }
        }
        assert_eq!(contents(&wheel), Ok(model), "seed {seed}");
    }
}

#[test]
fn the_check_sees_each_kind_of_damage() {
    type Damage = fn(&mut Wheel);
    let cases: [(Damage, &str); 5] = [
        (|wheel| wheel.due.len += 1, "length"),
        (|wheel| wheel.horizon = Tick(3), "wrong side of the horizon"),
        (|wheel| wheel.ring.flip_occupied(Tick(9)), "mark"),
        (|wheel| wheel.ring.list_mut(Tick(5)).len = 1, "length"),
        (
            |wheel| {
                let list = wheel.ring.take(Tick(5));
                wheel.ring.put(Tick(6), list);
            },
            "filed in the wrong place",
        ),
    ];
    for (damage, expected) in cases {
        let mut wheel = Wheel::new(Tick(0));
        for (item, deadline) in (0..).zip([0, 0, 5, 5, 1 << 30]) {
            wheel.insert(Tick(deadline), item);
        }
        wheel.release();
        damage(&mut wheel);
        let found = contents(&wheel).unwrap_err();
        assert!(found.contains(expected), "{found}");
    }
}
