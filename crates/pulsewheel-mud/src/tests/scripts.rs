use super::*;

#[test]
fn immortals_hear_of_a_typo_in_a_trigger_once_a_minute() {
    let (mut rig, mut bob) = with_bob();
    let mut odin = rig.join("odin");
    rig.script("player", "function onSpec(me)\n tel(me, 'hello') end");
    let complaint = "Script player has failed: player.lua:2: attempt to call a nil value";
    assert!(rig.until(&mut odin, complaint) <= 16);
    assert_eq!(rig.until(&mut odin, complaint), 240);
    assert!(!bob.heard().contains("Script"));
}

#[test]
fn an_immortal_who_comes_later_is_told_what_is_suspended() {
    let mut rig = Rig::new(SMALL, "");
    rig.script(
        "guard",
        "function onSpec() local line = 'x' while true do line = line .. line end end",
    );
    rig.run(HOUR);
    assert_has(
        &rig.join("odin").heard(),
        "Script guard is suspended until it is reloaded.",
    );
    assert!(!rig.join("bob").heard().contains("suspended"));
}

#[test]
fn scripts_can_wait_for_the_hour() {
    let (mut rig, mut bob) = with_bob();
    rig.script(
        "player",
        "function onSpec(me) tell(me, 'hour ' .. wait('hour')) end",
    );
    rig.until(&mut bob, "Hour 1\n");
}

#[test]
fn sleepers_clean_up_before_the_last_save() {
    const SOURCE: &str = "assert(not saved.busy) saved.busy = true
        local _ <close> = setmetatable({}, { __close = function() saved.busy = nil end })
        sleep(9999)";
    let mut rig = Rig::new(SMALL, "");
    rig.script("quest", SOURCE);
    rig.run(HOUR);
    let mut rig = Rig::open(rig.close(), SMALL, "");
    rig.script("quest", SOURCE);
    assert_eq!(rig.world().scripts.stats()[0].timers, 1);
}
