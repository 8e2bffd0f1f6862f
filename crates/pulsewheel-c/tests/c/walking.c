#include "check.h"

// Logs "kind:owner+remaining", and ends the walk at the kind that `last` names.
static int list(pw_scheduler *scheduler, const pw_timer_info *timer, void *last) {
    char rest[48];
    CHECK(scheduler == game && timer->callback == ran && !strcmp(timer->payload, timer->kind));
    snprintf(rest, sizeof rest, ":%d+%d", (int)timer->owner_key, (int)timer->remaining);
    note(timer->kind, rest);
    return last && !strcmp(timer->kind, last);
}

static int idle(pw_scheduler *scheduler, void *payload, int64_t *delay) {
    (void)scheduler, (void)payload, (void)delay;
    return PW_DONE;
}

static void timers_are_walked_by_owner_and_kind(void) {
    pw_owner mage = owner(7), orc = owner(8), dead = owner(9);
    pw_id found, soonest;
    OK(pw_add_job(game, "job", 1, 1, 0, idle, NULL)), OK(pw_remove_owner(game, dead));
    arm(owned("poison", 9, mage)), soonest = arm(owned("poison", 4, child(mage, 1)));
    arm(owned("haste", 5, mage)), arm(owned("poison", 2, orc)), arm(named("door", 3, ran));
    OK(pw_each_timer(game, NULL, nobody, list, NULL));
    LOGGED("poison:7+9 poison:7+4 haste:7+5 poison:8+2 door:0+3 ");
    OK(pw_each_timer(game, NULL, mage, list, NULL)), OK(pw_each_timer(game, "poison", nobody, list, NULL));
    LOGGED("poison:7+9 poison:7+4 haste:7+5 poison:7+9 poison:7+4 poison:8+2 ");
    OK(pw_each_timer(game, NULL, nobody, list, "poison"));
    LOGGED("poison:7+9 ");

    OK(pw_find_kind(game, mage, "poison", &found));
    CHECK(SAME(found, soonest) && pw_find_kind(game, orc, "haste", &found) == PW_NOT_FOUND);
    OK(pw_set_parent(game, orc, mage)), OK(pw_find_kind(game, mage, "poison", &found));
    CHECK(SAME(found, soonest) && pw_find_kind(game, nobody, "poison", &found) == PW_NOT_FOUND);
    CHECK(pw_find_kind(game, nobody, "job", &found) == PW_NOT_FOUND && pw_find_kind(game, nobody, "door", &found) == PW_OK);
    CHECK(pw_each_timer(game, NULL, dead, list, NULL) == PW_DEAD_OWNER);
    CHECK(pw_each_timer(game, NULL, mage, NULL, NULL) == PW_NULL_ARGUMENT);
}

static int dispel(pw_scheduler *scheduler, const pw_timer_info *timer, void *other) {
    CHECK(pw_tick(scheduler, NULL) == PW_IN_CALLBACK);
    OK(pw_cancel(scheduler, timer->id)), OK(pw_cancel(scheduler, *(pw_id *)other));
    arm(named("new", 0, ran));
    return 0;
}

static void a_visitor_may_cancel_and_schedule(void) {
    arm(named("first", 1, ran));
    pw_id second = arm(named("second", 1, ran));
    OK(pw_each_timer(game, NULL, nobody, dispel, &second));
    ticks(2);
    LOGGED("first! second! new@0 new. ");
}

static int64_t looks_at_itself(pw_scheduler *scheduler, void *name) {
    pw_timer_info info = info_of(current().id);
    CHECK(!info.paused && info.remaining == 0 && info.runs_at == 0);
    return ran(scheduler, name);
}

static void info_has_all_that_was_asked_for(void) {
    pw_timer wanted = owned("poison", 4, owner(1));
    wanted.target = owner(2), wanted.tie = owner(3), wanted.key = 9;
    wanted.every = 6, wanted.times = 3, wanted.flags = PW_URGENT;
    pw_id id = arm(wanted);
    pw_timer_info info = info_of(id);
    CHECK(SAME(info.id, id) && SAME(info.owner, wanted.owner) && SAME(info.target, wanted.target) && SAME(info.tie, wanted.tie));
    CHECK(info.target_key == 2 && info.tie_key == 3 && info.key == 9 && info.every == 6 && info.times == 3 && info.urgent && info.runs_at == 4);
    OK(pw_pause(game, id));
    CHECK(info_of(id).paused && info_of(id).runs_at == -1);
    arm(named("running", 0, looks_at_itself));
    ticks(1);
    LOGGED("running@0 running. ");
}

static int removes(pw_scheduler *scheduler, pw_owner visited, void *count) {
    ++*(int *)count;
    OK(pw_remove_owner(scheduler, visited));
    return 0;
}

static void owners_are_walked_and_may_be_removed_meanwhile(void) {
    pw_owner boss = owner(1);
    int count = 0;
    child(boss, 1), child(boss, 2), owner(3);
    OK(pw_each_owner(game, boss, removes, &count));
    CHECK(count == 2);
    OK(pw_set_parent(game, owner(4), boss)), OK(pw_set_parent(game, owner(3), boss));
    OK(pw_each_owner(game, nobody, removes, &count));
    CHECK(count == 3);
}

static void one_buffer_may_hold_many_kinds(void) {
    char buffer[16];
    pw_timer timer = {.kind = buffer, .callback = ran, .payload = "t", .delay = 1};
    for (int i = 0; i < 30; i++) {
        snprintf(buffer, sizeof buffer, "kind %d", i % 12);
        CHECK(!strcmp(info_of(arm(timer)).kind, buffer));
    }
}

int main(void) {
    run(timers_are_walked_by_owner_and_kind);
    run(a_visitor_may_cancel_and_schedule);
    run(info_has_all_that_was_asked_for);
    run(owners_are_walked_and_may_be_removed_meanwhile);
    run(one_buffer_may_hold_many_kinds);
    return 0;
}
