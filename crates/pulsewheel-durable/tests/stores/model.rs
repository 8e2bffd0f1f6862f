//! Random calls against a plain map that follows the rules.

use std::collections::BTreeMap;

use crate::*;

on_each_store!(a_queue_agrees_with_a_plain_map);

const LEASE: u64 = 30;
const MAX_ATTEMPTS: u32 = 3;

#[derive(Clone, Copy)]
struct Row {
    due: u64,
    ready: Option<u64>,
    /// Which of all the deliveries so far holds it.
    holder: Option<usize>,
    attempts: u32,
    is_paused: bool,
}

fn a_queue_agrees_with_a_plain_map(mut rig: Rig) {
    let queue = rig
        .queue
        .clone()
        .max_attempts(MAX_ATTEMPTS)
        .unwrap()
        .back_off(seconds(5), seconds(60))
        .unwrap();
    let (mut rows, mut deliveries, mut now) =
        (BTreeMap::<String, Row>::new(), Vec::<Delivery>::new(), 0);
    let mut dice = fastrand::Rng::with_seed(1);
    for step in 0..1_500 {
        let (key, store) = (dice.u8(..8).to_string(), &mut rig.store);
        match dice.u8(..13) {
            0..3 => {
                let (delay, replaces) = (dice.u64(..40), dice.u8(..4) == 0);
                let if_exists = if replaces {
                    IfExists::Replace
                } else {
                    IfExists::Keep
                };
                let put = match (rows.contains_key(&key), replaces) {
                    (false, _) => Put::Added,
                    (true, true) => Put::Replaced,
                    (true, false) => Put::Kept,
                };
                assert_eq!(
                    queue
                        .put(store, &Deadline::after(&key, seconds(delay)), if_exists)
                        .unwrap(),
                    put,
                    "step {step}"
                );
                if put != Put::Kept {
                    let is_paused = rows.get(&key).is_some_and(|row| row.is_paused);
                    rows.insert(
                        key,
                        Row {
                            due: now + delay,
                            ready: Some(now + delay),
                            holder: None,
                            attempts: 0,
                            is_paused,
                        },
                    );
                }
            }
            3 if dice.bool() => assert_eq!(
                queue.cancel(store, &key).unwrap(),
                rows.remove(&key).is_some(),
                "step {step}"
            ),
            3 => {
                let dead = rows.get_mut(&key).filter(|row| row.ready.is_none());
                let revived = dead.map(|row| (row.ready, row.attempts) = (Some(row.due), 0));
                assert_eq!(
                    queue.retry(store, &key).unwrap(),
                    revived.is_some(),
                    "step {step}"
                );
            }
            4..7 => {
                let mut ready = Vec::from_iter(rows.iter_mut().filter(|(_, row)| {
                    !row.is_paused && row.ready.is_some_and(|ready| ready <= now)
                }));
                ready.sort_by_key(|(_, row)| row.ready);
                let mut expected = Vec::new();
                for (key, row) in ready {
                    // With so few attempts, every lease that runs out makes a suspect.
                    let is_suspect = row.holder.is_some() && row.attempts < MAX_ATTEMPTS;
                    if is_suspect && !expected.is_empty() {
                        break;
                    }
                    (row.ready, row.holder) = (None, None);
                    if row.attempts < MAX_ATTEMPTS {
                        (row.ready, row.holder) =
                            (Some(now + LEASE), Some(deliveries.len() + expected.len()));
                        row.attempts += 1;
                        expected.push((key.as_str(), row.attempts));
                    }
                    if is_suspect {
                        break;
                    }
                }
                let claimed = queue.claim(store, 100).unwrap();
                assert_eq!(
                    Vec::from_iter(claimed.iter().map(|it| (it.key(), it.attempt()))),
                    expected,
                    "step {step}"
                );
                deliveries.extend(claimed);
            }
            7..10 if !deliveries.is_empty() => {
                let number = deliveries.len().saturating_sub(dice.usize(1..8));
                let (delivery, fails) = (&deliveries[number], dice.bool());
                let result = if fails {
                    queue.fail(store, delivery, "no")
                } else {
                    queue.acknowledge(store, delivery)
                };
                match (
                    rows.get_mut(delivery.key())
                        .filter(|row| row.holder == Some(number)),
                    result,
                ) {
                    (Some(row), Ok(())) if fails => {
                        row.holder = None;
                        row.ready =
                            (row.attempts < MAX_ATTEMPTS).then(|| now + (5 << (row.attempts - 1)));
                    }
                    (Some(_), Ok(())) => _ = rows.remove(delivery.key()),
                    (None, Err(Error::Stale)) => {}
                    (_, result) => panic!("step {step}: {result:?}"),
                }
            }
            10 => {
                let pauses = dice.u8(..3) == 0;
                let found = match pauses {
                    true => queue.pause(store, &key),
                    false => queue.resume(store, &key),
                };
                assert_eq!(found.unwrap(), rows.contains_key(&key), "step {step}");
                if let Some(row) = rows.get_mut(&key) {
                    row.is_paused = pauses;
                    // A pause ends a back-off.
                    if pauses && row.holder.is_none() {
                        row.ready = row.ready.map(|_| row.due);
                    }
                }
            }
            _ => {
                let wait = dice.u64(..25);
                now += wait;
                rig.wait(wait);
            }
        }
    }
    let listed = queue.list(&mut rig.store, "", 99).unwrap();
    assert!(
        listed
            .iter()
            .map(|it| (&it.key, it.state == State::Dead))
            .eq(rows.iter().map(|(key, row)| (key, row.ready.is_none())))
    );
}
