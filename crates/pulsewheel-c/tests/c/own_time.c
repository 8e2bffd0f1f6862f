#include "check.h"

enum { ACTIONS = 1, BUFFS = 2 };

static pw_owner_info about(pw_owner owner) {
    pw_owner_info info;
    OK(pw_get_owner_info(game, owner, &info));
    return info;
}

static void removing_an_owner_ends_all_below_it(void) {
    pw_owner zone = owner(1), mob = owner(2), actions = child(mob, ACTIONS), found;
    pw_timer arrow = owned("arrow", 1, owner(3));
    OK(pw_set_parent(game, mob, zone));
    CHECK(pw_set_parent(game, zone, actions) == PW_BAD_PARENT && pw_set_parent(game, actions, zone) == PW_BAD_PARENT);
    OK(pw_find_child(game, mob, ACTIONS, &found));
    CHECK(SAME(found, actions) && pw_find_child(game, mob, BUFFS, &found) == PW_NOT_FOUND);
    pw_owner_info info = about(actions);
    CHECK(info.named && info.name == ACTIONS && info.key == 2 && SAME(info.parent, mob) && !about(mob).named);
    arrow.target = actions;
    arm(owned("swing", 1, actions)), arm(owned("reset", 1, zone)), arm(arrow);
    OK(pw_remove_owner(game, zone));
    LOGGED("swing! reset! arrow! ");
    CHECK(pw_get_owner_info(game, mob, &info) == PW_DEAD_OWNER && pw_add_child(game, mob, 1, &found) == PW_DEAD_OWNER);
}

static pw_owner mobs[2];

static void extracts_the_last_mob(void *name, pw_bool cancelled) {
    destroyed(name, cancelled);
    CHECK(pw_remove_owner(game, mobs[1]) == PW_DEAD_OWNER);
    note("freed", "");
}

static void a_mob_that_went_with_its_zone_has_its_destructors_run_before_it_is_freed(void) {
    pw_owner zone = owner(1);
    pw_timer summoning = owned("summoning", 5, zone);
    summoning.destructor = extracts_the_last_mob;
    arm(summoning);
    for (int i = 0; i < 2; i++) OK(pw_set_parent(game, mobs[i] = owner(10 + i), zone));
    arm(owned("first", 5, mobs[0])), arm(owned("part", 5, child(mobs[1], ACTIONS))), arm(owned("last", 5, mobs[1]));
    OK(pw_remove_owner(game, zone));
    LOGGED("summoning! part! last! freed first! ");
}

static void a_mob_can_leave_its_zone(void) {
    pw_owner zone = owner(1), mob = owner(2);
    OK(pw_set_parent(game, mob, zone)), OK(pw_pause_owner(game, zone));
    arm(owned("think", 1, mob));
    ticks(3);
    CHECK(about(mob).paused);
    OK(pw_set_parent(game, mob, nobody)), OK(pw_remove_owner(game, zone));
    ticks(2);
    LOGGED("think@4 think. ");
}

static void a_hold_lets_time_run_and_haste_shortens_it(void) {
    pw_owner mage = owner(1), rogue = owner(2);
    pw_id cast = arm(owned("cast", 6, mage));
    arm(owned("stab", 1, rogue));
    OK(pw_set_time_scale(game, mage, 1500)), OK(pw_hold_owner(game, rogue));
    CHECK(pw_set_time_scale(game, mage, 0) == PW_OUT_OF_RANGE && pw_set_time_scale(game, mage, 1000001) == PW_OUT_OF_RANGE);
    CHECK(about(mage).time_scale == 1500 && about(rogue).held && info_of(cast).remaining == 6 && info_of(cast).runs_at == 4);
    ticks(6);
    OK(pw_release_owner(game, rogue));
    ticks(1);
    LOGGED("cast@4 cast. stab@6 stab. ");
}

static void a_timer_pauses_or_holds_its_tie_until_it_is_over(void) {
    pw_owner mage = owner(1), actions = child(mage, ACTIONS), buffs = child(mage, BUFFS);
    pw_timer stun = owned("stun", 3, mage), cast = owned("cast", 3, mage);
    pw_timer wrong = {.kind = "wrong", .callback = ran, .owner = actions, .flags = PW_PAUSING};
    CHECK(pw_schedule(game, &wrong, NULL) == PW_OUT_OF_RANGE);
    wrong.tie = mage;
    CHECK(pw_schedule(game, &wrong, NULL) == PW_STOPS_ITSELF);
    wrong.flags |= PW_HOLDING;
    CHECK(pw_schedule(game, &wrong, NULL) == PW_OUT_OF_RANGE);

    stun.tie = actions, stun.flags = PW_PAUSING, cast.tie = buffs, cast.flags = PW_HOLDING;
    arm(owned("swing", 2, actions)), arm(owned("tick", 2, buffs)), arm(stun), arm(cast);
    CHECK(about(actions).paused && about(buffs).held && !about(mage).paused);
    ticks(7);
    LOGGED("stun@3 stun. cast@3 cast. tick@4 tick. swing@5 swing. ");
}

static uint64_t damage;

static int64_t bite(pw_scheduler *scheduler, void *name) {
    damage += 1 + current().missed;
    return ran(scheduler, name);
}

static void beats_add_up_over_time_away_and_a_refresh(void) {
    pw_owner player = owner(1);
    pw_timer poison = owned("poison", 2, player);
    poison.callback = bite, poison.every = 2, poison.times = 2, poison.flags = PW_BEATS;
    OK(pw_set_every(game, arm(poison), 2, 5));
    CHECK(pw_elapse(game, player, -1) == PW_NEGATIVE_DELAY && pw_elapse(game, player, INT64_MAX) == PW_TOO_FAR);
    OK(pw_elapse(game, player, 8));
    ticks(20);
    LOGGED("poison@0 poison@2 poison. ");
    CHECK(damage == 5);
}

int main(void) {
    run(removing_an_owner_ends_all_below_it);
    run(a_mob_that_went_with_its_zone_has_its_destructors_run_before_it_is_freed);
    run(a_mob_can_leave_its_zone);
    run(a_hold_lets_time_run_and_haste_shortens_it);
    run(a_timer_pauses_or_holds_its_tie_until_it_is_over);
    run(beats_add_up_over_time_away_and_a_refresh);
    return 0;
}
