// On which pulse an event runs, and what it says of itself until then.
#include "game.h"

#include <limits.h>

static struct event *first, *second;

static void a_delay_counts_from_the_last_pulse(void) {
    event_create(say, text("at boot"), 1);
    pulses(4);
    first = event_create(say, text("command"), 3);
    CHECK(event_time(first) == 3 && event_is_queued(first));
    pulses(2);
    CHECK(event_time(first) == 1);
    pulses(1);
    TRACED("at boot@1 command@7 ");
}

static EVENTFUNC(arm_short_delays) {
    (void)event_obj;
    CHECK(event_time(event_create(say, text("zero"), 0)) == 1);
    CHECK(event_time(event_create(say, text("negative"), LONG_MIN)) == 1);
    return 0;
}

static void a_delay_below_one_is_one(void) {
    arm_short_delays(NULL);
    event_create(arm_short_delays, NULL, 2);
    pulses(3);
    TRACED("zero@1 negative@1 zero@3 negative@3 ");
}

static EVENTFUNC(sleep_for_ever) {
    (void)event_obj;
    note("sleeps");
    return LONG_MAX;
}

static void the_longest_delay_is_accepted(void) {
    second = event_create(sleep_for_ever, NULL, 2);
    pulses(5);
    first = event_create(say, text("never"), LONG_MAX);
    pulses(5);
    CHECK(event_time(first) > LONG_MAX / 4 && event_time(second) > LONG_MAX / 4);
    TRACED("sleeps@2 ");
}

// It returns 3, 2, 1 and then -1.
static EVENTFUNC(count_down) {
    int left = 3 - ((char *)event_obj)[0]++;
    note("count");
    if (left > 0) return left;
    free(event_obj);
    return -1;
}

static void a_positive_result_queues_the_same_event_again(void) {
    first = event_create(count_down, text(""), 1);
    pulses(1);
    CHECK(event_is_queued(first) && event_time(first) == 3);
    pulses(20);
    TRACED("count@1 count@4 count@6 count@7 ");
}

static EVENTFUNC(look_around) {
    CHECK(!event_is_queued(first) && event_time(first) == 0);
    CHECK(event_is_queued(second) && event_time(second) == 0);
    return say(event_obj);
}

static void the_running_event_is_not_queued_but_the_next_is(void) {
    first = event_create(look_around, text("older"), 2);
    second = event_create(say, text("newer"), 2);
    pulses(2);
    TRACED("older@2 newer@2 ");
}

static void sweep(pw_scheduler *scheduler, void *payload) {
    (void)scheduler, (void)payload;
    note("sweep");
    event_create(say, text("armed"), 1);
}

static void a_sweep_pinned_to_0_runs_on_the_old_pulses_after_the_events(void) {
    OK(pw_add_sweep(event_scheduler(), "violence", 4, 0, 0, sweep, NULL));
    event_create(say, text("event"), 4);
    pulses(9);
    TRACED("event@4 sweep@4 armed@5 sweep@8 armed@9 ");
}

int main(void) {
    run(a_delay_counts_from_the_last_pulse);
    run(a_delay_below_one_is_one);
    run(the_longest_delay_is_accepted);
    run(a_positive_result_queues_the_same_event_again);
    run(the_running_event_is_not_queued_but_the_next_is);
    run(a_sweep_pinned_to_0_runs_on_the_old_pulses_after_the_events);
    return 0;
}
