#include <pthread.h>

#include "check.h"

static void each_bad_argument_has_its_status(void) {
    const pw_timer good = {.kind = "t", .callback = ran};
    pw_timer bad[6] = {good, good, good, good, good, good};
    pw_status expected[6] = {PW_NULL_ARGUMENT, PW_NULL_ARGUMENT, PW_NEGATIVE_DELAY,
                             PW_ZERO_INTERVAL, PW_OUT_OF_RANGE, PW_TARGET_WITHOUT_OWNER};
    pw_setting unknown = {99, 0}, too_high = {PW_URGENT_SHARE, 91};
    pw_scheduler *other = NULL;
    size_t pending;
    bad[0].kind = NULL, bad[1].callback = NULL, bad[2].delay = -1;
    bad[3].times = 3, bad[4].flags = 1 << 20, bad[5].target = owner(1);
    for (int i = 0; i < 6; i++) CHECK(pw_schedule(game, &bad[i], NULL) == expected[i]);
    CHECK(pw_schedule(game, NULL, NULL) == PW_NULL_ARGUMENT && pw_schedule(NULL, &good, NULL) == PW_NULL_ARGUMENT);
    CHECK(pw_tick(NULL, NULL) == PW_NULL_ARGUMENT && pw_free(NULL) == PW_NULL_ARGUMENT);
    CHECK(pw_now(game, NULL) == PW_NULL_ARGUMENT && pw_new(4, NULL) == PW_NULL_ARGUMENT);
    CHECK(pw_new(0, &other) == PW_OUT_OF_RANGE && pw_new_with(4, &unknown, 1, &other) == PW_OUT_OF_RANGE);
    CHECK(pw_new_with(4, &too_high, 1, &other) == PW_OUT_OF_RANGE && other == NULL);
    OK(pw_len(game, &pending));
    CHECK(pending == 0);

    CHECK(strstr(pw_status_message(PW_NEGATIVE_DELAY), "negative") && strstr(pw_status_message(PW_INTERNAL), "bug"));
    CHECK(!strcmp(pw_status_message(-1), "unknown status") && !strcmp(pw_status_message(999), "unknown status"));
}

static void stale_zeroed_and_foreign_ids_are_harmless(void) {
    pw_id zeroed = {{0, 0}}, garbage = {{~0ULL, ~0ULL}}, stale = arm(named("a", 0, ran));
    pw_owner dead = owner(1);
    pw_scheduler *other;
    int64_t left = 77;
    ticks(1);
    pw_id live = arm(named("b", 1, ran));
    CHECK(pw_cancel(game, stale) == PW_FINISHED && pw_remaining(game, stale, &left) == PW_FINISHED && left == 77);
    CHECK(pw_cancel(game, zeroed) == PW_INVALID_ID && pw_reschedule_after(game, garbage, 1) == PW_INVALID_ID);
    OK(pw_remove_owner(game, dead));
    CHECK(pw_remove_owner(game, dead) == PW_DEAD_OWNER && pw_remove_owner(game, nobody) == PW_INVALID_ID);
    OK(pw_new(4, &other));
    CHECK(pw_cancel(other, live) == PW_INVALID_ID);
    OK(pw_free(other));
    ticks(2);
    LOGGED("a@0 a. b@2 b. ");
}

static void cannot_tick_or_free(void *name, bool cancelled) {
    CHECK(pw_tick(game, NULL) == PW_IN_CALLBACK && pw_free(game) == PW_IN_CALLBACK);
    note(name, cancelled ? "!" : ".");
}

static int64_t nested(pw_scheduler *scheduler, void *name) {
    pw_pacing pacing;
    CHECK(pw_tick(scheduler, NULL) == PW_IN_CALLBACK && pw_free(scheduler) == PW_IN_CALLBACK);
    CHECK(pw_pace(scheduler, &pacing) == PW_IN_CALLBACK);
    return ran(scheduler, name);
}

static void callbacks_and_destructors_cannot_tick_or_free(void) {
    pw_timer timer = {.kind = "t", .callback = nested, .payload = "t", .destructor = cannot_tick_or_free};
    pw_fired fired;
    OK(pw_cancel(game, arm(timer)));
    arm(timer);
    ticks(1);
    LOGGED("t! t@0 t. ");
    CHECK(pw_current(game, &fired) == PW_NOT_IN_CALLBACK);
}

static pw_id doomed;
static pw_owner gone;

static void *from_another_thread(void *mailbox) {
    pw_timer timer = named("posted", 1, ran), orphan = named("orphan", 1, ran);
    orphan.owner = gone;
    CHECK(pw_schedule(game, &timer, NULL) == PW_WRONG_THREAD);
    CHECK(pw_tick(game, NULL) == PW_WRONG_THREAD && pw_free(game) == PW_WRONG_THREAD);
    OK(pw_post(mailbox, &timer)), OK(pw_post(mailbox, &orphan)), OK(pw_post_cancel(mailbox, doomed));
    return NULL;
}

static void other_threads_must_use_the_mailbox(void) {
    pw_mailbox *mailbox;
    pthread_t thread;
    pw_timer unread = named("unread", 0, ran), late = {.kind = "late", .callback = ran};
    doomed = arm(named("doomed", 0, ran));
    OK(pw_remove_owner(game, gone = owner(1)));
    OK(pw_mailbox_new(game, &mailbox));
    CHECK(!pthread_create(&thread, NULL, from_another_thread, mailbox) && !pthread_join(thread, NULL));
    LOGGED("");
    ticks(2);
    OK(pw_post(mailbox, &unread)), OK(pw_free(game));
    LOGGED("orphan! doomed! posted@1 posted. unread! ");
    CHECK(pw_post(mailbox, &late) == PW_CLOSED);
    OK(pw_mailbox_free(mailbox)), OK(pw_new(4, &game));
}

int main(void) {
    run(each_bad_argument_has_its_status);
    run(stale_zeroed_and_foreign_ids_are_harmless);
    run(callbacks_and_destructors_cannot_tick_or_free);
    run(other_threads_must_use_the_mailbox);
    return 0;
}
