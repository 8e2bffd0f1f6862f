// What the drop-in makes of calls that a game should not make.
#define _POSIX_C_SOURCE 200809L
#include "game.h"

#include <setjmp.h>
#include <signal.h>

static void a_null_event_is_harmless(void) {
    CHECK(!event_is_queued(NULL) && event_time(NULL) == 0);
    event_cancel(NULL);
    CHECK(strstr(game_log, "SYSERR: event_cancel"));
}

static void a_second_init_keeps_the_events(void) {
    event_create(say, text("kept"), 1);
    event_init();
    pulses(1);
    TRACED("kept@1 ");
}

static EVENTFUNC(shut_down) {
    event_free_all();
    return say(event_obj);
}

static void an_event_cannot_free_the_scheduler(void) {
    event_create(shut_down, text("first"), 1);
    event_create(say, text("second"), 2);
    pulses(2);
    CHECK(strstr(game_log, "SYSERR: event_free_all"));
    TRACED("first@1 second@2 ");
}

static sigjmp_buf aborted;

static void on_abort(int number) { siglongjmp(aborted, number); }

static void aborts(void (*mistake)(void), const char *complaint) {
    struct sigaction action = {.sa_handler = on_abort}, before;
    game_log[0] = 0;
    CHECK(sigaction(SIGABRT, &action, &before) == 0);
    if (!sigsetjmp(aborted, 1)) {
        mistake();
        fail(__FILE__, __LINE__, complaint);
    }
    CHECK(sigaction(SIGABRT, &before, NULL) == 0 && strstr(game_log, complaint));
}

static void create(void) { event_create(say, NULL, 1); }
static void create_without_a_function(void) { event_create(NULL, NULL, 1); }
static void init_without_pulses(void) { event_init_at(0); }

static void an_event_needs_a_function(void) { aborts(create_without_a_function, "SYSERR: event_create"); }

int main(void) {
    event_free_all(); // as when a game only checks its world files, and never calls event_init
    CHECK(!game_log[0]);
    aborts(create, "SYSERR: event_create: event_init has not");
    aborts(event_process, "SYSERR: event_process");
    aborts(init_without_pulses, "SYSERR: event_init");
    run(an_event_needs_a_function);
    run(a_null_event_is_harmless);
    run(a_second_init_keeps_the_events);
    run(an_event_cannot_free_the_scheduler);
    return 0;
}
