// A game whose `bool` is an enum, and that leaves it to the drop-in's header to keep <stdbool.h> out.
#undef PW_NO_STDBOOL
#include "game.h"

typedef enum { false, true } bool;

static bool was_cancelled[2];

static int64_t nothing(pw_scheduler *scheduler, void *payload) {
    (void)scheduler, (void)payload;
    return 0;
}

static void record(void *answer, pw_bool cancelled) { *(bool *)answer = cancelled ? true : false; }

static void events_and_timers_share_the_scheduler(void) {
    for (int i = 0; i < 2; i++) {
        pw_timer timer = {.kind = "timer", .callback = nothing, .destructor = record, .delay = i + 1};
        timer.payload = &was_cancelled[i];
        was_cancelled[i] = i == 0;
        OK(pw_schedule(event_scheduler(), &timer, NULL));
    }
    event_create(say, text("event"), 1)->isMudEvent = false;
    pulses(1);
    TRACED("event@1 ");
}

int main(void) {
    run(events_and_timers_share_the_scheduler);
    CHECK(was_cancelled[0] == false && was_cancelled[1] == true);
    return 0;
}
