// A copyover by a real exec, with the console running and a client connected to it.
#define _POSIX_C_SOURCE 200809L
#include "check.h"
#include "codec.h"
#include "http.h"

static void stand_still(void) {}

static void before(char *program) {
    char address[32], descriptor[16];
    pw_saved saved;
    FILE *file = tmpfile();
    start_console("127.0.0.1:0", NULL);
    arm(owned("curse", 8, owner(7))), arm(named("swing", 8, ran));
    ticks(5);
    await("GET /metrics", "pulsewheel_pending_timers 2\n", stand_still);
    send_request("GET /page/timers", ""); // which waits for a tick that never comes

    OK(pw_save(game, &saved));
    CHECK(file && fwrite(saved.bytes, 1, saved.length, file) == saved.length && !fflush(file));
    snprintf(address, sizeof address, "127.0.0.1:%d", port);
    snprintf(descriptor, sizeof descriptor, "%d", dup(fileno(file)));
    execl(program, program, address, descriptor, (char *)NULL);
    CHECK(!"the exec failed");
}

static void after(const char *address, int descriptor) {
    char bytes[4096];
    ssize_t length = pread(descriptor, bytes, sizeof bytes, 0);
    start_console(address, NULL);
    CHECK(length > 0);
    OK(pw_restore(game, bytes, (size_t)length, NULL));
    ticks(2);
    await("GET /metrics", "pulsewheel_pending_timers 1\n", stand_still);
    ticks(2);
    LOGGED("curse@8 curse. ");
    CHECK(loaded_for == 7);
    OK(pw_free(game));
}

int main(int count, char **arguments) {
    OK(pw_new(10, &game));
    add_codec("curse");
    count == 1 ? before(arguments[0]) : after(arguments[1], atoi(arguments[2]));
    return 0;
}
