// The smallest program: one timer that runs three times.
#include <pulsewheel.h>
#include <stdio.h>

static int64_t toll(pw_scheduler *scheduler, void *payload) {
    int *strokes = payload;
    (void)scheduler;
    printf("Stroke %d.\n", ++*strokes);
    return *strokes < 3 ? 4 : 0; // again in four ticks, or done
}

int main(void) {
    int strokes = 0;
    pw_scheduler *scheduler;
    pw_timer bell = {.kind = "bell", .callback = toll, .payload = &strokes, .delay = 2};
    if (pw_new(4, &scheduler) != PW_OK || pw_schedule(scheduler, &bell, NULL) != PW_OK) return 1;
    for (int tick = 0; tick < 20; tick++) pw_tick(scheduler, NULL);
    pw_free(scheduler);
    return strokes != 3;
}
