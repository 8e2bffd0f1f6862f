use crate::*;

const ROLL: &str = "say(math.random(1 << 50)) math.randomseed() say(math.random(1 << 50))";

fn rolls(seed: u64, name: &str, tick: u64) -> Vec<String> {
    let mut world = World::running("");
    world.scheduler = Scheduler::with_config(Config::default().seed(seed)).unwrap();
    world.ticks(tick);
    world.load_as(name, ROLL).unwrap();
    let rolls = world
        .log
        .iter()
        .map(|line| line.split('@').next().unwrap().into());
    rolls.collect()
}

#[test]
fn random_numbers_follow_from_the_schedulers_seed_the_name_and_the_tick() {
    // Tapes depend on these.
    assert_eq!(rolls(7, "mob", 0), ["94985571815927", "371002745173075"]);
    for other in [rolls(8, "mob", 0), rolls(7, "orc", 0), rolls(7, "mob", 1)] {
        assert!(other.iter().all(|roll| !rolls(7, "mob", 0).contains(roll)));
    }
}
