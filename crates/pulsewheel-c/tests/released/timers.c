#include "check.h"

static void a_destructor_runs_once_on_every_route(void) {
    pw_timer owned = named("owned", 9, ran), aimed = named("aimed", 9, ran), heir = named("heir", 2, ran);
    owned.owner = aimed.target = owner(1);
    aimed.owner = owner(2);
    arm(named("fired", 1, ran));
    OK(pw_cancel(game, arm(named("cancelled", 1, ran))));
    OK(pw_replace(game, arm(named("replaced", 1, ran)), &heir, NULL));
    arm(owned), arm(aimed), arm(named("left", 99, ran));
    OK(pw_remove_owner(game, owner(1)));
    ticks(10);
    OK(pw_free(game));
    LOGGED("cancelled! replaced! owned! aimed! fired@1 fired. heir@2 heir. left! ");
    OK(pw_new(4, &game));
}

static pw_id first_id;

static int64_t thrice(pw_scheduler *scheduler, void *name) {
    static int runs;
    pw_fired fired = current();
    CHECK(!memcmp(&fired.id, &first_id, sizeof first_id));
    ran(scheduler, name);
    return ++runs % 3 ? 5 : 0;
}

static void a_returned_delay_keeps_the_id_links_and_key(void) {
    pw_timer timer = named("t", 1, thrice);
    pw_id found;
    int64_t left;
    timer.owner = owner(1), timer.target = owner(2), timer.key = 7;
    first_id = arm(timer);
    ticks(3);
    OK(pw_find(game, owner(1), 7, &found));
    OK(pw_remaining(game, first_id, &left));
    CHECK(!memcmp(&found, &first_id, sizeof found) && left == 3);
    ticks(4);
    OK(pw_remove_owner(game, owner(2)));
    LOGGED("t@1 t@6 t! ");
}

static int64_t cancels_itself(pw_scheduler *scheduler, void *name) {
    OK(pw_cancel(scheduler, current().id));
    CHECK(pw_cancel(scheduler, current().id) == PW_FINISHED);
    ran(scheduler, name);
    return 1;
}

static int64_t removes_its_owner(pw_scheduler *scheduler, void *name) {
    OK(pw_remove_owner(scheduler, current().owner));
    ran(scheduler, name);
    return 1;
}

static void a_payload_lives_until_its_callback_returns(void) {
    pw_timer repeat = named("repeat", 0, cancels_itself), dying = named("dying", 1, removes_its_owner);
    pw_timer later = named("later", 1, ran);
    repeat.every = 1;
    dying.owner = later.owner = owner(1);
    arm(named("once", 0, cancels_itself)), arm(repeat), arm(dying), arm(later);
    ticks(5);
    LOGGED("once@0 once! repeat@0 repeat! later! dying@1 dying! ");
}

static int64_t hands_on_its_key(pw_scheduler *scheduler, void *name) {
    pw_timer heir = named("heir", 0, ran);
    heir.key = 7;
    arm(heir);
    return ran(scheduler, name);
}

static void a_key_is_unique_but_a_callback_can_hand_its_own_on(void) {
    pw_timer first = named("first", 1, hands_on_its_key), second = named("second", 1, ran);
    first.key = second.key = 7;
    arm(first);
    CHECK(pw_schedule(game, &second, NULL) == PW_DUPLICATE);
    free(second.payload);
    ticks(4);
    LOGGED("first@1 first. heir@2 heir. ");
}

static int64_t moves_and_pauses_itself(pw_scheduler *scheduler, void *name) {
    static bool has_run;
    if (!has_run) OK(pw_reschedule_after(scheduler, current().id, 2)), OK(pw_pause(scheduler, current().id));
    has_run = true;
    return ran(scheduler, name);
}

static void timers_move_and_pause(void) {
    pw_id self = arm(named("self", 0, moves_and_pauses_itself)), moved = arm(named("moved", 50, ran));
    pw_timer owned = named("owned", 2, ran);
    owned.owner = owner(1);
    arm(owned);
    OK(pw_reschedule_after(game, moved, 4)), OK(pw_delay_by(game, moved, 3)), OK(pw_hasten_by(game, moved, 2));
    OK(pw_delay_owner(game, owner(1), 1)), OK(pw_pause_owner(game, owner(1)));
    ticks(10);
    OK(pw_resume(game, self)), OK(pw_resume_owner(game, owner(1)));
    ticks(10);
    LOGGED("self@0 moved@5 moved. self@12 self. owned@13 owned. ");
}

static void a_poison_is_refreshed_without_losing_its_beat(void) {
    pw_timer poison = named("p", 3, ran);
    poison.every = 3, poison.times = 2;
    pw_id id = arm(poison);
    ticks(5);
    OK(pw_set_every(game, id, 3, 2));
    ticks(20);
    LOGGED("p@3 p@6 p@9 p. ");
}

static void timers_are_cancelled_by_kind(void) {
    pw_timer cast = named("cast", 5, ran), walk = named("walk", 5, ran), bite = named("bite", 5, ran);
    cast.owner = walk.owner = bite.tie = owner(1);
    bite.owner = owner(2);
    arm(cast), arm(walk), arm(bite);
    OK(pw_cancel_owned(game, owner(1), "cast")), OK(pw_cancel_aimed_at(game, owner(1), NULL));
    LOGGED("cast! bite! ");
}

static void dismisses_the_pet(void *name, bool cancelled) {
    OK(pw_remove_owner(game, owner(2)));
    destroyed(name, cancelled);
}

static void a_removal_inside_a_destructor_leaves_none_of_its_timers_behind(void) {
    pw_timer summon = named("summon", 9, ran), follow = named("follow", 9, ran);
    summon.owner = follow.target = owner(1);
    summon.destructor = dismisses_the_pet;
    follow.owner = owner(2);
    arm(summon), arm(follow);
    OK(pw_remove_owner(game, owner(1)));
    LOGGED("follow! summon! ");
}

static int64_t always_again(pw_scheduler *scheduler, void *name) { return ran(scheduler, name) + 2; }

static void a_counted_repeat_ends_whatever_its_callback_returns(void) {
    pw_timer timer = named("r", 0, always_again);
    timer.every = 3, timer.times = 2;
    arm(timer);
    ticks(9);
    LOGGED("r@0 r@2 r. ");
}

static void thirty_days_are_not_cut_short(void) {
    int64_t left;
    void *payload;
    pw_id id = arm(named("month", INT64_C(2592000000) / 50, ran));
    OK(pw_remaining(game, id, &left)), OK(pw_payload(game, id, &payload));
    CHECK(left == 51840000 && !strcmp(payload, "month"));
}

int main(void) {
    run(a_destructor_runs_once_on_every_route);
    run(a_returned_delay_keeps_the_id_links_and_key);
    run(a_payload_lives_until_its_callback_returns);
    run(a_key_is_unique_but_a_callback_can_hand_its_own_on);
    run(timers_move_and_pause);
    run(a_poison_is_refreshed_without_losing_its_beat);
    run(timers_are_cancelled_by_kind);
    run(a_removal_inside_a_destructor_leaves_none_of_its_timers_behind);
    run(a_counted_repeat_ends_whatever_its_callback_returns);
    run(thirty_days_are_not_cut_short);
    return 0;
}
