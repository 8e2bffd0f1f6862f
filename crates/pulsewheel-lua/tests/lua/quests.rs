//! Random sequences, signals and endings, against a plain list of the quests that are open.

use std::collections::BTreeSet;

use pulsewheel::Rate;

use crate::*;

const SOURCE: &str = "local quests = {}
    function begin(id, name, timeout)
        quests[id] = spawn(function()
            local _ <close> = setmetatable({}, { __close = function() work(3) say('close ' .. id) end })
            say('open ' .. id)
            while true do
                wait(name, timeout)
                work(3)
                say('step ' .. id)
            end
        end)
    end
    function stop(id) cancel(quests[id]) end";

fn play(seed: u64) {
    // Many ticks are too short for all their work.
    let limits = Limits::for_rate(Rate::new(10).unwrap()).strikes(0);
    let (mut world, mut dice) = (World::with_limits(limits), fastrand::Rng::with_seed(seed));
    let scripts = world.scripts.clone();
    world.load(SOURCE).unwrap();
    // With their owners' keys.
    let mut live = Vec::<(u64, u64)>::new();
    let (mut opened, mut closed) = (BTreeSet::new(), BTreeSet::new());
    for id in 0..=400 {
        let (key, name) = (dice.u64(..6), ["bell", "door"][dice.usize(..2)]);
        let owner = world.scheduler.add_owner(key);
        match dice.u8(..50) {
            _ if id == 400 => {
                scripts.unload_all(&mut world);
                live.clear();
            }
            0 => {
                world.load(SOURCE).unwrap();
                live.clear();
            }
            1..3 => {
                world.scheduler.remove_owner(owner).unwrap();
                live.retain(|quest| quest.1 != key);
            }
            3..8 => {
                let victim = id - dice.u64(..=id.min(20));
                if scripts
                    .fire(&mut world, "mob", "stop", None, victim)
                    .is_ok()
                {
                    live.retain(|quest| quest.0 != victim);
                }
            }
            8..25 => {
                let quest = (id, name, dice.bool().then(|| dice.u8(..4)));
                if scripts
                    .fire(&mut world, "mob", "begin", Some(owner), quest)
                    .is_ok()
                {
                    live.push((id, key));
                }
            }
            25..30 => _ = scripts.signal(&mut world, name, true).unwrap(),
            30 => world.scheduler.pause_owner(owner).unwrap(),
            31..34 => world.scheduler.resume_owner(owner).unwrap(),
            _ => {
                _ = world.run_tick(|world, fired| scripts.wake(world, &fired.event).unwrap());
            }
        }
        for line in world.log.drain(..) {
            let (deed, id) = line.split_once('@').unwrap().0.split_once(' ').unwrap();
            let id: u64 = id.parse().unwrap();
            let is_live = live.iter().any(|quest| quest.0 == id);
            let is_right = match deed {
                "open" => is_live && opened.insert(id),
                "step" => is_live && opened.contains(&id),
                _ => !is_live && opened.contains(&id) && closed.insert(id),
            };
            assert!(is_right, "seed {seed}: {line}");
        }
        // A timer that was deferred is counted until its turn shows that its owner has gone.
        if let [stats] = &scripts.stats()[..] {
            let counted = live.len()..=live.len() + stats.deferred;
            assert!(counted.contains(&stats.timers), "seed {seed}: {stats}");
        }
    }
    assert!(opened.len() > 20 && opened == closed, "seed {seed}");
}

#[test]
fn every_quest_is_closed_once_and_does_nothing_after_its_end() {
    (0..60).for_each(play);
}
