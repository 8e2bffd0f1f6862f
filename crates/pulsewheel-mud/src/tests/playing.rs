use super::*;
use crate::world::Mob;
use crate::world::content::THEMES;

/// Puts a mob of the forest in the room of `client`: 0 is a deer, and 1 a wolf.
fn spawn(rig: &mut Rig, client: &Client, species: usize) -> CharacterId {
    let world = rig.world();
    world.spawn_mob(
        Mob {
            species: &THEMES[1].species[species],
            planned: None,
        },
        world.characters[client.who].room,
    )
}

#[test]
fn input_is_held_in_order_during_a_wait() {
    let (mut rig, mut bob) = with_bob();
    spawn(&mut rig, &bob, 0);
    assert_has(&rig.play(&mut bob, "bash deer"), "knocked down");
    ["say one", "say two"]
        .into_iter()
        .for_each(|line| bob.typed.try_send(line.into()).unwrap());
    assert_eq!(rig.until(&mut bob, "\"one\""), 24 + 1);
    assert_eq!(rig.until(&mut bob, "\"two\""), 1);
}

#[test]
fn a_bash_breaks_a_cast_and_dazes() {
    let (mut rig, mut bob) = with_bob();
    let mut ann = rig.join("ann");
    assert_has(&rig.play(&mut bob, "kill ann"), "safe from each other");
    rig.play(&mut bob, "e;e");
    rig.play(&mut ann, "e;e;cast haste");
    rig.play(&mut bob, "bash ann");
    assert_has(&ann.heard(), "Your spell is broken.");
    let world = rig.world();
    world.characters[ann.who].wait.clear();
    assert!(world.players[&bob.who].sheet.outlaw_for > 0);
    assert_has(&rig.play(&mut ann, "cast haste"), "too dazed");
}

#[test]
fn a_cast_lands_after_its_time_and_a_dead_mob_is_gone_in_that_pulse() {
    let (mut rig, mut bob) = with_bob();
    let deer = spawn(&mut rig, &bob, 0);
    rig.world().characters[deer].vitals.health = 1;
    assert_has(
        &rig.play(&mut bob, "cast bolt deer;cast haste"),
        "already casting",
    );
    assert_eq!(rig.until(&mut bob, "A deer is dead!"), 7);
    assert!(!rig.world().characters.contains_key(deer));
}

#[test]
fn a_cast_dies_with_its_target() {
    let (mut rig, mut bob) = with_bob();
    let mut ann = rig.join("ann");
    rig.play(&mut bob, "cast bolt ann");
    rig.play(&mut ann, "quit");
    assert_eq!(rig.until(&mut bob, "its target is gone"), 1);
}

#[test]
fn a_wolf_attacks_on_sight_and_tracks_one_who_flees() {
    let mut rig = Rig::new(
        "area = [{ name = 'wood', theme = 'forest', rooms = 25 }]",
        "",
    );
    let mut bob = rig.join("bob");
    rig.play(&mut bob, "s;s;e;e");
    spawn(&mut rig, &bob, 1);
    assert_eq!(rig.until(&mut bob, "A grey wolf attacks Bob!"), 1);
    assert_has(
        &rig.play(&mut bob, "n;quit;flee"),
        "You cannot quit while you fight.",
    );
    assert!(rig.until(&mut bob, "A grey wolf arrives.") <= 28);
}

#[test]
fn a_diver_drowns_and_is_a_ghost_for_a_while() {
    let (mut rig, mut bob) = with_bob();
    assert_has(&rig.play(&mut bob, "west"), "The depths");
    rig.until(&mut bob, "You die, and rise as a ghost.");
    assert_has(&rig.play(&mut bob, "look"), "A pebbled shore");
    assert!((7 * 16 - 1..=8 * 16).contains(&rig.until(&mut bob, "You are flesh again.")));
}

#[test]
fn things_sink_float_burn_out_and_decay() {
    let mut rig = Rig::new(SMALL, "");
    let mut odin = rig.join("odin");
    rig.play(
        &mut odin,
        "get sword;get flask;get torch;get bread;hold torch;goto lake;east;drop sword",
    );
    rig.until(&mut odin, "A humming sword sinks out of sight.");
    // It may float off in the pulse in which it is dropped.
    odin.typed.try_send("drop flask".into()).unwrap();
    rig.until(&mut odin, "A flask of water floats away");
    rig.until(&mut odin, "Your light burns out.");
    rig.until(&mut odin, "A loaf of bread crumbles away.");
    assert_has(&rig.play(&mut odin, "i"), "You carry nothing.");
}

#[test]
fn long_affects_and_summoned_mobs_end_with_the_hours() {
    let (mut rig, mut bob) = with_bob();
    rig.load_samples();
    rig.play(&mut bob, "e;e");
    for (spell, effect, end) in [
        ("plague", "You cough.", "The haze lifts."),
        ("bless", "takes effect", "Your blessing fades."),
    ] {
        rig.play(&mut bob, &format!("cast {spell}"));
        rig.until(&mut bob, effect);
        rig.until(&mut bob, end);
    }
    rig.play(&mut bob, "cast summon");
    rig.until(&mut bob, "A pale spirit takes shape.");
    assert_eq!(rig.world().mobs.len(), 2);
    rig.run(2 * HOUR);
    assert_eq!(rig.world().mobs.len(), 1);
}

#[test]
fn a_mortal_hungers_and_idles_out_and_an_immortal_does_neither() {
    let (mut rig, mut bob) = with_bob();
    let mut odin = rig.join("odin");
    assert_eq!(
        rig.until(&mut bob, "You dissolve into the air.")
            .div_ceil(HOUR),
        12
    );
    assert_eq!(rig.until(&mut bob, "You are hungry."), HOUR);
    assert_eq!(rig.until(&mut bob, "idle for too long"), 8 * HOUR);
    assert_eq!(rig.world().player_ids(), [odin.who]);
    assert!(!odin.heard().contains("You are hungry"));
    assert_has(&rig.play(&mut odin, "score"), "You are blessed.");
}

#[test]
fn the_link_dead_stay_until_their_timeout_but_newbies_go_at_once_and_immortals_never() {
    let mut rig = Rig::new(SMALL, "limits.link_dead = 40");
    let (mut bob, newbie, odin) = (rig.join("bob"), rig.join("ann"), rig.join("odin"));
    rig.play(&mut bob, "look");
    let (mortal, immortal) = (bob.who, odin.who);
    drop((bob, newbie, odin));
    rig.run(40);
    assert_eq!(rig.world().player_ids(), [mortal, immortal]);
    rig.run(1);
    assert_eq!(rig.world().player_ids(), [immortal]);
}

#[test]
fn a_script_can_make_a_mortal_wait_or_be_dazed() {
    let (mut rig, mut bob) = with_bob();
    let mut odin = rig.join("odin");
    rig.script(
        "player",
        "function onArea(me) set_wait(me, 5) set_daze(me, 9999) tell(me, 'stuck') end",
    );
    rig.until(&mut bob, "Stuck");
    bob.typed.try_send("cast haste".into()).unwrap();
    assert_has(&rig.play(&mut odin, "cast haste"), "You begin to chant.");
    assert_eq!(rig.until(&mut bob, "too dazed"), 5);
    rig.script("player", "");
    rig.run(HOUR - 7);
    assert_has(&rig.play(&mut bob, "cast haste"), "too dazed");
    assert_has(&rig.play(&mut bob, "cast haste"), "You begin to chant.");
}

#[test]
fn post_spec_rests_until_a_player_comes() {
    let mut rig = Rig::new(SMALL, "");
    rig.script(
        "guard",
        "calls = 0 function postSpec(me) calls = calls + 1 echo(me, 'call ' .. calls) end",
    );
    rig.run(100);
    let mut bob = rig.join("bob");
    rig.run(15);
    assert_has(&bob.heard(), "Call 1\n");
}

#[test]
fn a_job_can_be_disabled_from_the_start() {
    let rig = Rig::new(SMALL, "disabled_jobs = ['Hourly']");
    let jobs = rig.game.context().jobs().list();
    let enabled = Vec::from_iter(jobs.filter(|job| job.health.enabled).map(|job| job.key));
    assert_eq!(enabled, ["autosave"]);
}

#[test]
fn logging_in_again_takes_the_character_over() {
    let (mut rig, mut first) = with_bob();
    assert_eq!(rig.join("BOB").who, first.who);
    assert_has(&first.heard(), "taken over");
    assert!(first.typed.is_closed());
}

#[test]
fn a_reboot_is_announced_at_the_set_hours_and_then_stops_the_loop() {
    let mut rig = Rig::new(SMALL, "");
    let mut odin = rig.join("odin");
    rig.play(&mut odin, "reboot 17");
    rig.run(16 * HOUR);
    let heard = odin.heard();
    let warnings = heard
        .split("The world reboots in ")
        .skip(1)
        .map(|rest| rest.split(' ').next().unwrap());
    assert_eq!(
        Vec::from_iter(warnings),
        ["15", "10", "5", "4", "3", "2", "1"]
    );
    assert!(rig.game.poll().is_some());
    rig.run(HOUR);
    assert_eq!(rig.game.poll(), None);
}

#[test]
fn only_immortals_see_the_worlds_events() {
    let (mut rig, mut bob) = with_bob();
    let mut odin = rig.join("odin");
    assert_has(
        &rig.play(&mut bob, "cast haste;world events"),
        "That is not a command.",
    );
    assert_has(&rig.play(&mut odin, "world events cast"), "Bob: ");
    assert_has(&rig.play(&mut odin, "world events"), "pending");
    assert_has(&rig.play(&mut odin, "world events periodic"), "autosave");
    assert_has(&rig.play(&mut odin, "world events check"), "are sound");
}

#[test]
fn a_sleeping_script_dies_with_its_mob_and_its_text_is_made_plain() {
    let (mut rig, mut bob) = with_bob();
    rig.script(
        "guard",
        "function onSpec(me) echo(me, 'hm\\27[2J\\nm') sleep(5) echo(me, 'awake') end",
    );
    rig.until(&mut bob, "Hm[2J m\n");
    let world = rig.world();
    crate::rules::wounds::hurt(world, world.mobs.keys().next().unwrap(), 999, None);
    rig.run(10);
    assert!(!bob.heard().contains("Awake"));
    assert_eq!(rig.world().scripts.stats()[0].errors, 0);
}

#[test]
fn a_gang_cannot_hold_a_players_input_or_touch_an_immortal() {
    let (mut rig, mut bob) = with_bob();
    let mut gang = ["ann", "eve", "joe", "odin"].map(|name| rig.join(name));
    for client in gang.iter_mut().chain([&mut bob]) {
        rig.play(client, "e;e");
    }
    assert_has(&rig.play(&mut bob, "bash odin"), "You would not dare.");
    for client in &gang[..3] {
        (0..60).for_each(|_| client.typed.try_send("bash bob".into()).unwrap());
    }
    rig.run(1);
    bob.typed.try_send("say help".into()).unwrap();
    assert_eq!(rig.until(&mut bob, "You say"), 13);
}

#[test]
fn a_crowd_cannot_drown_a_players_own_answers() {
    let mut rig = Rig::new(SMALL, "");
    let crowd = Vec::from_iter(
        ('a'..='z')
            .flat_map(|it| [format!("a{it}"), format!("b{it}")])
            .map(|name| rig.join(&name)),
    );
    let mut bob = rig.join("bob");
    crowd.iter().for_each(|client| {
        client
            .typed
            .try_send(format!("say {}", "x".repeat(1_000)))
            .unwrap()
    });
    assert_has(&rig.play(&mut bob, "score"), "You are Bob");
}

#[test]
fn the_best_bidder_can_raise_with_the_gold_that_is_held() {
    let (mut rig, mut bob) = with_bob();
    let mut ann = rig.join("ann");
    rig.play(&mut bob, "get sword;auction sword");
    assert_has(&rig.play(&mut ann, "bid 60;bid 101"), "not have that much");
    assert_has(&rig.play(&mut ann, "bid 100"), "Ann bids 100 gold");
    assert_has(&rig.play(&mut ann, "score"), "with 0 gold");
}
