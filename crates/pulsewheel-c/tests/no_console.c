// A library that was built without the console says so, and still runs timers.
#include "c/check.h"

static void the_console_is_unsupported(void) {
    CHECK(pw_start_console(game, NULL, NULL) == PW_UNSUPPORTED);
    arm(named("bell", 1, ran));
    ticks(2);
    LOGGED("bell@1 bell. ");
}

int main(void) {
    run(the_console_is_unsupported);
    return 0;
}
