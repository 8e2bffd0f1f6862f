// Who frees an `event_obj`, on each route by which an event can end. Valgrind is half of this test.
#include "game.h"

static struct event *victim;
static long result;

static EVENTFUNC(keep) {
    (void)event_obj;
    note("ran");
    return result;
}

static void an_event_that_is_done_leaves_its_data_alone(void) {
    static char not_from_malloc;
    result = 0;
    event_create(keep, &not_from_malloc, 1);
    pulses(2);
    TRACED("ran@1 ");
}

static void cancelling_frees_the_data(void) {
    result = 2;
    event_cancel(event_create(say, text("cancelled"), 1));
    event_cancel(event_create(keep, NULL, 1));
    victim = event_create(keep, text("queued again"), 1);
    pulses(1);
    event_cancel(victim);
    pulses(5);
    TRACED("ran@1 ");
}

static void the_game_may_change_an_events_fields(void) {
    static char not_from_malloc;
    victim = event_create(keep, &not_from_malloc, 1);
    victim->event_obj = NULL;
    event_cancel(victim);
    victim = event_create(keep, NULL, 1);
    victim->func = say;
    victim->event_obj = text("swapped");
    pulses(1);
    TRACED("swapped@1 ");
}

static EVENTFUNC(cancel_victim) {
    event_cancel(victim);
    return say(event_obj);
}

static void a_later_event_of_the_same_pulse_can_be_cancelled(void) {
    event_create(cancel_victim, text("first"), 1);
    victim = event_create(say, text("second"), 1);
    event_create(say, text("third"), 1);
    pulses(2);
    TRACED("first@1 third@1 ");
}

static EVENTFUNC(cancel_self) {
    event_cancel(victim);
    event_cancel(victim);
    CHECK(!event_is_queued(victim));
    note(event_obj);
    if (result == 0) free(event_obj);
    return result;
}

static void an_event_that_cancels_itself_keeps_its_data_until_it_returns(void) {
    for (result = 0; result <= 1; result++) {
        victim = event_create(cancel_self, text("once"), 1);
        pulses(3);
    }
    TRACED("once@1 once@4 ");
}

static void a_mud_event_is_unlinked_when_it_is_done_and_no_sooner(void) {
    struct char_data ch;
    attach(&ch, keep, 1);
    result = 2;
    pulses(1);
    result = 0;
    pulses(5);
    TRACED("ran@1 ran@3 unlinked@3 ");
}

static void a_mud_event_is_unlinked_when_it_is_cancelled(void) {
    struct char_data ch;
    pw_id id;
    event_cancel(attach(&ch, keep, 1));
    pulses(1);
    id = attach(&ch, keep, 1)->id;
    OK(pw_cancel(event_scheduler(), id));
    pulses(1);
    TRACED("unlinked@0 unlinked@1 ");
}

static EVENTFUNC(kill_own_character) {
    struct char_data *ch = ((struct mud_event_data *)event_obj)->ch;
    event_cancel(ch->event);
    CHECK(!ch->event);
    free(ch);
    note("died");
    return result;
}

static void a_mud_event_that_cancels_itself_is_unlinked_before_its_character_is_freed(void) {
    for (result = 0; result <= 1; result++) {
        attach(allocate(sizeof(struct char_data)), kill_own_character, 1);
        pulses(3);
    }
    TRACED("unlinked@1 died@1 unlinked@4 died@4 ");
}

static EVENTFUNC(free_own_data) {
    free_mud_event(event_obj);
    return 0;
}

static void a_mud_event_that_frees_its_own_data_is_not_unlinked_again(void) {
    struct char_data ch;
    attach(&ch, free_own_data, 1);
    pulses(1);
    TRACED("unlinked@1 ");
}

static void shutting_down_frees_what_is_left_and_runs_nothing(void) {
    struct char_data ch;
    attach(&ch, keep, 1);
    event_create(say, text("left"), 1);
    event_create(keep, NULL, 100000);
    event_free_all();
    CHECK(!event_scheduler());
    TRACED("unlinked@0 ");
}

int main(void) {
    run(an_event_that_is_done_leaves_its_data_alone);
    run(cancelling_frees_the_data);
    run(the_game_may_change_an_events_fields);
    run(a_later_event_of_the_same_pulse_can_be_cancelled);
    run(an_event_that_cancels_itself_keeps_its_data_until_it_returns);
    run(a_mud_event_is_unlinked_when_it_is_done_and_no_sooner);
    run(a_mud_event_is_unlinked_when_it_is_cancelled);
    run(a_mud_event_that_cancels_itself_is_unlinked_before_its_character_is_freed);
    run(a_mud_event_that_frees_its_own_data_is_not_unlinked_again);
    run(shutting_down_frees_what_is_left_and_runs_nothing);
    return 0;
}
