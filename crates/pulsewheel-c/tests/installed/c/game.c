// Runs an event beside the console, and checks that the package, the header and the library agree on a version.
#undef NDEBUG
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dg_event.h"

#define PASSES_PER_SEC 10

struct mud_event_data;

void free_mud_event(struct mud_event_data *data) { free(data); }

void basic_mud_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

static int pulse, tolled_at;

static EVENTFUNC(toll) {
    (void)event_obj;
    tolled_at = pulse;
    return 0;
}

int main(void) {
    assert(strcmp(PW_VERSION, PACKAGE_VERSION) == 0);
    assert(strcmp(pw_version(), PACKAGE_VERSION) == 0);

    event_init();
    pw_console_config console = {.address = "127.0.0.1:0"};
    pw_status started = pw_start_console(event_scheduler(), &console, NULL);
    assert(started == PW_OK);

    event_create(toll, NULL, 3);
    for (pulse = 1; pulse <= 5; pulse++) event_process();
    assert(tolled_at == 3);
    event_free_all();
    return 0;
}
