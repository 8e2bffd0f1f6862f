// A host with its own bool, that counts delays as a Diku does.
#define PW_NO_STDBOOL
typedef char bool;
enum { false, true };
#include "check.h"

static int64_t arms_another(pw_scheduler *scheduler, void *name) {
    CHECK(info_of(arm(named("inner", 2, ran))).remaining == 2);
    return ran(scheduler, name);
}

static void sweep_arms_one(pw_scheduler *scheduler, void *name) {
    (void)scheduler;
    arm(named(name, 1, ran));
}

static void delays_count_from_the_tick_that_has_just_run(void) {
    pw_setting diku[] = {{PW_COUNT_FROM_LAST_TICK, 1}, {PW_TIME_BUDGET_US, 0}}, wrong = {PW_COUNT_FROM_LAST_TICK, 2};
    pw_timer posted = named("posted", 2, ran), replacement = named("replacement", 2, ran);
    pw_mailbox *mailbox;
    int64_t left;
    CHECK(pw_new_with(10, &wrong, 1, &game) == PW_OUT_OF_RANGE);
    OK(pw_new_with(10, diku, 2, &game)), OK(pw_mailbox_new(game, &mailbox));
    OK(pw_add_sweep(game, "sweep", 100, 13, 0, sweep_arms_one, "swept"));
    ticks(10); // the last was tick 9
    arm(named("zero", 0, ran)), arm(named("one", 1, arms_another));
    OK(pw_replace(game, arm(named("old", 9, ran)), &replacement, NULL)), OK(pw_post(mailbox, &posted));
    pw_id moved = arm(named("moved", 35, ran));
    OK(pw_remaining(game, moved, &left));
    CHECK(left == 35 && strstr(timers_described(), "\"moved\" in 3.5 s\n"));
    OK(pw_reschedule_after(game, moved, 4));
    ticks(5);
    LOGGED("old! zero@10 zero. one@10 one. replacement@11 replacement. posted@11 posted. inner@12 inner. "
           "moved@13 moved. swept@14 swept. ");
    OK(pw_mailbox_free(mailbox)), OK(pw_free(game));
}

int main(void) {
    char version[32];
    bool is_ours = true;
    CHECK(is_ours && sizeof(pw_bool) == 1);
    snprintf(version, sizeof version, "%d.%d.%d", PW_VERSION_MAJOR, PW_VERSION_MINOR, PW_VERSION_PATCH);
    CHECK(!strcmp(pw_version(), PW_VERSION) && !strncmp(version, PW_VERSION, strlen(version)));
    delays_count_from_the_tick_that_has_just_run();
    return 0;
}
