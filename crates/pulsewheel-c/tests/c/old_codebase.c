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
    ticks(9); // from tick 1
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

// ---- Whatever is done between ticks, against the same done at the end of a tick. ----

enum { TIMERS = 8, OWNERS = 3 };

static uint64_t dice, digest;
static pw_id ids[TIMERS];

static int64_t roll(uint64_t sides) {
    dice = dice * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)((dice >> 33) % sides);
}

static void mix(int64_t value) { digest = (digest ^ (uint64_t)value) * 0x100000001b3u; }

static int64_t mixes_its_run(pw_scheduler *scheduler, void *number) {
    (void)scheduler;
    mix((intptr_t)number), mix((int64_t)current().late), mix((int64_t)current().missed);
    return roll(4) - 1;
}

static void give_orders(pw_scheduler *scheduler, void *unused) {
    (void)unused;
    for (int64_t orders = roll(5); orders > 0; orders--) {
        int64_t which = roll(TIMERS), amount = roll(5), left = -1;
        pw_owner whose = owner((uint64_t)roll(OWNERS));
        pw_timer timer = {.kind = "t", .callback = mixes_its_run, .payload = (void *)(intptr_t)which, .delay = amount};
        timer.owner = whose;
        switch (roll(16)) {
        case 0: mix(pw_pause(scheduler, ids[which])); break;
        case 1: mix(pw_resume(scheduler, ids[which])); break;
        case 2: mix(pw_delay_by(scheduler, ids[which], amount)); break;
        case 3: mix(pw_hasten_by(scheduler, ids[which], amount)); break;
        case 4: mix(pw_reschedule_after(scheduler, ids[which], amount)); break;
        case 5: mix(pw_set_time_scale(scheduler, whose, 300 + 350 * (uint32_t)amount)); break;
        case 6: mix(pw_elapse(scheduler, whose, amount)); break;
        case 7: mix(pw_delay_owner(scheduler, whose, amount)); break;
        case 8: mix(pw_cancel(scheduler, ids[which])); break;
        case 9:
        case 10:
            timer.tie = owner((uint64_t)roll(OWNERS)), timer.flags = roll(2) ? PW_PAUSING : PW_HOLDING;
            mix(pw_schedule(scheduler, &timer, &ids[which]));
            break;
        default:
            timer.every = roll(3), timer.times = timer.every ? 3 : 0;
            mix(pw_schedule(scheduler, &timer, &ids[which]));
        }
        mix(pw_remaining(scheduler, ids[roll(TIMERS)], &left)), mix(left);
    }
}

static uint64_t play(uint64_t seed, bool is_diku) {
    pw_setting settings[] = {{PW_COUNT_FROM_LAST_TICK, is_diku}, {PW_TIME_BUDGET_US, 0}, {PW_EVENT_BUDGET, 1},
                             {PW_CATCH_UP_EVENTS, 1}};
    pw_saved saved;
    dice = seed, digest = 0;
    memset(ids, 0, sizeof ids);
    OK(pw_new_with(10, settings, 4, &game));
    if (!is_diku) OK(pw_add_sweep(game, "orders", 1, 0, 0, give_orders, NULL)), ticks(1);
    for (int tick = 0; tick < 100; tick++) {
        if (is_diku) OK(pw_save(game, &saved)), give_orders(game, NULL);
        ticks(1);
    }
    if (is_diku) give_orders(game, NULL);
    OK(pw_free(game));
    return digest;
}

int main(void) {
    char version[32];
    bool is_ours = true;
    CHECK(is_ours && sizeof(pw_bool) == 1);
    snprintf(version, sizeof version, "%d.%d.%d", PW_VERSION_MAJOR, PW_VERSION_MINOR, PW_VERSION_PATCH);
    CHECK(!strcmp(pw_version(), PW_VERSION) && !strncmp(version, PW_VERSION, strlen(version)));
    delays_count_from_the_tick_that_has_just_run();
    for (uint64_t seed = 0; seed < 30; seed++) CHECK(play(seed, true) == play(seed, false));
    return 0;
}
