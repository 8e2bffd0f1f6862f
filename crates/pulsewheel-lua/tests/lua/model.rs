//! Random timers, cancels, reloads and deaths, against a plain list of what should be said when.

use crate::*;

const SOURCE: &str = "local timers = {}
    function nap(name, n) sleep(n) say(name) end
    function once(name, n) timers[name] = after(n, function() say(name) end) end
    function beat(name, n) timers[name] = every(n, function() say(name) end) end
    function stop(name) cancel(timers[name]) end";

struct Expected {
    name: u64,
    trigger: &'static str,
    due: u64,
    delay: u64,
    owner: u64,
}

fn play(seed: u64) {
    let (mut world, mut dice, mut list) = (
        World::running(SOURCE),
        fastrand::Rng::with_seed(seed),
        Vec::<Expected>::new(),
    );
    let scripts = world.scripts.clone();
    for name in 0..300 {
        let (now, key, delay) = (world.scheduler.now().0, dice.u64(..4), dice.u64(1..6));
        let owner = world.scheduler.add_owner(key);
        match dice.u8(..40) {
            0 => {
                world.load(SOURCE).unwrap();
                list.clear();
            }
            1..3 => {
                world.scheduler.remove_owner(owner).unwrap();
                list.retain(|timer| timer.owner != key);
            }
            3..10 => {
                let victim = name - dice.u64(..=name.min(8));
                scripts
                    .fire(&mut world, "mob", "stop", None, victim)
                    .unwrap();
                list.retain(|timer| timer.name != victim || timer.trigger == "nap");
            }
            10..25 => {
                let trigger = ["nap", "once", "beat"][dice.usize(..3)];
                scripts
                    .fire(&mut world, "mob", trigger, Some(owner), (name, delay))
                    .unwrap();
                list.push(Expected {
                    name,
                    trigger,
                    due: now + delay,
                    delay,
                    owner: key,
                });
            }
            _ => {
                let due = Vec::from_iter(list.extract_if(.., |timer| timer.due == now));
                let said = Vec::from_iter(due.iter().map(|timer| format!("{}@{now}", timer.name)));
                assert_eq!(world.ticks(1), said.join(" "), "seed {seed}");
                let repeats = due.into_iter().filter(|timer| timer.trigger == "beat");
                list.extend(repeats.map(|timer| Expected {
                    due: now + timer.delay,
                    ..timer
                }));
            }
        }
        assert_eq!(
            (world.scheduler.len(), scripts.stats()[0].timers),
            (list.len(), list.len()),
            "seed {seed}"
        );
    }
}

#[test]
fn scripts_agree_with_a_plain_list() {
    (0..60).for_each(play);
}
