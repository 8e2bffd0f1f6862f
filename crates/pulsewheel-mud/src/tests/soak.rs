//! Bots that come, play at random and go, while every registry is checked against the world.

use std::collections::BTreeSet;

use pulsewheel::TimeScale;

use super::*;
use crate::rules::{actions, affects, wounds};
use crate::world::{Affect, Thing};

const COMMANDS: &str = "n;s;e;w;e;e;look;score;get a;get sword;drop a;hold torch;hold sword;eat bread;drink flask;kill a;\
    kill bot;bash;bash a;flee;cast bolt;cast poison a;cast haste;cast bless;cast plague;cast summon;auction a;bid 7;save;quit";

fn check(rig: &mut Rig) {
    let (world, context) = rig.game.parts();
    context.check_invariants(world).unwrap();
    let rooms = || world.atlas.room_ids().map(|room| &world.atlas[room]);
    assert_eq!(
        rooms().map(|room| room.mobs.len()).sum::<usize>(),
        world.mobs.len()
    );
    assert_eq!(
        rooms().map(|room| room.players.len()).sum::<usize>(),
        world.players.len()
    );
    assert_eq!(
        world.characters.len(),
        world.mobs.len() + world.players.len()
    );
    let rosters = &world.rosters;
    assert!(rosters.mobs.iter().all(|it| world.mobs.contains_key(it)));
    for (who, mob) in &world.mobs {
        let area = world.atlas.area_of(world.characters[who].room);
        assert!(rosters.mobs.contains(who) || !mob.is_busy_in(area));
    }
    let objects = world.objects.iter();
    let busy = objects.filter(|(_, it)| it.planned.is_none() || it.item.kind.script.is_some());
    assert_eq!(
        BTreeSet::from_iter(rosters.objects.iter()),
        busy.map(|(id, _)| id).collect()
    );
    for (&one, &other) in &world.fights {
        assert!(!wounds::is_ghost(world, one) && !wounds::is_ghost(world, other));
    }
    assert_eq!(world.rosters.on_area.len(), world.scripted.len());
    let carried = world.players.values().map(|player| player.inventory.len());
    assert_eq!(
        rooms()
            .map(|room| room.objects.len())
            .chain(carried)
            .sum::<usize>(),
        world.objects.len()
    );

    for who in world.player_ids() {
        let actions = actions::owner(world, who);
        assert_eq!(
            world.scheduler.time_scale(actions) > Some(TimeScale::NORMAL),
            affects::remaining(world, who, Affect::Haste).is_some(),
        );
    }

    let mut owners = world
        .scheduler
        .owners()
        .filter_map(|(_, key)| Thing::from_key(key));
    assert!(
        owners.all(|thing| world.name_of(thing).is_some()),
        "an owner has outlived its thing"
    );
    assert!(
        world.scripts.stats().iter().all(|stats| stats.errors == 0),
        "{:?}",
        world.scripts.stats()
    );
}

fn soak(seed: u64, days: u64, mut after_a_day: impl FnMut()) {
    let mut rig = Rig::new(
        include_str!("../../worlds/hamlet.toml"),
        "scatter_newcomers = true\nlimits.link_dead = 30",
    );
    rig.load_samples();
    let (mut dice, commands) = (
        fastrand::Rng::with_seed(seed),
        Vec::from_iter(COMMANDS.split(';')),
    );
    let mut bots =
        Vec::from_iter(('a'..='l').map(|letter| (format!("bot{letter}"), None::<Client>)));
    for hour in 1..=24 * days {
        for _ in 0..HOUR {
            let (name, client) = &mut bots[dice.usize(..12)];
            match client {
                Some(playing) if dice.u8(..50) > 0 && !playing.typed.is_closed() => {
                    playing.heard();
                    _ = playing
                        .typed
                        .try_send(commands[dice.usize(..commands.len())].into());
                }
                Some(_) => *client = None,
                None => *client = rig.try_join(name),
            }
            rig.run(1);
        }
        check(&mut rig);
        if hour.is_multiple_of(24) {
            after_a_day();
        }
    }
    Rig::open(rig.close(), SMALL, "");
}

#[test]
fn two_days_of_random_play_leave_everything_in_step() {
    (0..3).for_each(|seed| soak(seed, 2, || {}));
}

#[test]
#[ignore = "measures the whole process, so no other test may run beside it"]
fn memory_stays_flat_through_a_game_month() {
    let mut resident_kib = Vec::new();
    soak(1, 35, || {
        resident_kib.push(memory_stats::memory_stats().unwrap().physical_mem / 1_024)
    });
    println!("resident KiB after each day: {resident_kib:?}");
    // The first week fills the histories and the caches.
    assert!(resident_kib[34] < resident_kib[6] + 1_024);
}
