// What a game learns of its events without changing a caller.
#define _POSIX_C_SOURCE 200809L
#include "game.h"

#include <time.h>

static const char *kind_of(struct event *event) {
    pw_timer_info info;
    OK(pw_get_timer_info(event_scheduler(), event->id, &info));
    return info.kind;
}

static void a_static_function_is_named_as_its_caller_spells_it(void) {
    const char *timers;
    pw_owner any = {{0}};
    CHECK(strcmp(kind_of(event_create(say, NULL, 35)), "say") == 0);
    OK(pw_describe_timers(event_scheduler(), "say", any, 1, &timers));
    CHECK(strstr(timers, "say") && strstr(timers, "in 3.5 s"));
}

// The C library's functions are exported however this is linked, as a game's are with -rdynamic. They never run.
static void an_exported_function_from_a_table_has_its_own_name(void) {
    typedef EVENTFUNC(*event_func);
    event_func table[] = {(event_func)(void (*)(void))atol, (event_func)(void (*)(void))atoi};
    const char *names[] = {"atol", "atoi"};
    for (int i = 0; i < 4; i++) CHECK(strcmp(kind_of(event_create(table[i % 2], NULL, 1)), names[i % 2]) == 0);
}

static EVENTFUNC(dawdle) {
    struct timespec longer_than_a_pulse = {0, 150000000};
    CHECK(nanosleep(&longer_than_a_pulse, NULL) == 0);
    return say(event_obj);
}

static void a_slow_event_is_named_and_puts_no_other_off(void) {
    const char *slow, *kinds;
    event_create(dawdle, text("slow"), 1);
    event_create(say, text("next"), 1);
    pulses(2);
    TRACED("slow@1 next@1 ");
    OK(pw_describe(event_scheduler(), PW_SLOW_PULSES, &slow));
    CHECK(strstr(slow, "dawdle"));
    OK(pw_describe(event_scheduler(), PW_KINDS, &kinds));
    CHECK(strstr(kinds, "dawdle") && strstr(kinds, "say"));
    CHECK(strstr(game_log, "pulsewheel: pulse overflow"));
}

int main(void) {
    run(a_static_function_is_named_as_its_caller_spells_it);
    run(an_exported_function_from_a_table_has_its_own_name);
    run(a_slow_event_is_named_and_puts_no_other_off);
    return 0;
}
